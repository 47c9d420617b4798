// Objects come and go for a long time, and memory stays flat.

#include <algorithm>
#include <array>

#include "fieldstep/arcade/world.h"
#include "tests/support/allocations.h"
#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

constexpr std::size_t kPopulation = 48;

/// Each round must replace at least four objects. A buffer may grow when chance sets a new record,
/// but a leak of even one byte for each object would show in every period.
void checkStaysFlat(const CountingMemory& arenas, const std::function<void()>& round) {
  constexpr std::size_t kRounds = 3000;
  constexpr std::size_t kSlack = 4 * kRounds;
  const auto peaksOver = [&](std::size_t rounds) {
    std::pair<std::size_t, std::size_t> peaks;
    for (; rounds > 0; --rounds) {
      round();
      peaks = {std::max(peaks.first, arenas.bytesInUse), std::max(peaks.second, heapBytesInUse())};
    }
    return peaks;
  };
  const Warnings quiet;
  const auto [earlyArenas, earlyHeap] = peaksOver(kRounds / 2);
  const auto [middleArenas, middleHeap] = peaksOver(kRounds);
  const auto [lateArenas, lateHeap] = peaksOver(kRounds);
  CAPTURE(earlyHeap, middleHeap, lateHeap);
  CHECK((middleArenas < earlyArenas + kSlack || lateArenas < middleArenas + kSlack));
  CHECK((middleHeap < earlyHeap + kSlack || lateHeap < middleHeap + kSlack));
}

/// Calls `replace` on four of the objects, at random.
template <class Object, std::size_t Count, class Replace>
void replaceSome(std::array<Object, Count>& objects, Random& random, Replace replace) {
  for (int i = 0; i < 4; ++i) replace(objects[random.below(Count)]);
}

Vec3 overTheFloor(Random& random) { return random.vector(1) + Vec3{0, 1, 0}; }

void addFloorTo(World& world) { world.addRigidBody({.type = BodyType::Static}, {{Plane{}}}); }

/// No two are alike, in case something is kept for each kind that has been seen.
ContactProperties uniqueSurface(Random& random) {
  return {.friction = random.positive(1),
          .collisionGroups = static_cast<std::uint32_t>(random.below(kAllGroups)) | 1};
}

}  // namespace

