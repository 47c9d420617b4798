#include <map>

#include "tests/facade/support.h"

namespace fieldstep::test {
namespace {

/// What a MirrorSolver was told, kept where it outlives the solver.
struct Record {
  Log calls;
  SolverBody last;
  std::size_t colliderCount = 0;
};

/// Keeps bodies of its own, and moves them by explicit Euler, which the kernel never does. It
/// refuses swept bodies, and puts to sleep any that sinks below y = -100.
class MirrorSolver final : public Solver {
 public:
  MirrorSolver(Record& record, bool live) : record_(record), live_(live) {}

  std::string_view name() const override { return "mirror"; }
  bool takesPropertyChanges() const override { return live_; }

  void addBody(const World& world, const SolverBody& body) override {
    if (body.ccdMode == CcdMode::Swept) throw std::domain_error("no sweeping");
    note("add", world, body);
    mirrors_[body.handle.index] = {body.handle, world.bodyId(body.handle),
                                   world.rigidBody(body.handle)};
  }

  void removeBody(BodyHandle body) noexcept override {
    record_.calls.push_back("remove " + std::to_string(mirrors_[body.index].id));
    mirrors_.erase(body.index);
  }

  void updateBody(const World& world, const SolverBody& body) override {
    note("update", world, body);
    Mirror& mirror = mirrors_.at(body.handle.index);
    const RigidDef before = mirror.def;
    mirror.def = world.rigidBody(body.handle);
    mirror.sleeping = world.isSleeping(body.handle);
    if (live_) return;
    mirror.def.massProperties = before.massProperties;
    mirror.def.gravityScale = before.gravityScale;
  }

  void step(World& world) override {
    record_.calls.emplace_back("step");
    const WorldSettings settings = world.settings();
    std::vector<SolvedBody> results;
    for (auto& [index, mirror] : mirrors_) {
      RigidDef& def = mirror.def;
      def.pose = world.kinematicTarget(mirror.handle).value_or(def.pose);
      if (def.type == Dynamic && !mirror.sleeping) {
        const Vec3 force = world.queuedForce(mirror.handle);
        def.pose.position += def.velocity * settings.dt;
        def.velocity +=
            (force / def.massProperties.mass + settings.gravity * def.gravityScale) * settings.dt;
        def.angularVelocity += world.queuedTorque(mirror.handle) * settings.dt;
        mirror.sleeping = def.pose.position.y < -100;
      }
      results.push_back(
          {mirror.handle, def.pose, def.velocity, def.angularVelocity, mirror.sleeping});
    }
    world.publishStep(results);
  }

 private:
  struct Mirror {
    BodyHandle handle;
    std::uint64_t id = 0;
    RigidDef def;
    bool sleeping = false;
  };

  void note(const std::string& call, const World& world, const SolverBody& body) {
    record_.calls.push_back(call + " " + std::to_string(world.bodyId(body.handle)));
    record_.last = body;
    record_.colliderCount = body.colliders.size();
  }

