// Snapshots, hashes, PhysicsWorlds, lifetimes and refusals.

#include <cstring>

#include "kernel/src/state/hash_bytes.h"
#include "kernel/src/state/world_state.h"
#include "tests/character/walker.h"
#include "tests/support/allocations.h"

namespace fieldstep::test {
namespace {

constexpr std::size_t kStoredBytes = 72;  // For each character.

void addCourse(Walker& walker) {
  walker.add(Plane{});
  walker.addBlock({1, 0, -5}, {3, 0.25, 5});
  walker.world.addRigidBody(
      {.type = BodyType::KinematicVelocity, .pose = {{5, 0, 0}}, .velocity = {0, 0.1, 0.5}},
      {{Box{{2, 0.2, 5}}}});
}

void runCourse(CharacterController& controller, World& world, std::uint64_t end) {
  while (world.stepCount() < end) {
    if (world.stepCount() == 50) REQUIRE(controller.jump(3));
    if (!world.kinematicTarget(world.bodies().front())) controller.move({2.5, 0, 0.1}, kDt);
    world.step();
  }
}

Node nodeOf(BodyType type, Vec3 position, const Shape& shape) {
  Node node({position});
  node.addCollider({shape});
  node.attach(RigidBody({.type = type}));
  return node;
}

/// A floor, a step and a lift, in the XY plane.
struct FlatLevel {
  FlatLevel() {
    for (Node* node : {&floor, &step, &lift, &player}) world.addBody(*node);
    lift.setTransformAuthority(TransformAuthority::Kinematic);
  }

  void walk(CharacterController& controller, double speed, int steps) {
    for (; steps > 0; --steps) {
      controller.move({speed, 0, 0}, kDt);
      world.step(kDt);
    }
  }

