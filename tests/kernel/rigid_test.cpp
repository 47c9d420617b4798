#include "tests/support/allocations.h"
#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

constexpr MassProperties kBall{.mass = 2, .inertia = diagonalMatrix(4, 4, 4)};

World mixedWorld(std::uint64_t seed, std::size_t count) {
  World world = randomScene(seed, count / 2).build();
  addRandomRigidBodies(world, seed, count);
  return world;
}

/// Loads, removes, retypes and lulls bodies, and returns the hash after each turn.
template <class Advance>
std::vector<std::uint64_t> play(World& world, std::uint64_t seed, Advance advance) {
  Random random(seed);
  std::vector<std::uint64_t> hashes;
  for (int turn = 0; turn < 4; ++turn) {
    for (const BodyHandle body : world.bodies()) {
      if (random.oneIn(16)) {
        world.removeBody(body);
      } else if (world.isRigid(body)) {
        disturbRigidBody(world, body, random);
      }
    }
    advance(world, 1 + random.below(3));
    hashes.push_back(world.stateHash());
  }
  return hashes;
}

void inOneCall(World& world, std::uint64_t steps) { world.advance(steps); }

}  // namespace

TEST_CASE("rigid bodies reach the same bits on any ISA or threads and in any row order") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const std::size_t count = seed == 0 ? 20000 : 6 + seed;
    const auto run = [&](Isa isa, std::size_t threads, auto advance) {
      const ScopedIsa forced(isa);
      World world = mixedWorld(seed, count);
      world.setExecutor(std::make_shared<PlainThreads>(threads));
      return play(world, seed, advance);
    };
    INFO("seed " << seed);
    const auto expected = run(Isa::Scalar, 1, inOneCall);
    for (const Isa isa : supportedIsas()) REQUIRE(run(isa, 3, inOneCall) == expected);
    REQUIRE(run(activeIsa(), 1, [](World& world, std::uint64_t steps) {
              for (; steps > 0; --steps) {
                shuffleRows(world, steps);
                world.step();
              }
            }) == expected);
  }
}

TEST_CASE("a rigid body's centre moves with the bits of a particle") {
  const Warnings quiet;
  for (std::uint64_t seed = 40; seed < 70; ++seed) {
    SceneRecipe scene = randomScene(seed, 11);
    World particles = scene.build();
    const std::vector<BodyDef> bodies = std::exchange(scene.bodies, {});
    World rigid = scene.build();
    const BodyHandle massless =
        rigid.addRigidBody({.velocity = {1, 0, 0}, .massProperties = {.mass = 0}});
    for (const BodyDef& body : bodies) {
      rigid.addRigidBody({.pose = {body.position},
                          .velocity = body.velocity,
                          .angularVelocity = {1, 2, 3},
                          .massProperties = {body.mass, {}, diagonalMatrix(1, 2, 3)},
                          .linearDamping = body.linearDamping,
                          .gravityScale = body.gravityScale,
                          .groups = body.groups});
    }
    particles.advance(5);
    rigid.advance(5);
    for (std::size_t row = 0; row < bodies.size(); ++row) {
      REQUIRE(rigid.positions()[row + 1] == Bits{particles.positions()[row]});
    }
    REQUIRE(rigid.velocity(massless) == Vec3{1, 0, 0});
  }
}

TEST_CASE("a restored world with rigid bodies goes on as the saved one did") {
  const Warnings quiet;
  Snapshot snapshot;
  World other;
  for (std::uint64_t seed = 100; seed < 160; ++seed) {
    INFO("seed " << seed);
    World world = mixedWorld(seed, seed % 5 * 8);
    play(world, seed, inOneCall);
    play(world, seed + 1, [](World&, std::uint64_t) {});  // Leaves loads and targets queued.
    world.saveSnapshot(snapshot);
    const auto expected = play(world, seed + 2, inOneCall);
    World fresh;
    fresh.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
    world.restoreSnapshot(snapshot);
    other.restoreSnapshot(snapshot);
    for (World* restored : {&world, &other, &fresh})
      REQUIRE(play(*restored, seed + 2, inOneCall) == expected);
  }
}

