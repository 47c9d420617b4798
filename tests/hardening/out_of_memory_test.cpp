#include <array>

#include "tests/hardening/starvation.h"

namespace fieldstep::test {
namespace {

#define EDIT(...) run.edit(#__VA_ARGS__, [&] { __VA_ARGS__; })
#define STEP(...) run.step(#__VA_ARGS__, [&] { __VA_ARGS__; })

using WorldRun = Starvation<World>;

Shortage eachShortage() {
  return GENERATE(Shortage::Once, Shortage::Lasting, Shortage::ArenasOnly);
}

/// Runs `script` on a new world, and then takes that through snapshots and back.
void starveWorld(const std::function<void(WorldRun&, World&)>& script) {
  const std::size_t threw = WorldRun::failEachAllocation(eachShortage(), [&](WorldRun& run) {
    World world({.substeps = 2}, run.arenas);
    run.watch(world);
    Snapshot empty;
    Snapshot full;
    world.saveSnapshot(empty);
    script(run, world);
    EDIT(world.saveSnapshot(full));
    EDIT(world.restoreSnapshot(empty));
    EDIT(world.restoreSnapshot(Snapshot::fromBytes(full.toBytes())));
    STEP(world.step());

    world = World({}, run.arenas);
    run.watch(world);
    EDIT(world.restoreSnapshot(full));
    STEP(world.step());
  });
  CHECK(threw > 20);
}

const MassProperties kLopsided{2, {0.1, 0, 0}, diagonalMatrix(1, 2, 3)};

/// Has the library split its work, but takes the tasks in turn.
class TasksInTurn final : public Executor {
 public:
  std::size_t threadCount() const override { return 2; }
  void run(std::size_t count, Task task, void* context) override {
    for (std::size_t i = 0; i < count; ++i) task(context, i);
    ++runs;
  }

