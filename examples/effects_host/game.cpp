// A game loop over its own arrays and threads. A grinder throws sparks at a crate, a charge
// scatters debris under a turning fan, and each hard landing raises a puff of smoke.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>

#include <fieldstep/fieldstep.h>

#include "job_system.h"
#include "particle_pool.h"

using namespace fieldstep;

namespace {

constexpr double kDt = 1.0 / 60;
constexpr double kDebrisMass = 0.2;  // kg

/// It has no particles of its own. It only holds the colliders, and moves the fan.
World makeLevel() {
  World level({.dt = kDt});
  level.addRigidBody({.type = BodyType::Static},
                     {{Plane{}}, {Box{{0.5, 0.5, 0.5}}, {{3, 0.5, 0}}}, {Sphere{1}, {{0, 0, 4}}}});
  level.addRigidBody(
      {.type = BodyType::KinematicVelocity, .pose = {{-6, 2, 0}}, .angularVelocity = {0, 5, 0}},
      {{Box{{1.5, 0.05, 0.2}}}});
  return level;
}

/// Particles that share their fields.
struct Effect {
  ParticlePool pool;
  ArrayStepper stepper{{.dt = kDt}};
};

class Game {
 public:
  Game() {
    const auto jobs = std::make_shared<JobSystem>(2);
    for (Effect* effect : {&sparks, &debris, &smoke}) effect->stepper.setExecutor(jobs);
    sparks.stepper.fields().add(dragField(0.5), Units::Acceleration);
    smoke.stepper.fields().add(formulaField({.value = {"sin(2*y + t)", "1", "cos(2*x - t)"},
                                             .actsAs = ActsAs::Wind,
                                             .coefficient = "3"}),
                               Units::Acceleration);
  }

  void frame(int number) {
    for (Effect* effect : {&sparks, &debris, &smoke}) effect->pool.age(kDt);
    for (int i = 0; i < 1000; ++i)
      sparks.pool.add(Vec3{0, 1, 0} + scatter(0.1), Vec3{6, 2, 0} + scatter(2), 0.002, 2);
    for (int i = 0; number % 120 == 0 && i < 2000; ++i)
      debris.pool.add(Vec3{-6, 0.5, 0} + scatter(0.3), Vec3{0, 7, 0} + scatter(4), 0.03, 5);

    HostBodies bodies = sparks.pool.lend();
    bodies.colliders = &level_;
    bodies.contact = {.friction = 0.1, .restitution = 0.5};
    sparks.stepper.step(bodies);

    bodies = debris.pool.lend();
    bodies.mass = kDebrisMass;
    bodies.colliders = &level_;
    bodies.contact = {.friction = 0.8, .restitution = 0.2};
    bodies.impulses = ParticlePool::axesOf(debris.pool.impulse);
    debris.stepper.step(bodies);
    raiseSmoke();

    bodies = smoke.pool.lend();
    bodies.gravityScale = 0;
    smoke.stepper.step(bodies);

    level_.step();  // Last, since the particles have met the fan on its way through this step.
  }

  Effect sparks;
  Effect debris;
  Effect smoke;

 private:
  Vec3 scatter(double most) {
    std::uniform_real_distribution within(-most, most);
    return {within(random_), within(random_), within(random_)};
  }

  void raiseSmoke() {
    constexpr double kHardLanding = 3 * kDebrisMass;  // N s
    for (std::size_t row = 0; row < debris.pool.size(); ++row) {
      const Vec3 impulse = ParticlePool::at(debris.pool.impulse, row);
      if (dot(impulse, impulse) < kHardLanding * kHardLanding) continue;
      for (int i = 0; i < 8; ++i)
        smoke.pool.add(ParticlePool::at(debris.pool.position, row), scatter(1), 0.1, 3);
    }
  }

  std::mt19937 random_;
  World level_ = makeLevel();
};

bool isAboveTheFloor(const ParticlePool& pool) {
  return std::ranges::all_of(pool.vertices, [](const Vertex& one) { return one.position[1] > 0; });
}

}  // namespace

int main() {
  constexpr int kFrames = 300;
  Game game;
  const auto start = std::chrono::steady_clock::now();
  for (int frame = 0; frame < kFrames; ++frame) game.frame(frame);
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  std::printf("%zu sparks, %zu pieces of debris and %zu puffs of smoke, at %.1f ms a frame\n",
              game.sparks.pool.size(), game.debris.pool.size(), game.smoke.pool.size(),
              took.count() / kFrames);
  const bool isSound = isAboveTheFloor(game.sparks.pool) && isAboveTheFloor(game.debris.pool) &&
                       game.smoke.pool.size() != 0;
  return isSound ? 0 : 1;
}