TEST_CASE("the hash sees every value of a rigid body") {
  const std::vector<std::function<void(World&, BodyHandle)>> changes{
      [](World&, BodyHandle) {},
      [](World& w, BodyHandle b) { w.setType(b, BodyType::Static); },
      [](World& w, BodyHandle b) { w.setPose(b, {.rotation = rotationAboutZ(1)}); },
      [](World& w, BodyHandle b) {
        w.setAngularVelocity(b, {0, 0, 1});
      },
      [](World& w, BodyHandle b) { w.setMassProperties(b, kBall); },
      [](World& w, BodyHandle b) { w.setMassProperties(b, {.inertia = kBall.inertia}); },
      [](World& w, BodyHandle b) { w.setAngularDamping(b, 1); },
      [](World& w, BodyHandle b) {
        w.applyTorque(b, {1, 0, 0});
      },
      [](World& w, BodyHandle b) { w.sleep(b); },
      [](World& w, BodyHandle b) { w.wake(b); },  // Restarts its timer.
      [](World& w, BodyHandle b) { w.setType(b, BodyType::KinematicPosition); },
      [](World& w, BodyHandle b) {
        w.setType(b, BodyType::KinematicPosition);
        w.setKinematicTarget(b, {});
      }};
  std::vector<std::uint64_t> hashes;
  for (const auto& change : changes) {
    World world(weightless(0.125));
    const BodyHandle body = world.addRigidBody();
    world.step();
    change(world, body);
    CHECK(std::count(hashes.begin(), hashes.end(), world.stateHash()) == 0);
    hashes.push_back(world.stateHash());
  }
}

TEST_CASE("loads at a point also turn a body and an impulse counts once") {
  World world(weightless(0.25, GENERATE(1, 4, 16)));
  const BodyHandle body = world.addRigidBody({.pose = {{1, 0, 0}}, .massProperties = kBall});
  const BodyHandle particle = world.addBody({.mass = 2});
  world.applyForceAtPoint(body, {0, 8, 0}, {3, 0, 0});
  world.applyImpulseAtPoint(body, {0, 0, 2}, {1, 6, 0});
  world.applyImpulse(particle, {2, 0, 0});
  CHECK(world.queuedTorque(body) == Vec3{0, 0, 16});
  world.advance(2);
  CHECK(world.velocity(body) == Vec3{0, 1, 1});
  CHECK(world.angularVelocity(body) == Vec3{3, 0, 1});
  CHECK(world.velocity(particle) == Vec3{1, 0, 0});
  CHECK(refusal([&] { world.applyTorque(particle, {}); }) == Containing{"is a particle"});
}

TEST_CASE("a refused call on a rigid body changes nothing") {
  World world;
  const BodyHandle body = world.addRigidBody({.massProperties = {1e-9, {}, kBall.inertia}});
  const BodyHandle wall = world.addRigidBody({.type = BodyType::Static});
  const std::uint64_t before = world.stateHash();
  CHECK(refusal([&] {
          world.applyForceAtPoint(body, {1e300, 0, 0}, {0, 1e300, 0});
        }) == Containing{"torque"});
  CHECK(refusal([&] {
          world.applyImpulseAtPoint(body, {1e300, 0, 0}, {0, 1, 0});
        }) == Containing{"impulse"});
  CHECK(refusal([&] { world.setPose(body, {{1, 1, 1}, {0, 0, 0, 0}}); }) == Containing{"rotation"});
  CHECK(refusal([&] { world.setMassProperties(body, {.mass = -1}); }) == Containing{"mass"});
  CHECK(refusal([&] { world.setAngularDamping(body, -1); }) == Containing{"angularDamping"});
  CHECK(refusal([&] { world.setType(body, {}); }) == Containing{"type"});
  CHECK(refusal([&] { world.setVelocity(wall, {1, 0, 0}); }) == Containing{"static"});
  CHECK(refusal([&] { world.setKinematicTarget(body, {}); }, ErrorCode::InvalidState) ==
        Containing{"KinematicPosition"});
  const SolvedBody results[] = {{body, {{5, 5, 5}}}, {wall, {{kNan, 0, 0}}}};
  CHECK(refusal([&] { world.publishStep(results); }) == Containing{"position"});
  CHECK(world.stateHash() == before);
}

