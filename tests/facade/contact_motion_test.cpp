#include "tests/facade/contact_support.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

/// The allowance for a resting contact, in metres.
constexpr double kSlack = 0.01;

/// Whether a bullet that covers 40 of its radii per substep hits a marble on its way.
bool bulletHits(const RigidBodyDescriptor& descriptor,
                const std::function<void(Actor&)>& afterAdding) {
  PhysicsWorld world = makeWorld(plain());
  const Solid target(world, ball(), {{Sphere{0.05}}}, {{1.5, 0, 0}});
  Actor bullet(world, descriptor);
  afterAdding(bullet);
  bullet.body.setLinearVelocity({120, 0, 0});
  run(world, 2);
  return target.body.linearVelocity().x > 1;
}

}  // namespace

TEST_CASE("a ball comes to rest on a floor however the two got their colliders and types") {
  PhysicsWorld world = makeWorld(kEarth);
  Solid floor = ground(world, GENERATE(Static, KinematicPosition, KinematicVelocity));
  floor.node.setTransformAuthority(TransformAuthority::Kinematic);
  const Solid born = marble(world, {0, 1, 0});
  Actor dressed(world, {.type = Dynamic}, {{3, 1, 0}});
  Solid released(world, {.type = Static}, {{Sphere{0.5}}}, {{6, 1, 0}});
  Solid reweighed = marble(world, {9, 1, 0});
  run(world, 1);
  dressed.node.addCollider({Sphere{0.5}});
  world.setBodyControlMode(released.node, Dynamic);
  reweighed.body.setMass(50);
  run(world, 120);
  for (const Actor* actor : std::vector<const Actor*>{&born, &dressed, &released, &reweighed}) {
    CHECK(std::abs(actor->node.position().y - 0.5) < kSlack);
    CHECK(actor->body.sleeping());
  }
}

TEST_CASE("a sleeping ball falls once its support or its own collider goes") {
  PhysicsWorld world = makeWorld(kEarth);
  Solid floor = ground(world);
  Solid resting = marble(world, {0, 0.5, 0});
  run(world, 90);
  REQUIRE(resting.body.sleeping());
  const int change = GENERATE(0, 1, 2, 3);
  if (change == 0) world.removeBody(floor.node);
  if (change == 1) floor.node.removeCollider(0);
  if (change == 2) floor.node.setPosition({0, -100, 0});
  if (change == 3) resting.node.removeCollider(0);
  run(world, 30);
  CHECK(resting.body.linearVelocity() == about({0, -5, 0}));
}

TEST_CASE("rolling friction stops a ball") {
  const ContactProperties rough{.rollingFriction = 0.05};
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor(world, {.type = Static}, {{.shape = Plane{}, .contact = rough}});
  Solid rolling = marble(world, {0, 0.5, 0}, {1, 0, 0}, rough);
  rolling.body.setAngularVelocity({0, 0, -2});
  run(world, 240);
  CHECK(std::abs(rolling.node.position().x - 1.4) < 0.05);
}

TEST_CASE("a stack that is struck hard does not throw the hammer back") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid stack[] = {ground(world), marble(world, {0, 0.5, 0}), marble(world, {0, 1.5, 0})};
  run(world, 5);
  const Solid hammer = marble(world, {0, 3, 0}, {0, -30, 0});
  for (int step = 0; step < 30; ++step) {
    run(world, 1);
    REQUIRE(hammer.body.linearVelocity().y < 0.1);
  }
  CHECK(std::abs(hammer.node.position().y - 2.5) < kSlack);
}

TEST_CASE("a very short step between ordinary ones leaves a stack at rest") {
  const double instant = GENERATE(1e-4, 1e-9);
  PhysicsWorldOptions options = kEarth;
  options.sleep.enabled = false;
  PhysicsWorld world = makeWorld(options);
  const Solid floor = ground(world);
  const Collider piece{GENERATE(Shape(Sphere{0.5}), Shape(Box{{0.5, 0.5, 0.5}}))};
  std::deque<Solid> stack;
  for (int i = 0; i < 4; ++i)
    stack.push_back({world, {.type = Dynamic}, {piece}, {{0, 0.5 + i, 0}}});
  for (int frame = 0; frame < 60; ++frame) {
    world.step(kTick);
    world.step(instant);
    REQUIRE(length(stack.back().body.linearVelocity()) < 0.02);
  }
}

TEST_CASE("a node that is moved by its owner carries a ball") {
  PhysicsWorld world = makeWorld(kEarth);
  Solid lift = ground(world, KinematicPosition);
  lift.node.setTransformAuthority(TransformAuthority::Kinematic);
  const Solid rider = marble(world, {0, 0.5, 0});
  run(world, 90);
  for (int i = 1; i <= 120; ++i) {
    lift.node.setPosition({0, i * kTick, 0});
    run(world, 1);
  }
  CHECK(std::abs(rider.node.position().y - 2.5) < kSlack);
}