TEST_CASE("memory stays flat while a World's contents come and go") {
  CountingMemory arenas;
  World world({.substeps = 1}, arenas);
  Random random(1);
  std::array<BodyHandle, kPopulation> bodies{};
  const auto replaceBodies = [&](const std::function<BodyHandle()>& add) {
    replaceSome(bodies, random, [&](BodyHandle& body) {
      if (body) world.removeBody(body);
      body = add();
    });
  };
  Snapshot snapshot;
  std::vector<ContactEvent> events;
  std::size_t eventCount = 0;
  const auto stepAndRead = [&] {
    world.step();
    world.contactEvents(events);
    eventCount += events.size();
    world.castRay({{0, 4, 0}, {0, -1, 0}});
    world.saveSnapshot(snapshot);
  };

  SECTION("particles, and the fields that they carry") {
    std::array<FieldHandle, 4> fields{};
    checkStaysFlat(arenas, [&] {
      replaceBodies([&] {
        const BodyHandle body = world.addBody({random.vector(4), {}, random.positive(1) + 1});
        world.addGravityField({.position = random.vector(1), .owner = body});
        return body;
      });
      replaceSome(fields, random, [&](FieldHandle& field) {
        if (field) world.fields().remove(field);
        field = world.fields().add(volumeField(dragField(0.1), {.radius = 2}), Units::Force);
      });
      stepAndRead();
    });
  }
  SECTION("balls in contact, awake and asleep") {
    addFloorTo(world);
    checkStaysFlat(arenas, [&] {
      replaceBodies([&] {
        const Vec3 place = overTheFloor(random);
        const ContactProperties contact = uniqueSurface(random);
        const BodyHandle body =
            random.oneIn(2) ? world.addBody({.position = place, .radius = 0.2, .contact = contact})
                            : world.addRigidBody({.pose = {place}},
                                                 {{.shape = Sphere{0.2}, .contact = contact}});
        if (random.oneIn(2)) world.sleep(body);
        return body;
      });
      stepAndRead();
    });
    CHECK(eventCount > 10'000);
  }
  SECTION("an emitter's particles") {
    addFloorTo(world);
    const Emitter emitter{.rate = 240,
                          .lifetime = 0.2,
                          .particle = {.position = {0, 0.3, 0}, .radius = 0.1},
                          .positionSpread = {1, 0.2, 1}};
    world.addEmitter(emitter);
    checkStaysFlat(arenas, [&] {
      world.removeEmitter(world.addEmitter(emitter));
      stepAndRead();
    });
    CHECK(world.bodyId(world.bodies().back()) >= 18'000);
  }
  SECTION("soft bodies and their pins") {
    addFloorTo(world);
    const BodyHandle post = world.addRigidBody({.type = BodyType::Static});
    std::array<SoftBodyHandle, 6> softBodies{};
    checkStaysFlat(arenas, [&] {
      // The same tangles recur, or their contacts would keep setting records.
      if (world.stepCount() % 50 == 0) random = Random(1);
      replaceSome(softBodies, random, [&](SoftBodyHandle& body) {
        if (body) world.removeSoftBody(body);
        const SoftShape shape(random.oneIn(2) ? SoftForm(Rope{4}) : Cloth{});
        body = world.addSoftBody(shape, {.pose = {overTheFloor(random) * 0.25}});
        world.attach(world.particles(body).front(), post);
      });
      stepAndRead();
    });
    CHECK(eventCount > 0);
  }
}

TEST_CASE("memory stays flat while RigidBody objects come and go") {
  const bool steps = GENERATE(true, false);
  PhysicsWorld world({.dimension = Dimension::Three, .substeps = 1});
  ForceFieldSystem system;
  system.track(world);
  system.addField(dragField(0.1), Units::Force);
  Node floor;
  floor.attach(RigidBody({.type = BodyType::Static}));
  floor.addCollider({Plane{}});
  world.addBody(floor);

  Random random(2);
  std::array<Node, kPopulation> nodes;
  std::size_t heard = 0;
  checkStaysFlat(CountingMemory(), [&] {
    replaceSome(nodes, random, [&](Node& node) {
      node = Node({overTheFloor(random)});
      RigidBody& body = node.attach(RigidBody({.type = BodyType::Dynamic}));
      node.addCollider({.shape = Sphere{0.2}, .contact = uniqueSurface(random)});
      body.on(BodyEventType::CollisionEnd, [&](const BodyEvent&) { ++heard; });
      world.addBody(node).applyImpulseAtPoint({0.01, 0, 0}, {});
    });
    floor.body()->on(BodyEventType::Sleep, [](const BodyEvent&) {})();
    if (!steps) return;
    system.fixedUpdate(world.time());
    world.step(1.0 / 60);
    world.dispatchEvents();
  });
  CHECK((heard > 1000) == steps);
}

TEST_CASE("memory stays flat while objects come and go among snapshots") {
  PhysicsWorld world({.dimension = Dimension::Three, .substeps = 1});
  Random random(3);
  std::array<Node, kPopulation> pool;
  for (Node& node : pool) node.attach(RigidBody({.type = BodyType::Dynamic, .mass = 1}));
  const bool rollsBack = GENERATE(false, true);
  Snapshot checkpoint;
  world.saveSnapshot(checkpoint);
  std::array<Snapshot, 4> recent;
  for (Snapshot& snapshot : recent) world.saveSnapshot(snapshot);
  checkStaysFlat(CountingMemory(), [&] {
    replaceSome(pool, random, [&](Node& node) {
      if (!world.removeBody(node)) world.addBody(node);
    });
    Snapshot& snapshot = recent[random.below(recent.size())];
    const bool restores = rollsBack && random.below(4) == 0;
    restores ? world.restoreSnapshot(snapshot) : world.saveSnapshot(snapshot);
    Node passer;
    passer.attach(RigidBody({.type = BodyType::Static}));
    world.addBody(passer);
  });
  world.restoreSnapshot(checkpoint);
  CHECK(world.size() == 0);
}

TEST_CASE("memory stays flat while arcade members come and go") {
  CountingMemory arenas;
  arcade::World world({.seats = 512}, arenas);
  world.setCellFlags(1, 1);
  world.declareSolid(1);
  Random random(3);
  std::array<arcade::MemberId, 256> members{};
  checkStaysFlat(arenas, [&] {
    replaceSome(members, random, [&](arcade::MemberId& id) {
      if (id) world.memberMut(id).retire();
      id = *arcade::Member::builder(random.positive(256), random.positive(256), 8, 8)
                .wearing(1)
                .confinedTo({0, 0, 256, 256})
                .enlist(world);
    });
    const std::size_t gravity = world.addForce(arcade::Gravity());
    world.step();
    world.removeForce(gravity);
  });
  CHECK(world.memberCount() == members.size());
}

}  // namespace fieldstep::test