  std::size_t runs = 0;
};

}  // namespace

TEST_CASE("any allocation may fail among particles and fields") {
  starveWorld([](WorldRun& run, World& world) {
    const std::array<Vec3, 20> positions{};
    std::array<BodyHandle, 20> bodies;
    EDIT(world.addBodies({.positions = positions}, {.mass = 2}, bodies));
    EDIT(world.fields().add(volumeField(dragField(0.5), {.radius = 3}), Units::Force));
    STEP(world.advance(2));
    EDIT(world.setMass(bodies[0], 3));
    EDIT(world.setLinearDamping(bodies[1], 1));
    EDIT(world.setGravityScale(bodies[2], 2));
    EDIT(world.setGroups(bodies[3], 1));
    EDIT(world.applyForce(bodies[4], {1, 0, 0}));
    EDIT(world.reserve(40));
    EDIT(world.removeBody(bodies[5]));
    STEP(world.step());
  });
}

TEST_CASE("any allocation may fail with a custom field") {
  const double radius = GENERATE(0.0, 0.5);
  const std::size_t threw = WorldRun::failEachAllocation(eachShortage(), [&](WorldRun& run) {
    World world({.fieldSampling = FieldSampling::PerStep}, run.arenas);
    for (const double x : {0.0, 0.7, 1.4}) world.addBody({.position = {x, 0, 0}, .radius = radius});
    world.removeBody(world.bodyAtRow(0));
    run.watch(world);
    EDIT(world.fields().add(customField([](Vec3 p, Vec3, double) { return -p; }), Units::Force));
    STEP(world.advance(2));
  });
  CHECK(threw > 3);
}

TEST_CASE("any allocation may fail among rigid bodies") {
  starveWorld([](WorldRun& run, World& world) {
    BodyHandle top;
    BodyHandle lift;
    EDIT(top = world.addRigidBody({.angularVelocity = {1, 2, 3}}));
    EDIT(lift = world.addRigidBody({.type = BodyType::KinematicPosition}));
    EDIT(world.setMassProperties(top, kLopsided));
    EDIT(world.setAngularDamping(top, 1));
    EDIT(world.applyForceAtPoint(top, {1, 0, 0}, {0, 1, 0}));
    EDIT(world.setKinematicTarget(lift, {{0, 1, 0}}));
    EDIT(world.fields().add(dragField(1), Units::Force, {.wakesSleepingBodies = true}));
    STEP(world.step());
    EDIT(world.setColliders(lift, {{Box{{1, 1, 1}}}}, kLopsided));
    EDIT(world.setCcd(top, {CcdMode::Swept}));
    EDIT(world.sleep(top));
    STEP(world.step());
    EDIT(world.setType(lift, BodyType::Dynamic));
    EDIT(world.removeBody(top));
  });
}

TEST_CASE("any allocation may fail among gravity fields and sleepers") {
  starveWorld([](WorldRun& run, World& world) {
    const BodyHandle moon = world.addRigidBody({.velocity = {1, 0, 0}});
    const BodyHandle sleeper = world.addRigidBody({.pose = {{50, 0, 0}}});
    world.sleep(sleeper);
    run.watch(world);
    run.mayGetBy = true;
    GravityHandle field;
    EDIT(field = world.addGravityField({.range = 5, .owner = moon}));
    for (const double x : {0, 1, 2, 3, 4, 5, 6, 7, 8}) {
      EDIT(world.addGravityField({.range = 1, .position = {x, 0, 0}}));
    }
    STEP(world.advance(2));
    EDIT(world.setPose(moon, {{0, 30, 0}}));
    EDIT(world.setGravityField(
        field,
        {.shape = GravityShape::Surface, .range = 2, .colliders = {{Sphere{1}}}, .owner = moon}));
    EDIT(world.setGravityScale(sleeper, 2));
    EDIT(world.sleep(moon));
    EDIT(world.setMassProperties(moon, kLopsided));
    EDIT(world.gravityFieldsAt({}));
    EDIT(world.setGravity({0, -1, 0}));
    STEP(world.step());
    EDIT(world.removeBody(moon));
  });
}

TEST_CASE("any allocation may fail among contacts") {
  starveWorld([](WorldRun& run, World& world) {
    std::array<BodyHandle, 3> balls;
    std::vector<ContactEvent> events;
    EDIT(world.addRigidBody({.type = BodyType::Static},
                            {{Plane{}}, {.shape = Sphere{1}, .contact = {.sensor = true}}}));
    EDIT(balls[0] = world.addBody({.position = {0, 0.5, 0}, .radius = 0.5}));
    EDIT(balls[1] = world.addRigidBody({.pose = {{0, 1.5, 0}}}, {{Sphere{0.5}}}));
    STEP(world.advance(2));
    EDIT(world.contactEvents(events));
    EDIT(world.castRay({{0, 5, 0}, {0, -1, 0}}));
    EDIT(world.sleep(balls[0]));
    EDIT(world.sleep(balls[1]));
    STEP(world.step());
    EDIT(world.addRigidBody({BodyType::KinematicVelocity, {{-1, 0.5, 0}}, {5, 0, 0}},
                            {{Box{{0.45, 1, 1}}}}));
    EDIT(balls[2] = world.addBody({.position = {0, 2.3, 0}}));
    EDIT(world.setRadius(balls[2], 0.3));
    EDIT(world.setContactProperties(balls[2], {.restitution = 0.5}));
    STEP(world.advance(2));
    EDIT(world.bodiesWithin({}, 3));
    EDIT(world.removeBody(balls[1]));
  });
}

TEST_CASE("any allocation may fail among emitters") {
  starveWorld([](WorldRun& run, World& world) {
    Emitter emitter{.rate = 200, .lifetime = 0.03, .positionSpread = {1, 1, 1}};
    EmitterHandle handle;
    EDIT(handle = world.addEmitter(emitter));
    STEP(world.advance(3));
    emitter.particle = {.mass = 2, .radius = 0.3};
    EDIT(world.setEmitter(handle, emitter));
    STEP(world.advance(2));
  });
}

TEST_CASE("any allocation may fail among soft bodies") {
  const SoftShape rope(Rope{6});
  const SoftShape cloth(Cloth{3, 3}, {.drag = 1});
  const SoftShape block(Block{});
  starveWorld([&](WorldRun& run, World& world) {
    std::array<SoftBodyHandle, 3> soft;
    BodyHandle ball;
    EDIT(soft[0] = world.addSoftBody(rope, {.pose = {{5, 1, 0}}, .tethers = true}));
    EDIT(soft[1] = world.addSoftBody(cloth, {.selfCollision = true}));
    EDIT(soft[2] = world.addSoftBody(block, {.pose = {{0, 0.09, 0}}}));
    EDIT(ball = world.addBody({.position = {0.25, 0, 0}, .radius = 0.05}));
    EDIT(world.addRigidBody({.type = BodyType::Static, .pose = {{0, -0.05, 0}}}, {{Plane{}}}));
    EDIT(world.pin(world.particles(soft[0])[0], {5, 1, 0}));
    EDIT(world.attach(world.particles(soft[1])[0], ball));
    STEP(world.advance(2));
    EDIT(world.setPosition(ball, {0.25, 9, 0}));
    EDIT(world.teleport(soft[0], {{0, 9, 0}}));
    EDIT(world.removeSoftBody(soft[2]));
  });
}

TEST_CASE("any allocation may fail in a step that is split among threads") {
  const auto executor = std::make_shared<TasksInTurn>();
  std::vector<Vec3> positions;
  positions.reserve(1024);
  for (int i = 0; i < 1024; ++i) positions.push_back({i % 32 * 0.99, 0.5, (i >> 5) * 0.99});
  const std::size_t threw = WorldRun::failEachAllocation(Shortage::Lasting, [&](WorldRun& run) {
    World world({.substeps = 1}, run.arenas);
    world.setExecutor(executor);
    world.addRigidBody({.type = BodyType::Static}, {{Plane{}}});
    world.addBodies({.positions = positions}, {.radius = 0.5});
    run.watch(world);
    STEP(world.step());
  });
  CHECK(threw > 20);
  CHECK(executor->runs > 0);
}

TEST_CASE("any allocation may fail in a PhysicsWorld") {
  using Run = Starvation<PhysicsWorld>;
  const Shortage shortage = GENERATE(Shortage::Once, Shortage::Lasting);
  const std::size_t threw = Run::failEachAllocation(shortage, [](Run& run) {
    PhysicsWorld world({.dimension = Dimension::Three, .substeps = 2});
    ForceFieldSystem system;
    std::array<Node, 3> nodes{Node(), Node(Pose{{0, 0.5, 0}}), Node(Pose{{0, 1.5, 0}})};
    nodes[0].attach(RigidBody({.type = BodyType::Static}));
    nodes[0].addCollider({Box{{4, 0.01, 4}}});
    RigidBody& low = nodes[1].attach(RigidBody({.type = BodyType::Dynamic, .mass = 1}));
    RigidBody& high =
        nodes[2].attach(RigidBody({.type = BodyType::Dynamic, .ccdMode = CcdMode::Swept}));
    nodes[1].addCollider({Sphere{0.5}});
    Snapshot snapshot;
    run.watch(world);

    for (Node& node : nodes) EDIT(world.addBody(node));
    EDIT(world.addGravityField(nodes[0], {.shape = GravityShape::Surface}));
    EDIT(nodes[0].addCollider({Sphere{0.1}}));
    EDIT(nodes[2].addCollider({Sphere{0.5}}));
    EDIT(low.on(BodyEventType::CollisionStart, [](const BodyEvent&) {}));
    EDIT(system.track(world));
    EDIT(system.addField(vortexField({1, 0, 0}, {0, 1, 0}, 1), Units::Force));
    EDIT(system.fixedUpdate(0));
    EDIT(low.applyTorque({1, 0, 0}));
    EDIT(low.applyImpulseAtPoint({0.1, 0, 0}, {}));
    EDIT(high.applyForceAtPoint({0.1, 0, 0}, {}));
    EDIT(low.setMass(2));
    EDIT(high.setLinearDamping(1));
    EDIT(world.saveSnapshot(snapshot));
    STEP(world.step(0.01));
    EDIT(world.dispatchEvents());
    EDIT(high.setGroups(1));
    EDIT(world.setBodyControlMode(nodes[2], BodyType::KinematicVelocity));
    EDIT(nodes[0].removeCollider(1));
    EDIT(world.removeBody(nodes[1]));
    EDIT(world.addBody(nodes[1]));
    EDIT(world.restoreSnapshot(snapshot));
    EDIT(world.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes())));
    STEP(world.step(0.01));
    EDIT(world.removeBody(nodes[1]));
    STEP(world.step(0.01));
    EDIT(world.removeBody(nodes[0]));
  });
  CHECK(threw > 100);
}

