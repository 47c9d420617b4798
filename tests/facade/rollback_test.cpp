// Rolling back across additions and removals.

#include "tests/facade/contact_support.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

/// A pool of objects that come and go as a seed decides. The first node is the floor, and the
/// second a character.
struct Match {
  static constexpr std::size_t kPool = 10;

  Match() {
    system.track(world);
    system.addField(vortexField({}, {0, 1, 0}, 1, 1), Units::Force);
    Random random(1);
    for (std::size_t i = 0; i < kPool; ++i) {
      RigidBodyDescriptor descriptor{.type = i == 0 ? Static : KinematicPosition};
      if (i > 1) descriptor = {.type = Dynamic, .angularVelocity = random.vector(2)};
      Actor& actor = actors.emplace_back(descriptor, Pose{random.vector(1) + Vec3{0, 1, 0}});
      const Shape shapes[] = {Plane{}, Capsule{0.25, 0.25}, Sphere{0.4}, Box{{0.3, 0.2, 0.3}}};
      actor.node.addCollider({shapes[i < 2 ? i : 2 + i % 2]});
      if (i == 0) actor.node.setPosition({});
      if (i % 3 == 2) logCollisions(actor.body, std::to_string(i), log);
      actor.body.on(BodyEventType::CollisionEnd, [this](const BodyEvent& event) {
        log.push_back(event.collision.other != nullptr ? "known" : "unknown");
      });
      if (i < kPool / 2) world.addBody(actor.node);
    }
    walker.emplace(world, actors[1].node);
  }

  void change(Random& random) {
    const std::size_t index = 1 + random.below(kPool - 1);
    Node& node = actors[index].node;
    if (!world.has(node)) {
      if (random.below(2) == 0) node.body()->applyImpulse(random.vector(0.1));
      world.addBody(node);
      return;
    }
    const Node& other = actors[2 + random.below(kPool - 2)].node;
    switch (random.below(7)) {
      case 0: return node.body()->applyForceAtPoint(random.vector(1), random.vector(1));
      case 1: return node.body()->applyForce(random.vector(1));
      case 2: return node.body()->setLinearDamping(random.positive(1));
      case 3: world.addGravityField(node, {.radius = 1, .range = 2}); return;
      case 4:
        if (index > 1 && &other != &node && world.has(other))
          world.addJoint(node, other, {.kind = JointKind::Distance});
        return;
      default: world.removeBody(node);
    }
  }

  /// From one save to the next, which falls between changes and their step.
  void play(std::uint64_t seed) {
    Random random(seed);
    log.clear();
    system.fixedUpdate(world.time());
    if (world.has(actors[1].node)) walker->move(random.vector(2), kTick);
    run(world, 1);
    for (auto left = random.below(4); left > 0; --left) change(random);
  }

  void requireSameAs(const Match& other) const {
    REQUIRE(world.stateHash() == other.world.stateHash());
    REQUIRE((saved(world).toBytes() == saved(other.world).toBytes()));
    for (std::size_t i = 0; i < kPool; ++i) {
      CAPTURE(i);
      const Actor& own = actors[i];
      const Actor& twin = other.actors[i];
      REQUIRE(world.has(own.node) == other.world.has(twin.node));
      REQUIRE((!world.has(own.node) || world.bodyId(own.node) == other.world.bodyId(twin.node)));
      REQUIRE(own.node.pose() == twin.node.pose());
      REQUIRE(own.body.toDescriptor() == twin.body.toDescriptor());
      REQUIRE(own.body.commands().force() == twin.body.commands().force());
      REQUIRE(own.body.commands().pointForceCount() == twin.body.commands().pointForceCount());
    }
  }

  Log log;
  PhysicsWorld world{{.dimension = Dimension::Three, .maxSubsteps = 16}};
  ForceFieldSystem system;
  std::deque<Actor> actors;
  std::optional<CharacterController> walker;
};

}  // namespace

TEST_CASE("wrong guesses that add and remove bodies leave no trace once rolled back", "[native]") {
  const std::uint64_t seed = GENERATE(range(1, 9));
  CAPTURE(seed);
  const Warnings quiet;  // Of too few substeps.
  Random random(seed);
  Match truth;
  Match guesser;
  Snapshot confirmed;
  Snapshot guessed;
  for (int frame = 0; frame < 60; ++frame) {
    CAPTURE(frame);
    guesser.world.saveSnapshot(confirmed);
    for (auto left = random.below(6); left > 0; --left) {
      guesser.play(random.below(1000));
      if (random.below(2) == 0) guesser.world.saveSnapshot(guessed);
    }
    guesser.world.restoreSnapshot(confirmed);
    guesser.requireSameAs(truth);

    const std::uint64_t input = random.below(1000);
    truth.play(input);
    guesser.play(input);
    REQUIRE(guesser.log == truth.log);
  }
}