  Record& record_;
  bool live_;
  std::map<std::uint32_t, Mirror> mirrors_;
};

PhysicsWorld mirrored(Record& record, bool live = true,
                      const PhysicsWorldOptions& options = plain()) {
  return {options, std::make_unique<MirrorSolver>(record, live)};
}

}  // namespace

TEST_CASE("another solver gets the loads and fields and its results reach the objects",
          "[native]") {
  Record record;
  PhysicsWorld world = mirrored(record, true, plain({0, -8, 0}));
  Actor actor(world, ball(2));
  ForceFieldSystem system;
  system.track(world);
  system.addField(uniformGravityField({0, 0, 4}), Units::Acceleration);
  actor.body.applyImpulse({8, 0, 0});
  actor.body.applyForceAtPoint({8, 0, 0}, {0, -1, 0});
  system.fixedUpdate(0);
  world.step(0.25);
  CHECK(actor.node.position() == Vec3{1, 0, 0});
  CHECK(actor.body.linearVelocity() == Vec3{5, -2, 1});
  CHECK(actor.body.angularVelocity() == Vec3{0, 0, 2});
  CHECK(isEmpty(actor.body.commands()));

  world.step(0.5);
  CHECK(actor.node.position() == Vec3{3.5, -1, 0.5});
  CHECK(actor.body.linearVelocity() == Vec3{5, -6, 1});
  CHECK(world.stepCount() == 2);
  CHECK(world.time() == 0.75);
}

TEST_CASE("another solver hears of each changed body once and in order just before the step",
          "[native]") {
  Record record;
  PhysicsWorld world = mirrored(record);
  std::deque<Actor> actors;
  for (int i = 0; i < 9; ++i) actors.emplace_back(world);
  world.step(0.25);
  record.calls.clear();

  actors[8].body.setCcdMode(CcdMode::Speculative);
  actors[7].node.addCollider({.shape = Sphere{1}});
  actors[6].body.sleep();
  world.setBodyControlMode(actors[5].node, Static);
  actors[4].body.applyImpulse({1, 0, 0});
  actors[2].body.setMass(2);
  actors[1].body.setLinearVelocity({1, 0, 0});
  actors[1].body.setLinearDamping(1);
  actors[0].node.setPosition({1, 2, 3});
  CHECK(record.calls.empty());
  world.step(0.25);
  world.step(0.25);
  CHECK(record.calls == Log{"update 0", "update 1", "update 2", "update 4", "update 5", "update 6",
                            "update 7", "update 8", "step", "step"});
  CHECK(record.last.ccdMode == CcdMode::Speculative);
  CHECK(actors[0].node.position() == Vec3{1, 2, 3});
  CHECK(actors[6].body.sleeping());
}

TEST_CASE("another solver is given a body's dimension and colliders and CCD settings", "[native]") {
  Record record;
  PhysicsWorld world = mirrored(record, true, plain({}, Dimension::Two));
  Actor actor({.type = Dynamic, .ccdMode = CcdMode::Speculative, .ccdPredictionDistance = 2});
  actor.node.addCollider({.shape = Circle{1}});
  world.addBody(actor.node);
  CHECK(record.last.dimension == Dimension::Two);
  CHECK(record.colliderCount == 1);
  CHECK(record.last.ccdMode == CcdMode::Speculative);
  CHECK(record.last.ccdPredictionDistance == 2.0);

  actor.body.setContinuousCollisionDetection(false);
  world.step(0.25);
  CHECK(record.last.ccdMode == CcdMode::Disabled);
  CHECK_FALSE(record.last.ccdPredictionDistance);
}

TEST_CASE("another solver takes kinematic targets and reports sleep", "[native]") {
  Record record;
  PhysicsWorld world = mirrored(record);
  Actor lift(world, ball(1, KinematicPosition));
  Actor sinker(world, {.type = Dynamic, .mass = 1, .linearVelocity = {0, -800, 0}});
  Log log;
  logSleep(sinker.body, "sinker", log);
  lift.node.setTransformAuthority(TransformAuthority::Kinematic);
  lift.node.setPosition({1, 2, 3});
  world.step(0.25);
  world.dispatchEvents();
  CHECK(lift.solved().position == Vec3{1, 2, 3});
  CHECK(log == Log{"sinker sleeps"});
  CHECK(sleepingNodes(world) == Nodes{&sinker.node});
  CHECK(sinker.body.linearVelocity() == Vec3{});
}

TEST_CASE("a body that the solver refuses leaves no trace", "[native]") {
  Record record;
  PhysicsWorld world = mirrored(record);
  const std::uint64_t before = world.stateHash();
  Actor actor({.type = Dynamic, .position = Vec3{1, 2, 3}, .ccdMode = CcdMode::Swept});
  actor.node.addCollider({.shape = Sphere{1}});
  actor.body.applyForce({1, 0, 0});
  CHECK_THROWS_AS(world.addBody(actor.node), std::domain_error);
  CHECK(world.stateHash() == before);
  CHECK(actor.body.registeredWorldCount() == 0);
  CHECK_FALSE(actor.body.derivedMass());
  CHECK(actor.body.commands().force() == Vec3{1, 0, 0});
  CHECK(actor.node.position() == Vec3{});

  actor.body.setCcdMode(CcdMode::Disabled);
  world.addBody(actor.node);
  CHECK(record.calls == Log{"add 0"});
}

TEST_CASE("the solver hears of every removal and dispose goes last first", "[native]") {
  Record record;
  PhysicsWorld world = mirrored(record);
  std::deque<Actor> actors;
  for (int i = 0; i < 6; ++i) actors.emplace_back(world);
  record.calls.clear();
  world.removeBody(actors[1].node);
  actors[2].node.detach();
  actors.pop_front();
  world.addBody(actors.front().node);
  world.dispose();
  CHECK(record.calls == Log{"remove 1", "remove 2", "remove 0", "add 6", "remove 6", "remove 5",
                            "remove 4", "remove 3"});
}

TEST_CASE("a write that some solver cannot take warns once for each property", "[native]") {
  const Warnings warnings;
  Record record;
  PhysicsWorld live(plain());
  PhysicsWorld fixed = mirrored(record, false);
  Actor actor(live);
  fixed.addBody(actor.node);
  CHECK(actor.body.registeredWorldCount() == 2);
  CHECK(actor.body.liveSolverWorldCount() == 1);
  actor.body.setMass(1);
  actor.body.setGravityScale(1);
  CHECK(warnings.messages.empty());

  for (const double value : {2.0, 3.0}) {
    actor.body.setMass(value);
    actor.body.setLinearDamping(value);
    actor.body.setAngularDamping(value);
    actor.body.setGravityScale(value);
    actor.body.setCcdMode(value == 2 ? CcdMode::Speculative : CcdMode::Swept);
  }
  const char* const words[] = {"mass", "linearDamping", "angularDamping", "gravityScale",
                               "ccdMode"};
  REQUIRE(warnings.messages.size() == std::size(words));
  for (std::size_t i = 0; i < std::size(words); ++i) {
    CHECK(warnings.messages[i] == Containing{words[i]});
  }
  CHECK(actor.body.mass() == 3.0);
  CHECK(actor.body.pendingSolverWrites() == 15);
}

TEST_CASE("a solver with fixed properties draws warnings only from dynamic bodies that it holds",
          "[native]") {
  const Warnings warnings;
  Record record;
  PhysicsWorld live(plain());
  PhysicsWorld fixed = mirrored(record, false);
  Actor wall(fixed, ball(1, Static));
  Actor leaver(fixed);
  CHECK(leaver.body.liveSolverWorldCount() == 0);
  live.addBody(leaver.node);
  fixed.removeBody(leaver.node);
  CHECK(leaver.body.liveSolverWorldCount() == 1);
  wall.body.setMass(2);
  leaver.body.setMass(2);
  CHECK(warnings.messages.empty());

  Actor actor(fixed);
  actor.body.setMass(4);
  actor.body.applyImpulse({1, 0, 0});
  fixed.step(0.25);
  CHECK(warnings.messages.size() == 1);
  CHECK(actor.body.linearVelocity() == Vec3{1, 0, 0});
}

TEST_CASE("a solver that does not support snapshots refuses them by name", "[native]") {
  Record record;
  PhysicsWorld world = mirrored(record);
  Snapshot snapshot;
  CHECK(refusal([&] { world.saveSnapshot(snapshot); }, InvalidState) == Containing{"mirror"});
  CHECK(snapshot.empty());
  PhysicsWorld(plain()).saveSnapshot(snapshot);
  refusal([&] { world.restoreSnapshot(snapshot); }, InvalidState);
}

}  // namespace fieldstep::test