TEST_CASE("any allocation may fail as a PhysicsWorld takes locked crates and a joint") {
  using Run = Starvation<PhysicsWorld>;
  const std::size_t threw = Run::failEachAllocation(Shortage::Once, [](Run& run) {
    PhysicsWorld world({.dimension = Dimension::Three});
    std::array<Node, 2> crates;
    run.watch(world);
    for (Node& crate : crates) {
      crate.attach(RigidBody({.type = BodyType::Dynamic, .mass = 3, .inertiaTensor = Mat3{}}));
      crate.addCollider({Box{{1, 1, 1}}});
      EDIT(world.addBody(crate));
    }
    EDIT(world.addJoint(crates[0], crates[1], {}));
  });
  CHECK(threw > 10);
}

TEST_CASE("any allocation may fail for a body in two worlds") {
  using Run = Starvation<PhysicsWorld>;
  const std::size_t watched = GENERATE(0, 1);
  const std::size_t threw = Run::failEachAllocation(Shortage::Once, [&](Run& run) {
    const PhysicsWorldOptions options{.dimension = Dimension::Three};
    std::array worlds{PhysicsWorld(options), PhysicsWorld(options)};
    ForceFieldSystem system;
    system.addField(uniformGravityField(), Units::Acceleration);
    std::array<Node, 3> nodes;  // One for each world, and one for both.
    nodes[0].attach(RigidBody({.type = BodyType::Dynamic, .mass = 1}));
    nodes[1].attach(RigidBody({.type = BodyType::Dynamic}));  // The system warns of its mass.
    RigidBody& shared = nodes[2].attach(RigidBody({.type = BodyType::Static, .mass = 0}));
    for (const std::size_t i : {0, 1}) {
      system.track(worlds[i]).addBody(nodes[i]);
      worlds[i].addBody(nodes[2]);
    }
    run.watch(worlds[watched]);

    EDIT(system.fixedUpdate(0));
    EDIT(shared.setGroups(1));
    EDIT(nodes[2].addCollider({Sphere{1}}));
    EDIT(shared.setMass({}));
    EDIT(worlds[watched].setBodyControlMode(nodes[2], BodyType::Dynamic));
    EDIT(shared.setType(BodyType::KinematicVelocity));
  });
  CHECK(threw > 10);
}