TEST_CASE("a spin that overflows is reported with its step and body until it is mended") {
  World world(weightless(1));
  world.addRigidBody();
  const BodyHandle body =
      world.addRigidBody({.massProperties = {.inertia = diagonalMatrix(1, 2, GENERATE(1, 3))}});
  world.step();
  world.wake(body);
  world.applyTorque(body, {1e300, 1e300, 0});
  CHECK(refusal([&] { world.advance(3); }, ErrorCode::NonFiniteState) ==
        Containing{"body 1 became non-finite at step 1"});
  world.setAngularVelocity(body, {});
  refusal([&] { world.step(); }, ErrorCode::NonFiniteState);
  world.setPose(body, {});
  world.step();
  CHECK(world.stepCount() == 5);
}

TEST_CASE("a rigid body in flight sleeps only if it is coming to rest") {
  World world(weightless(1.0 / 60, 4));
  const BodyHandle particle = world.addBody();
  const BodyHandle still = world.addRigidBody({.groups = 0});
  const BodyHandle damped =
      world.addRigidBody({.velocity = {1, 0, 0}, .linearDamping = 3, .groups = 0});
  const BodyHandle creeping =
      world.addRigidBody({.angularVelocity = {0.003, 0.004, 0.005},
                          .massProperties = {.inertia = diagonalMatrix(2, 3, 4)},
                          .groups = 0});
  const BodyHandle faintlyPulled = world.addRigidBody({.groups = 1});
  world.fields().add(uniformGravityField({0, 1e-7, 0}), Units::Force, {.groups = 1});
  world.advance(29);
  CHECK_FALSE(world.isSleeping(still));
  world.step();
  CHECK(world.isSleeping(still));
  world.advance(330);
  CHECK_FALSE(world.isSleeping(creeping));
  CHECK(world.isSleeping(damped));
  CHECK(world.velocity(damped) == Vec3{});
  CHECK_FALSE(world.isSleeping(faintlyPulled));
  CHECK_FALSE(world.isSleeping(particle));
}

TEST_CASE("a world's own fields turn rigid bodies and flagged ones wake them") {
  World world(weightless(0.5, 2));
  const BodyHandle body = world.addRigidBody({.massProperties = kBall});
  world.sleep(body);
  const auto twist = [](Vec3, Vec3, Vec3, double) { return Vec3{0, 8, 0}; };
  world.fields().add(customField([](Vec3, Vec3, double) { return Vec3{}; },
                                 {.pure = GENERATE(false, true), .sampleTorque = twist}),
                     Units::Acceleration);
  world.fields().add(uniformGravityField({1, 0, 0}), Units::Acceleration,
                     {.startTime = 1, .wakesSleepingBodies = true});
  world.advance(4);
  CHECK(world.velocity(body) == Vec3{1, 0, 0});
  CHECK(world.angularVelocity(body) == Vec3{0, 2, 0});
}

TEST_CASE("particles pay five bytes for a rigid neighbour and a warm step allocates nothing") {
  constexpr std::size_t kCount = 20000;
  const std::vector<Vec3> positions(kCount);
  CountingMemory memory;
  World world({}, memory);
  world.reserve(kCount + 20);
  world.addBodies({.positions = positions});
  for (int i = 0; i < 20; ++i) world.addRigidBody({.massProperties = {.inertia = kBall.inertia}});
  world.step();
  CHECK(memory.bytesInUse < 74 * kCount);

  const BodyHandle body = world.bodyAtRow(kCount);
  const auto frame = [&] {
    world.wake(body);
    world.applyForceAtPoint(body, {1, 0, 0}, {0, 1, 0});
    world.advance(2);
    world.sleep(body);
    world.step();
  };
  frame();
  const std::size_t warm = allocationCount();
  frame();
  const std::size_t after = allocationCount();
  CHECK(after == warm);
}

}  // namespace fieldstep::test
