#include "tests/facade/support.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

RigidDef randomRigid(Random& random) {
  RigidDef def{.type = random.oneIn(8) ? KinematicVelocity : Dynamic,
               .pose = {random.vector(8), random.oneIn(2) ? kCycleAxes : Quat{}},
               .velocity = random.vector(4),
               .angularVelocity = random.oneIn(3) ? Vec3{} : random.vector(4),
               .massProperties = {.mass = 0.5 + random.positive(4),
                                  .inertia = diagonalMatrix(2, 2 + random.positive(1), 3)}};
  if (random.oneIn(3)) def.massProperties.centerOfMass = random.vector(1);
  if (random.oneIn(3)) def.linearDamping = random.positive(1);
  if (random.oneIn(3)) def.angularDamping = random.positive(1);
  if (random.oneIn(3)) def.gravityScale = random.around(2);
  return def;
}

RigidBodyDescriptor descriptorOf(const RigidDef& def) {
  return {.type = def.type,
          .mass = def.massProperties.mass,
          .centerOfMass = def.massProperties.centerOfMass,
          .inertiaTensor = def.massProperties.inertia,
          .position = def.pose.position,
          .rotation = def.pose.rotation,
          .linearVelocity = def.velocity,
          .angularVelocity = def.angularVelocity,
          .linearDamping = def.linearDamping,
          .angularDamping = def.angularDamping,
          .gravityScale = def.gravityScale};
}

ForceField spinDrag(bool pure) {
  return customField(
      [](Vec3 p, Vec3, double t) { return p * -t; },
      {.pure = pure, .sampleTorque = [](Vec3, Vec3 v, Vec3 w, double) { return v - w; }});
}

/// Runs one seeded scene as objects and in a kernel World. Per step, the objects take their fields
/// from a system, and otherwise from their world's own list.
void compareWithKernel(std::uint64_t seed, FieldSampling sampling) {
  INFO("seed " << seed);
  const bool perStep = sampling == FieldSampling::PerStep;
  const SceneRecipe scene = randomScene(seed, 0);
  WorldSettings settings = scene.settings;
  settings.fieldSampling = sampling;
  if (perStep) settings.stableDrag = false;
  if (!isNative()) settings.integrator = Integrator::SemiImplicitEuler;  // Bullet has no other.
  World kernel(settings);
  PhysicsWorld world = makeWorld({.dimension = Dimension::Three,
                                  .gravity = settings.gravity,
                                  .substeps = settings.substeps,
                                  .integrator = settings.integrator,
                                  .stableDrag = settings.stableDrag});
  ForceFieldSystem system;
  system.track(world);

  const auto addField = [&](const ForceField& field, Units units) {
    kernel.fields().add(field, units);
    if (perStep) system.addField(field, units);
    if (!perStep) world.fields().add(field, units);
  };
  if (seed % 3 == 0) addField(spinDrag(seed % 2 == 0), Units::Acceleration);
  for (const FieldRecipe& recipe : scene.fields) {
    // A step would sample such a field for itself.
    if (!perStep || !std::holds_alternative<RadialParameters>(recipe.parameters))
      addField(recipe.field(), recipe.units);
  }

  Random random(seed);
  std::deque<Actor> actors;
  std::vector<BodyHandle> handles(1 + random.below(150));
  for (BodyHandle& handle : handles) {
    const RigidDef def = randomRigid(random);
    handle = kernel.addRigidBody(def);
    actors.emplace_back(world, descriptorOf(def));
  }

  for (int step = 0; step < 8; ++step) {
    system.fixedUpdate(world.time());
    world.step(settings.dt);
  }
  kernel.advance(8);

  CHECK(world.time() == kernel.time());
  for (std::size_t i = 0; i < actors.size(); ++i) {
    INFO("body " << i);
    REQUIRE(actors[i].body.linearVelocity() == Bits{kernel.velocity(handles[i])});
    REQUIRE(actors[i].body.angularVelocity() == Bits{kernel.angularVelocity(handles[i])});
    REQUIRE(actors[i].solved() == kernel.pose(handles[i]));
  }
}