TEST_CASE("any allocation may fail as a new PhysicsWorld takes a snapshot's commands") {
  struct Scene {
    Scene() {
      node.attach(RigidBody({.type = BodyType::Dynamic, .mass = 1}));
      world.addBody(node);
    }
    PhysicsWorld world{{.dimension = Dimension::Three}};
    Node node;
  };
  Scene saved;
  saved.node.body()->applyTorque({1, 0, 0});
  saved.node.body()->applyForceAtPoint({1, 0, 0}, {});
  saved.node.body()->applyImpulseAtPoint({1, 0, 0}, {});
  Snapshot snapshot;
  saved.world.saveSnapshot(snapshot);

  using Run = Starvation<PhysicsWorld>;
  const std::size_t threw = Run::failEachAllocation(Shortage::Lasting, [&](Run& run) {
    Scene scene;
    run.watch(scene.world);
    EDIT(scene.world.restoreSnapshot(snapshot));
  });
  CHECK(threw > 3);
}

TEST_CASE("any allocation may fail in an arcade world, and even a step then changes nothing") {
  struct Brake final : arcade::Force {
    void apply(arcade::Subject& subject) const override { subject.velocityMut().dx /= 2; }
  };
  using Run = Starvation<arcade::World>;
  const std::size_t threw = Run::failEachAllocation(eachShortage(), [](Run& run) {
    arcade::World large({.seats = 300, .map = {16, 16}}, run.arenas);
    for (int i = 0; i < 300; ++i) {
      expect(arcade::Member::builder(i * 7 % 128, i, 8, 8).wearing(1).enlist(large).has_value(),
             "there is a seat");
    }
    run.watch(large);
    EDIT(large.setTile(1, 1, 1));
    EDIT(large.setCellFlags(1, 1));
    EDIT(large.declareSolid(1));
    EDIT(large.addForce(arcade::Gravity()));
    EDIT(large.step());
    arcade::Snapshot snapshot;
    EDIT(large.saveSnapshot(snapshot));
    EDIT(large.addForce(Brake()));
    EDIT(large.step());

    for (const bool assigns : {false, true}) {
      arcade::World small({.seats = 2, .map = {1, 1}}, run.arenas);
      run.watch(small);
      EDIT(
          expect(arcade::Member::builder(0, 0, 8, 8).enlist(small).has_value(), "there is a seat"));
      if (assigns) EDIT(small = large);
      if (!assigns) EDIT(small.restoreSnapshot(arcade::Snapshot::fromBytes(snapshot.toBytes())));
      EDIT(small.step());
    }
  });
  CHECK(threw > 3);
}

#undef EDIT
#undef STEP

}  // namespace fieldstep::test
