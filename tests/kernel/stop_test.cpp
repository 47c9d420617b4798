#include <chrono>
#include <thread>

#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

constexpr int kEndless = std::numeric_limits<int>::max();

enum class Cast { Particles, Spinners, Balls, Cloth };

World worldOf(Cast cast, int softIterations) {
  World world;
  world.fields().add(vortexField({}, {0, 1, 0}, 2), Units::Force);
  for (int i = 0; i < 300 && cast != Cast::Cloth; ++i) {
    const Vec3 position{0.15 * i, 0, 1};
    if (cast == Cast::Spinners) {
      world.addRigidBody({.pose = {position}, .angularVelocity = {1, 2, 3}});
    } else {
      world.addBody({.position = position, .radius = cast == Cast::Balls ? 0.1 : 0});
    }
  }
  if (cast == Cast::Cloth) {
    world.addSoftBody(SoftShape(Cloth{8, 8, 0.1}, {.iterations = softIterations}));
  }
  return world;
}

/// Returns how many steps were taken before a stop that comes soon.
std::uint64_t advanceAndStop(World& world, std::uint64_t steps) {
  std::atomic<bool> stop = false;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    stop = true;
  });
  return world.advanceUntil(steps, stop);
}

}  // namespace

TEST_CASE("a stop undoes an endless step, and the world goes on as if it had never begun") {
  const Cast cast = GENERATE(Cast::Particles, Cast::Spinners, Cast::Balls, Cast::Cloth);
  const Integrator integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog);
  const bool byIterations = cast == Cast::Balls && GENERATE(false, true);
  World world = worldOf(cast, 1);
  World twin = worldOf(cast, 1);
  for (World* each : {&world, &twin}) each->advance(3);

  WorldSettings endless{.integrator = integrator};
  (byIterations ? endless.contacts.iterations : endless.substeps) = kEndless;
  world.setSettings(endless);
  CHECK(advanceAndStop(world, 5) == 0);
  world.setSettings({});
  CHECK(world.stateHash() == twin.stateHash());
  for (World* each : {&world, &twin}) each->advance(3);
  CHECK(world.stateHash() == twin.stateHash());
}

TEST_CASE("a stop reaches into a soft body's iterations") {
  World world = worldOf(Cast::Cloth, kEndless);
  CHECK(advanceAndStop(world, 1) == 0);
  CHECK(world.stateHash() == worldOf(Cast::Cloth, kEndless).stateHash());
}

TEST_CASE("a stop leaves a long call at the whole step that it returns") {
  const Cast cast = GENERATE(Cast::Spinners, Cast::Balls);
  World world = worldOf(cast, 1);
  World twin = worldOf(cast, 1);
  twin.advance(advanceAndStop(world, kMaxSteps));
  CHECK(world.stateHash() == twin.stateHash());
}

}  // namespace fieldstep::test