TEST_CASE("a fast body hits whatever its CCD mode, except under the Bullet solver") {
  const Warnings quiet;
  const auto arm = [](Actor& bullet) { bullet.node.addCollider({Sphere{0.05}}); };
  const auto with = [](CcdMode mode, std::optional<double> distance = {}) {
    RigidBodyDescriptor descriptor = ball();
    descriptor.ccdMode = mode;
    descriptor.ccdPredictionDistance = distance;
    return descriptor;
  };
  const bool always = isNative();
  CHECK(bulletHits(ball(), arm) == always);
  CHECK(bulletHits(with(CcdMode::Swept), arm));
  CHECK(bulletHits(with(CcdMode::Speculative, 2), arm));
  CHECK(bulletHits(with(CcdMode::Speculative, 0.2), arm) == always);
  for (const bool enabled : {false, true}) {
    CHECK(bulletHits(with(enabled ? CcdMode::Disabled : CcdMode::Swept), [&](Actor& bullet) {
            arm(bullet);
            bullet.body.setContinuousCollisionDetection(enabled);
          }) == (enabled || always));
  }
}

TEST_CASE("overlapping bodies part no faster than the world's setting") {
  PhysicsWorldOptions options = plain();
  options.contacts.maxSeparationSpeed = 0.25;
  PhysicsWorld world = makeWorld(options);
  const Solid floor = ground(world);
  const Solid sunk = marble(world, {0, 0.1, 0});
  run(world, 60);
  CHECK(std::abs(sunk.node.position().y - 0.35) < kSlack);
}

TEST_CASE("a disc rolls down a slope at two thirds of a slider's acceleration") {
  PhysicsWorld world = makeWorld({.dimension = Dimension::Two, .gravity = {3, -10, 0}});
  const Solid floor = ground(world);
  const Solid disc = marble(world, {0, 0.5, 0});
  run(world, 60);
  CHECK(std::abs(disc.body.linearVelocity().x - 2) < 0.02);
  CHECK(std::abs(disc.body.angularVelocity().z + 4) < 0.04);
}

TEST_CASE("circles among circles, rectangles and capsules stay exactly in their plane") {
  const SpaceMode space = GENERATE(SpaceMode::World, SpaceMode::LocalPlane);
  PhysicsWorld world =
      makeWorld({.dimension = Dimension::Two,
                 .localPlane = {.origin = {0.25, 0.5, 0}, .xAxis = Vec3{8, 1, 0}}});
  const RigidBodyDescriptor fixed{.type = Static, .space = space};
  const Solid bowl(world, fixed,
                   {{Rectangle{6, 1}, {{0, -1, 0}}},
                    {Capsule{0.5, 20}, {{-4, 0, 0}, turnAboutZ(0.1)}},
                    {Rectangle{0.5, 20}, {{4, 0, 0}, turnAboutZ(-0.1)}},
                    {Circle{1}}});
  const Solid paddle(world, {.type = KinematicVelocity, .angularVelocity = 2, .space = space},
                     {{Capsule{0.2, 0.6}}}, {{0, 3.5, 0}});
  Random random(3);
  std::deque<Solid> discs;
  for (int i = 0; i < 24; ++i) {
    // Pairs start on one spot, where no direction is given for them to part in.
    const Vec3 start{i / 2 % 4 * 1.5 - 2.25, 6 + (i >> 3) * 1.5, 0};
    discs.push_back({world,
                     {.type = Dynamic, .space = space},
                     {{Circle{0.2 + random.positive(0.25)}}},
                     {start}});
  }
  run(world, 240);
  for (const Solid& disc : discs) {
    const auto [position, rotation] = disc.node.pose();
    const Vec3 spin = disc.body.angularVelocity();
    CHECK(Vec3{position.z, rotation.x, rotation.y} == Vec3{});
    CHECK(Vec3{disc.body.linearVelocity().z, spin.x, spin.y} == Vec3{});
    CHECK((position.y > 0.15 && position.y < 6 && std::abs(position.x) < 4));
    CHECK(length(position) > 1.15);
  }
}

TEST_CASE("a local plane's bodies collide where the plane puts them") {
  // The plane's Y is the world's -Z.
  PhysicsWorld world = makeWorld({.dimension = Dimension::Three,
                                  .gravity = {0, 0, 10},
                                  .localPlane = {.origin = {1, 2, 3}, .normal = {0, 1, 0}}});
  const Solid floor(world, {.type = Static, .space = SpaceMode::LocalPlane}, {{Box{{9, 1, 9}}}});
  const Solid local(world, {.type = Dynamic, .space = SpaceMode::LocalPlane}, {{Sphere{0.5}}},
                    {{2, 3, 0}});
  const Solid global = marble(world, {});
  run(world, 120);
  CHECK(length(local.node.position() - Vec3{2, 1.5, 0}) < kSlack);
  CHECK(length(global.node.position() - Vec3{0, 0, 1.5}) < kSlack);
}