/// The hashes of three worlds, one of them large, after a few frames under one system.
std::vector<std::uint64_t> runWorlds(const std::shared_ptr<Executor>& executor) {
  Random random(41);
  ForceFieldSystem system;
  system.setExecutor(executor);
  for (int i = 0; i < 5; ++i) {
    const FieldRecipe recipe = randomField(random);
    system.addField(recipe.field(), recipe.units, {.wakesSleepingBodies = i == 2});
  }
  system.addField(spinDrag(true), Units::Force);

  std::deque<PhysicsWorld> worlds;
  std::deque<Actor> actors;
  for (const int count : {9000, 1, 300}) {
    PhysicsWorld& world = system.track(worlds.emplace_back(plain({0, -8, 0})));
    world.setExecutor(executor);
    for (int i = 0; i < count; ++i) {
      Actor& actor = actors.emplace_back(world, descriptorOf(randomRigid(random)));
      if (i % 7 == 3) actor.body.sleep();
      if (&world != &worlds[0] && i % 50 == 0) worlds[0].addBody(actor.node);
    }
  }
  std::vector<std::uint64_t> hashes;
  for (int frame = 0; frame < 3; ++frame) {
    system.fixedUpdate(worlds[0].time());
    for (PhysicsWorld& world : worlds) {
      hashes.push_back(world.stateHash());
      world.step(1.0 / 64);
    }
  }
  hashes.push_back(worlds[0].stateHash());
  return hashes;
}

}  // namespace

TEST_CASE("fixedUpdate and step give the bits of a kernel world that samples per step") {
  const Warnings quiet;
  for (std::uint64_t seed = 1100; seed < 1160; ++seed) {
    compareWithKernel(seed, FieldSampling::PerStep);
  }
}

TEST_CASE("a physics world's own fields give the bits of a kernel world") {
  const Warnings quiet;
  for (std::uint64_t seed = 1200; seed < 1230; ++seed) {
    compareWithKernel(seed, FieldSampling::PerSubstep);
  }
}

TEST_CASE("worlds under one system get the same bits on any executor and ISA", "[native]") {
  const Warnings quiet;
  const std::vector<std::uint64_t> expected = runWorlds(makeExecutor(1));
  const auto threads = std::make_shared<PlainThreads>(3);
  CHECK(runWorlds(threads) == expected);
  CHECK(threads->tasksRun > 0);
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    INFO(isaName(isa));
    CHECK(runWorlds(makeExecutor(2)) == expected);
  }
}

TEST_CASE("a body in several worlds takes their totals in tracking order whatever the threads") {
  // The worlds leave it at x = 1, 2 and 3, where the field is 1e16, -1e16 and 1.
  const auto steep = [](Vec3 p, Vec3, double) {
    return Vec3{p.x == 1 ? 1e16 : p.x == 2 ? -1e16 : 1, 0, 0};
  };
  const bool pure = GENERATE(false, true);
  const bool reversed = GENERATE(false, true);
  ForceFieldSystem system;
  system.setExecutor(std::make_shared<PlainThreads>(3));
  system.addField(customField(steep, {.pure = pure}), Units::Force);
  Actor shared;
  std::deque<PhysicsWorld> worlds;
  std::deque<Actor> crowd;
  for (const double x : {1.0, 2.0, 3.0}) {
    PhysicsWorld& world = worlds.emplace_back(makeWorld(plain({x, 0, 0})));
    world.addBody(shared.node);
    for (int i = 0; i < 3000; ++i) crowd.emplace_back(world);
  }
  for (std::size_t i = 0; i < 3; ++i) system.track(worlds[reversed ? 2 - i : i]).step(1);

  system.fixedUpdate(0);
  CHECK(shared.body.commands().force().x == (reversed ? 0 : 1));
  CHECK(crowd.front().body.commands().force().x == 1e16);
  CHECK(crowd.back().body.commands().force().x == 1);
}

TEST_CASE("a state hash depends neither on ids nor on when a force was queued") {
  PhysicsWorld early = makeWorld(plain());
  PhysicsWorld late = makeWorld(plain());
  const Actor gone(late);
  late.removeBody(*gone.body.host());
  Actor first;
  first.body.applyForce({1, 2, 3});
  early.addBody(first.node);
  Actor second(late);
  second.body.applyForce({1, 2, 3});
  for (Actor* actor : {&first, &second}) actor->body.applyImpulse({1, 0, 0});
  CHECK(early.stateHash() == late.stateHash());
  early.step(1);
  late.step(1);
  first.body.dispose();
  CHECK(early.stateHash() != late.stateHash());
}

TEST_CASE("a body's groups mask its world's own fields and not a system's") {
  PhysicsWorld world = makeWorld(plain());
  world.fields().add(uniformGravityField({1, 0, 0}), Units::Force, {.groups = 2});
  ForceFieldSystem system;
  system.addField(uniformGravityField({0, 1, 0}), Units::Force);
  system.track(world);
  Actor member(world, {.type = Dynamic, .mass = 1, .groups = 6});
  Actor outsider(world);
  outsider.body.setGroups(0);
  system.fixedUpdate(0);
  world.step(1);
  CHECK(member.body.linearVelocity() == Vec3{1, 1, 0});
  CHECK(outsider.body.linearVelocity() == Vec3{0, 1, 0});
}

}  // namespace fieldstep::test
