// What the Bullet solver refuses, and leaves alone.

#include <BulletCollision/CollisionDispatch/btManifoldResult.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>

#include "fieldstep/bullet_solver.h"
#include "tests/facade/solids_support.h"

namespace fieldstep::test {
namespace {

PhysicsWorld bulletWorld(const PhysicsWorldOptions& options = kEarth) {
  return {options, makeBulletSolver()};
}

}  // namespace

TEST_CASE("the solver refuses leapfrog, snapshots and a character by name") {
  const Containing name{"\"bullet\""};
  CHECK(refusal([] {
          bulletWorld({.dimension = Dimension::Three, .integrator = Integrator::Leapfrog});
        }) == name);
  PhysicsWorld world = bulletWorld();
  Snapshot snapshot;
  CHECK(refusal([&] { world.saveSnapshot(snapshot); }, InvalidState) == name);
  PhysicsWorld(kEarth).saveSnapshot(snapshot);
  CHECK(refusal([&] { world.restoreSnapshot(snapshot); }, InvalidState) == name);
  Solid walker(world, {.type = KinematicPosition}, {{Capsule{0.3, 0.6}}});
  CHECK(refusal([&] { CharacterController(world, walker.node); }, InvalidState) == name);
}

TEST_CASE("the globals that a host has set for its own Bullet worlds change nothing") {
  const auto drop = [] {
    PhysicsWorld world = bulletWorld();
    const Solid floor = ground(world);
    const Solid crate = loose(world, {kCrate}, {{0, 1, 0}, turnAboutZ(0.3)}, {2, 0, 0});
    run(world, 180);
    CHECK(crate.body.sleeping());
    return crate.solved();
  };
  const Pose plainly = drop();
  static int calls = 0;
  auto globals = std::tie(gContactBreakingThreshold, gDisableDeactivation, gContactStartedCallback,
                          gContactEndedCallback, gCalculateCombinedFrictionCallback);
  const auto kept = std::apply([](auto... values) { return std::tuple(values...); }, globals);
  gContactBreakingThreshold = 5;
  gDisableDeactivation = true;
  gContactStartedCallback = gContactEndedCallback = [](btPersistentManifold* const&) { ++calls; };
  gCalculateCombinedFrictionCallback = [](const btCollisionObject*, const btCollisionObject*) {
    return 0.0;
  };
  const Pose amongOthers = drop();
  globals = kept;
  CHECK(amongOthers == plainly);
  CHECK(calls == 0);
}

}  // namespace fieldstep::test