  PhysicsWorld world{{.dimension = Dimension::Two}};
  Node floor = nodeOf(BodyType::Static, {0, -1, 0}, Rectangle{50, 1});
  Node step = nodeOf(BodyType::Static, {2, 0, 0}, Circle{0.25});
  Node lift = nodeOf(BodyType::KinematicPosition, {5, 0.1, 0}, Rectangle{1, 0.1});
  Node player = nodeOf(BodyType::KinematicPosition, {0, 0.9, 0}, Capsule{kRadius, kHalfHeight});
};

}  // namespace

TEST_CASE("a character goes on to the same bits from a snapshot, in memory or as bytes") {
  // On the edge of a step, in mid-jump, and on the platform.
  for (const std::uint64_t saved : {17, 65, 110}) {
    for (const bool hasMoved : {false, true}) {
      CAPTURE(saved, hasMoved);
      Walker walker;
      addCourse(walker);
      runCourse(walker.controller, walker.world, saved);
      CHECK(walker.controller.isGrounded() == (saved != 65));
      if (hasMoved) walker.controller.move({1, 0, 0}, kDt);
      Snapshot snapshot;
      walker.world.saveSnapshot(snapshot);
      const std::uint64_t savedHash = walker.world.stateHash();
      runCourse(walker.controller, walker.world, 130);
      const std::uint64_t hash = walker.world.stateHash();

      walker.world.restoreSnapshot(snapshot);
      runCourse(walker.controller, walker.world, 130);
      CHECK(walker.world.stateHash() == hash);

      World peer;
      peer.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
      CHECK(peer.stateHash() == savedHash);
      CharacterController controller(peer, walker.body);
      runCourse(controller, peer, 130);
      CHECK(peer.stateHash() == hash);
    }
  }
}

TEST_CASE("a character's course has the same bits everywhere") {
  Walker walker;
  addCourse(walker);
  walker.world.addGravityField({.position = {3, -40, 1}});
  runCourse(walker.controller, walker.world, 130);
  CHECK(walker.sole() == Bits{{5.329606204431338, 0.4173497375695844, 0.5920139307679638}});
}

TEST_CASE("a warm move allocates nothing") {
  Walker walker;
  addCourse(walker);
  runCourse(walker.controller, walker.world, 110);
  const std::size_t before = allocationCount();
  walker.walk({-2.5, 0, 0}, 100);
  const std::size_t after = allocationCount();
  CHECK(after == before);
}

TEST_CASE("hashes and snapshots hold a character's state, and nothing once it has none") {
  Walker walker;
  const auto stored = [&] {
    Snapshot snapshot;
    walker.world.saveSnapshot(snapshot);
    return std::pair(walker.world.stateHash(), snapshot.toBytes());
  };
  const auto plain = stored();
  walker.controller.launch({0, 1, 0});
  CHECK(stored().first != plain.first);
  CHECK(stored().second.size() == plain.second.size() + 12 + 8 + kStoredBytes);
  walker.controller.launch({});
  CHECK((stored() == plain));

  walker.controller.launch({0, 1, 0});
  walker.world.restoreSnapshot(Snapshot::fromBytes(plain.second));
  CHECK((stored() == plain));

  Walker unmoved;
  walker.controller.launch({0, 1, 0});
  for (Walker* one : {&walker, &unmoved}) one->world.removeBody(one->body);
  CHECK(walker.world.stateHash() == unmoved.world.stateHash());
}

TEST_CASE("a snapshot is refused if its character has no body, or a velocity that is not finite") {
  Walker walker;
  walker.controller.launch({0, 1, 0});
  Snapshot snapshot;
  walker.world.saveSnapshot(snapshot);
  for (const std::size_t offset : {0, 8}) {
    std::vector<std::byte> bytes = snapshot.toBytes();
    const std::span covered = std::span(bytes).first(bytes.size() - 8);
    std::memcpy(&covered.last(kStoredBytes)[offset], &kNan, 8);
    const std::uint64_t checksum = detail::hashBytes(covered);
    std::memcpy(&bytes[covered.size()], &checksum, 8);
    CHECK(refusal([&] { Snapshot::fromBytes(bytes); }, ErrorCode::InvalidSnapshot) ==
          Containing{"characters"});
  }
}

TEST_CASE("a character in a 2d PhysicsWorld climbs, rides a node, and rolls back") {
  FlatLevel level;
  CharacterController controller(level.world, level.player);
  level.walk(controller, 2.5, 120);
  CHECK(level.player.position() == Around{{5, 1.1, 0}, kClose});
  CHECK(controller.ground()->bodyId == level.world.bodyId(level.lift));
  for (int step = 1; step <= 20; ++step) {
    level.lift.setPosition({5 + 0.1 * step, 0.1 + 0.5 * step, 0});
    level.walk(controller, 0, 1);
    REQUIRE(level.player.position() - level.lift.position() == Around{{0, 1, 0}, kClose});
  }
  level.walk(controller, 0, 1);

  REQUIRE(controller.jump(4));
  level.walk(controller, 1, 10);
  Snapshot snapshot;
  level.world.saveSnapshot(snapshot);
  level.walk(controller, 1, 50);
  CHECK(level.player.position().z == 0);

  FlatLevel peer;
  CharacterController peerController(peer.world, peer.player);
  peer.lift.setPosition(level.lift.position());
  peer.world.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
  peer.walk(peerController, 1, 50);
  CHECK(peer.player.position() == Bits{level.player.position()});
  CHECK(peer.world.stateHash() == level.world.stateHash());
}

TEST_CASE("a controller follows its world, and says when that or its body is gone") {
  Walker walker;
  CharacterController copy = walker.controller;
  {
    World moved = std::move(walker.world);
    copy.move({1, 0, 0}, kDt);
    moved.step();
    CHECK(moved.position(walker.body).x == kDt);
    moved.removeBody(walker.body);
    CHECK(refusal([&] { copy.jump(1); }, ErrorCode::StaleHandle) == Containing{"not in its world"});
  }
  CHECK(refusal([&] { copy.ground(); }, ErrorCode::InvalidState) == Containing{"destroyed"});

  FlatLevel level;
  CharacterController controller(level.world, level.player);
  level.world.removeBody(level.player);
  refusal([&] { controller.move({}, kDt); }, ErrorCode::StaleHandle);
  level.world.addBody(level.player);
  level.walk(controller, 0, 1);
  CHECK(controller.isGrounded());
}

TEST_CASE("a controller refuses bad settings and bodies") {
  Walker walker;
  const auto making = [&](BodyHandle body, const CharacterSettings& settings = {}) {
    return refusal([&] { CharacterController(walker.world, body, settings).settings(); });
  };
  for (const double bad : {-0.1, kNan, kInf}) {
    CHECK(making(walker.body, {.slopeLimit = bad}) == Containing{"slopeLimit"});
    CHECK(making(walker.body, {.stepHeight = bad}) == Containing{"stepHeight"});
    CHECK(making(walker.body, {.mass = bad}) == Containing{"mass"});
    CHECK(making(walker.body, {.strength = bad}) == Containing{"strength"});
  }
  CHECK(making(walker.body, {.slopeLimit = 45}) == Containing{"in radians"});
  CHECK(making(walker.world.addBody()) == Containing{"KinematicPosition"});
  CHECK(making(walker.add(Capsule{1, 1})) == Containing{"KinematicPosition"});
  const Collider capsule{Capsule{1, 1}};
  for (const std::vector<Collider>& colliders :
       {std::vector<Collider>{}, {{Sphere{1}}}, {capsule, capsule}}) {
    CHECK(making(walker.world.addRigidBody({.type = BodyType::KinematicPosition}, colliders)) ==
          Containing{"one Capsule"});
  }
  refusal([&] { CharacterController(walker.world, {}).settings(); }, ErrorCode::StaleHandle);

  FlatLevel level;
  Node stranger;
  CHECK(refusal([&] { CharacterController(level.world, level.lift).settings(); }) ==
        Containing{"Physics authority"});
  CHECK(refusal([&] { CharacterController(level.world, stranger).settings(); },
                ErrorCode::InvalidState) == Containing{"not in this world"});
  CharacterController flat(level.world, level.player);
  CHECK(refusal([&] { flat.move({0, 0, 1}, kDt); }) == Containing{"walkVelocity"});
  CHECK(refusal([&] { flat.launch({0, 0, 1}); }) == Containing{"velocity"});
}

TEST_CASE("a refused move changes nothing") {
  Walker walker;
  walker.add(Plane{});
  CharacterController& controller = walker.controller;
  walker.step();
  const std::uint64_t hash = walker.world.stateHash();
  for (const double bad : {kNan, kInf, 1e200}) {
    CHECK(refusal([&] { controller.move({bad, 0, 0}, kDt); }) == Containing{"walkVelocity"});
    CHECK(refusal([&] { controller.launch({0, bad, 0}); }) == Containing{"velocity"});
  }
  for (const double bad : {0.0, -1.0, kNan, kInf}) {
    CHECK(refusal([&] { controller.move({}, bad); }) == Containing{"dt"});
    CHECK(refusal([&] { controller.jump(bad); }) == Containing{"speed"});
  }
  CHECK(refusal([&] { controller.move({}, 0.5); }) == Containing{"the world's settings"});
  CHECK(walker.world.stateHash() == hash);

  controller.move({}, kDt);
  CHECK(refusal([&] { controller.move({}, kDt); }, ErrorCode::InvalidState) ==
        Containing{"once before each step"});
  walker.world.addBody();
  const FieldHandle meddler = walker.world.fields().add(customField([&](Vec3, Vec3, double) {
                                                          controller.jump(1);
                                                          return Vec3{};
                                                        }),
                                                        Units::Acceleration);
  CHECK(refusal([&] { walker.world.step(); }, ErrorCode::InvalidState) == Containing{"stepping"});
  walker.world.fields().remove(meddler);
  walker.world.setType(walker.body, BodyType::Static);
  CHECK(refusal([&] { controller.move({}, kDt); }, ErrorCode::InvalidState) ==
        Containing{"KinematicPosition"});
}

}  // namespace fieldstep::test