TEST_CASE("a world goes to any of its snapshots, also those of a future that it gave up",
          "[native]") {
  const Warnings quiet;
  Random random(GENERATE(1, 2, 3));
  Match match;
  std::vector<std::tuple<Snapshot, std::uint64_t, Nodes>> saves;
  saves.reserve(100);
  for (int frame = 0; frame < 100; ++frame) {
    match.play(random.below(1000));
    saves.emplace_back(saved(match.world), match.world.stateHash(), activeNodes(match.world));
    if (random.below(3) != 0) continue;
    const auto& [snapshot, hash, nodes] = saves[random.below(saves.size())];
    match.world.restoreSnapshot(snapshot);
    REQUIRE(match.world.stateHash() == hash);
    REQUIRE(activeNodes(match.world) == nodes);
    REQUIRE(saved(match.world).toBytes() == snapshot.toBytes());
  }
}

TEST_CASE("a rollback that needs a lost body or node is refused, and changes nothing", "[native]") {
  PhysicsWorld world(kEarth);
  Actor removed(world);
  std::optional<RigidBody> body(ball());
  std::optional<Node> node(std::in_place);
  node->attach(*body);
  world.addBody(*node);
  const Snapshot snapshot = saved(world);
  world.removeBody(removed.node);
  const Actor added(world);
  const RigidBodyCommands view = body->commands();
  Node heir;
  const int loss = GENERATE(0, 1, 2);
  loss == 0 ? body.reset() : node.reset();
  if (loss == 2) heir.attach(*body);
  const std::uint64_t before = world.stateHash();

  const std::string message = refusal([&] { world.restoreSnapshot(snapshot); }, InvalidSnapshot);
  CHECK(message == Containing{"body 1"});
  CHECK(message == Containing{loss == 0 ? "destroyed" : "lost its node"});
  CHECK(world.stateHash() == before);
  CHECK(activeNodes(world) == Nodes{&added.node});
}

TEST_CASE("a rollback that the kernel refuses leaves the bodies where they are", "[native]") {
  PhysicsWorld world(kEarth);
  Actor removed(world);
  const Actor kept(world);
  const FieldHandle custom =
      world.fields().add(customField([](Vec3, Vec3, double) { return Vec3{}; }), Units::Force);
  const Snapshot snapshot = saved(world);
  world.fields().remove(custom);
  world.removeBody(removed.node);
  const Actor added(world);

  refusal([&] { world.restoreSnapshot(snapshot); }, InvalidSnapshot);
  run(world, 1);
  CHECK(activeNodes(world) == Nodes{&kept.node, &added.node});
  CHECK(removed.body.registeredWorldCount() == 0);
}

TEST_CASE("a body that was added since the save may be destroyed, or stay in another world",
          "[native]") {
  PhysicsWorld world(plain());
  PhysicsWorld other(plain());
  Actor mover(world);
  const Snapshot snapshot = saved(world);
  { const Actor passing(world); }
  Actor shared(world);
  other.addBody(shared.node);
  shared.body.applyForce({4, 0, 0});
  world.removeBody(mover.node);
  other.addBody(mover.node);

  world.restoreSnapshot(snapshot);
  CHECK(activeNodes(world) == Nodes{&mover.node});
  CHECK(mover.body.registeredWorldCount() == 2);
  other.step(0.25);
  CHECK(shared.body.linearVelocity() == Vec3{1, 0, 0});
}

TEST_CASE("a body that is taken back keeps only the commands that it had at the save", "[native]") {
  PhysicsWorld world(plain());
  Actor early;
  Actor late;
  early.body.applyImpulse({1, 0, 0});
  const Snapshot snapshot = saved(world);
  for (int attempt = 0; attempt < 3; ++attempt) {
    late.body.applyImpulse({2, 0, 0});
    world.addBody(early.node);
    world.addBody(late.node);
    world.step(0.25);
    CHECK(early.node.position() == Vec3{0.25, 0, 0});
    CHECK(late.node.position() == Vec3{0.5, 0, 0});
    world.restoreSnapshot(snapshot);
  }
}

TEST_CASE("a listener that returns with its body hears again", "[native]") {
  PhysicsWorld world(kEarth);
  const Solid floor = ground(world);
  Solid guest = marble(world, {0, 0.5, 0});
  Log log;
  logCollisions(guest.body, "it", log);
  const Snapshot snapshot = saved(world);
  world.removeBody(guest.node);
  run(world, 2);
  world.restoreSnapshot(snapshot);
  run(world, 1);
  CHECK(log == Log{"it starts 0"});
}

}  // namespace fieldstep::test
