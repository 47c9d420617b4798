// Sparks beside as many free particles, and what a particle's birth and death cost.

#include <cmath>

#include "bench/contest.h"
#include "fieldstep/fieldstep.h"

namespace fieldstep::bench {
namespace {

constexpr double kSparkLifetime = 2;

enum class Ground { Plane, Shapes, Hills };

void addGround(World& world, Ground ground) {
  std::vector<Collider> colliders{{Plane{}}};
  if (ground == Ground::Shapes) {
    colliders.push_back({Sphere{0.5}, {{1.5, 0.5, 0}}});
    colliders.push_back({Box{{0.5, 0.3, 0.5}}, {{-1.5, 0.3, 1}, {0, 0.4, 0, 1}}});
    colliders.push_back({Capsule{0.2, 0.5}, {{0, 0.7, -2}}});
  }
  if (ground == Ground::Hills) {
    constexpr std::size_t kSide = 257;
    std::vector<double> heights;
    for (std::size_t row = 0; row < kSide; ++row) {
      for (std::size_t column = 0; column < kSide; ++column)
        heights.push_back(0.3 * std::sin(0.1 * static_cast<double>(column)) *
                          std::cos(0.13 * static_cast<double>(row)));
    }
    colliders = {{Terrain(kSide, kSide, heights, 0.1), {{-12.8, 0, -12.8}}}};
  }
  world.addRigidBody({.type = BodyType::Static}, colliders);
}

World airyWorld() {
  World world;
  world.setExecutor(makeExecutor(1));
  world.fields().add(dragField(0.2), Units::Acceleration);
  return world;
}

/// A steady fountain. Without a radius its particles are free.
class Fountain final : public Trial {
 public:
  Fountain(double count, Ground ground, double radius, double restitution) : world_(airyWorld()) {
    addGround(world_, ground);
    world_.addEmitter({.rate = count / kSparkLifetime,
                       .lifetime = kSparkLifetime,
                       .particle = {.position = {0, 1, 0},
                                    .velocity = {0, 5, 0},
                                    .mass = 0.001,
                                    .radius = radius,
                                    .contact = {.restitution = restitution,
                                                .collisionGroups = 2,
                                                .collisionMask = 1}},
                       .positionSpread = {0.05, 0.05, 0.05},
                       .velocitySpread = {3, 3, 3}});
    world_.advance(125);
  }

  double run() override {
    world_.step();
    return static_cast<double>(world_.bodyCount());
  }
  std::vector<double> answer() override { return {static_cast<double>(world_.bodyCount())}; }

 private:
  World world_;
};

Contest fountainContest(const char* name, double count, Ground ground, double restitution = 0.5) {
  const auto with = [=](double radius) {
    return [=] { return std::make_unique<Fountain>(count, ground, radius, restitution); };
  };
  return {name, {{"free", with(0)}, {"sparks", with(0.01)}}};
}

/// It counts the particles that an emitter of that rate makes, whether it has one or not. So the
/// difference of the two times is the cost of a birth and a death.
class Turnover final : public Trial {
 public:
  Turnover(double rate, double lifetime, bool emits) : world_(airyWorld()), rate_(rate) {
    const EmitterHandle emitter = world_.addEmitter({.rate = rate,
                                                     .lifetime = lifetime,
                                                     .positionSpread = {1, 1, 1},
                                                     .velocitySpread = {3, 3, 3}});
    world_.advance(200);
    if (!emits) world_.removeEmitter(emitter);
  }

  double run() override {
    world_.step();
    return rate_ * world_.settings().dt;
  }
  std::vector<double> answer() override { return {static_cast<double>(world_.bodyCount())}; }

 private:
  World world_;
  double rate_;
};

Contest turnoverContest(const char* name, double rate, double lifetime) {
  const auto with = [=](bool emits) {
    return [=] { return std::make_unique<Turnover>(rate, lifetime, emits); };
  };
  return {name, {{"no emitter", with(false)}, {"emitter", with(true)}}};
}

}  // namespace

Table sparkTable() {
  return {.key = "sparks",
          .title = "Sparks",
          .contests = {fountainContest("plane, 200,000", 200'000, Ground::Plane),
                       fountainContest("shapes, 4,000", 4'000, Ground::Shapes),
                       fountainContest("shapes, 200,000", 200'000, Ground::Shapes),
                       fountainContest("shapes, no bounce, 200,000", 200'000, Ground::Shapes, 0),
                       fountainContest("hills, 20,000", 20'000, Ground::Hills)},
          .ratios = {{"sparks / free", "sparks", {"free"}}}};
}

Table turnoverTable() {
  return {.key = "turnover",
          .title = "Births and deaths",
          .contests = {turnoverContest("60,000 a second, for 0.5 s", 60'000, 0.5),
                       turnoverContest("600,000 a second, for 0.5 s", 600'000, 0.5),
                       turnoverContest("60,000 a second, for 3 s", 60'000, 3)},
          .ratios = {{"emitter / no emitter", "emitter", {"no emitter"}}}};
}

}  // namespace fieldstep::bench