TEST_CASE("a ball of unknown mass is still stopped by a wall") {
  PhysicsWorld world = makeWorld(plain());
  const Solid wall(world, {.type = Static}, {{Box{{0.1, 9, 9}}}}, {{4, 0, 0}});
  const Solid hollow(world, {.type = Dynamic, .linearVelocity = {2, 0, 0}},
                     {{.shape = Sphere{0.5}, .density = 0}});
  run(world, 180);
  CHECK(std::abs(hollow.node.position().x - 3.4) < kSlack);
}

TEST_CASE("a body in two worlds collides in each with what is there") {
  PhysicsWorld empty = makeWorld(kEarth);
  PhysicsWorld floored = makeWorld(kEarth);
  const Solid floor = ground(floored);
  Actor shared(empty, ball(), {{0, 1, 0}});
  floored.addBody(shared.node);
  shared.node.addCollider({Sphere{0.5}});
  run(empty, 60);
  CHECK(shared.node.position().y < -3);
  run(floored, 60);
  CHECK(std::abs(shared.node.position().y - 0.5) < kSlack);
}

TEST_CASE("with contacts fixedUpdate and step still give the bits of per-step sampling",
          "[native]") {
  const Integrator integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog);
  const SleepSettings awake{.enabled = false};
  World kernel({.fieldSampling = FieldSampling::PerStep, .integrator = integrator, .sleep = awake});
  PhysicsWorld world({.dimension = Dimension::Three, .sleep = awake, .integrator = integrator});
  ForceFieldSystem system;
  system.track(world);
  for (const ForceField& field : {dragField(0.25), turbulenceField({.seed = 4})}) {
    kernel.fields().add(field, Units::Force);
    system.addField(field, Units::Force);
  }

  std::deque<Solid> solids;
  std::vector<BodyHandle> handles;
  const auto add = [&](BodyType type, const std::vector<Collider>& colliders, const Pose& pose) {
    solids.push_back({world, {.type = type}, colliders, pose});
    handles.push_back(kernel.addRigidBody(
        {.type = type, .pose = pose, .massProperties = massPropertiesOf(colliders)}, colliders));
  };
  add(Static, {{Box{{50, 1, 50}}}}, {{0, -1, 0}});
  Random random(9);
  for (int i = 0; i < 40; ++i) {
    const ContactProperties contact{.restitution = random.positive(0.5),
                                    .collisionMask = i % 8 == 7 ? 0 : kAllGroups};
    add(Dynamic, {{.shape = Sphere{0.3 + random.positive(0.25)}, .contact = contact}},
        {random.vector(1) + Vec3{0, 1.5 + 0.1 * i, 0}});
  }

  for (int step = 0; step < 90; ++step) {
    system.fixedUpdate(world.time());
    world.step(kTick);
  }
  kernel.advance(90);
  CHECK(solids[1].node.position().y > 0);
  for (std::size_t i = 0; i < solids.size(); ++i) {
    INFO("body " << i);
    REQUIRE(solids[i].body.linearVelocity() == Bits{kernel.velocity(handles[i])});
    REQUIRE(solids[i].body.angularVelocity() == Bits{kernel.angularVelocity(handles[i])});
    REQUIRE(solids[i].solved() == kernel.pose(handles[i]));
  }
}

TEST_CASE("fixedUpdate and step give the bits of per-step sampling when a hit wakes a sleeper",
          "[native]") {
  World kernel({.fieldSampling = FieldSampling::PerStep});
  PhysicsWorld world({.dimension = Dimension::Three});
  ForceFieldSystem system;
  system.track(world);
  kernel.fields().add(uniformGravityField({0, -1, 0}), Units::Force);
  system.addField(uniformGravityField({0, -1, 0}), Units::Force);

  std::deque<Solid> solids;
  const auto add = [&](BodyType type, const std::vector<Collider>& colliders, const Pose& pose) {
    solids.push_back({world, {.type = type}, colliders, pose});
    return kernel.addRigidBody(
        {.type = type, .pose = pose, .massProperties = massPropertiesOf(colliders)}, colliders);
  };
  add(Static, {{Box{{50, 1, 50}}}}, {{0, -1, 0}});
  const BodyHandle struck = add(Dynamic, {{Sphere{0.5}}}, {{0, 0.5, 0}});
  add(Dynamic, {{Sphere{0.5}}}, {{0.3, 15, 0}});

  for (int step = 0; step < 120; ++step) {
    system.fixedUpdate(world.time());
    world.step(kTick);
    kernel.step();
    if (step == 60) REQUIRE(kernel.isSleeping(struck));
  }
  CHECK(kernel.position(struck).x < -0.1);
  CHECK(solids[1].solved() == kernel.pose(struck));
}

}  // namespace fieldstep::test
