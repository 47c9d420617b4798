#include <algorithm>
#include <set>

#include "tests/contacts/random_contacts.h"
#include "tests/contacts/support.h"

namespace fieldstep::test {
namespace {

/// A letter for each event of the next steps: ( for a start, = for a stay and ) for an end.
std::string phasesOver(World& world, int steps) {
  std::string phases;
  for (; steps > 0; --steps) {
    world.step();
    for (const ContactEvent& event : eventsOf(world))
      phases += "(=)"[static_cast<int>(event.phase)];
  }
  return phases;
}

auto keyOf(const ContactEvent& event) {
  return std::tuple(event.first.bodyId, event.second.bodyId, event.first.collider,
                    event.second.collider);
}

}  // namespace

TEST_CASE("two colliders meet only if each one's mask matches the other's groups") {
  const bool fixed = GENERATE(false, true);
  const std::tuple<ContactProperties, bool> cases[] = {
      {{.collisionGroups = 2, .collisionMask = 1}, true},
      {{.collisionGroups = 0x80000000, .collisionMask = 9}, true},
      {{.collisionGroups = 1, .collisionMask = 1}, false},
      {{.collisionGroups = 2, .collisionMask = 2}, false},
      {{.collisionMask = 0}, false},
      {{.collisionGroups = 0}, false}};
  for (const auto& [contact, meets] : cases) {
    CAPTURE(fixed, contact.collisionGroups, contact.collisionMask);
    World world(kSpace);
    const BodyHandle ball =
        world.addBody({.position = {-2, 0, 0},
                       .velocity = {4, 0, 0},
                       .radius = 0.5,
                       .contact = {.collisionGroups = 1, .collisionMask = 0x80000002}});
    if (fixed) {
      addStatic(world, Box{{0.5, 1, 1}}, {}, contact);
    } else {
      world.addBody({.radius = 0.5, .contact = contact});
    }
    CHECK(phasesOver(world, 60).empty() == !meets);
    CHECK(world.velocity(ball).x == near(!meets ? 4 : fixed ? 0 : 2, 1e-3));
  }
}

TEST_CASE("a particle without a radius meets nothing") {
  World world(kSpace);
  addStatic(world, Plane{{-1, 0, 0}}, {{2, 0, 0}});
  world.addBody({.position = {1, 0, 0}, .radius = 0.5});
  const BodyHandle speck = world.addBody({.velocity = {4, 0, 0}});
  CHECK(phasesOver(world, 60).empty());
  CHECK(world.velocity(speck) == Vec3{4, 0, 0});
}

TEST_CASE("a sensor reports a ball that passes through it, and changes no motion") {
  const ContactProperties sensor{.sensor = true};
  const int form = GENERATE(0, 1, 2, 3);
  CAPTURE(form);
  World world(kSpace);
  const BodyDef flyer{.position = {-2.03, 0, 0},
                      .velocity = {6, 0, 0},
                      .radius = 0.5,
                      .contact = {.sensor = form == 0}};
  const BodyHandle ball = world.addBody(flyer);
  if (form == 0) addStatic(world, Sphere{0.5});
  if (form == 1) addStatic(world, Box{{0.5, 1, 1}}, {}, sensor);
  if (form >= 2) addBall(world, Kind(form - 2), {.radius = 0.5, .contact = sensor});

  std::string phases = phasesOver(world, 20);
  const std::vector<ContactEvent> events = eventsOf(world);
  REQUIRE(events.size() == 1);
  CHECK(events[0].sensor);
  CHECK(events[0].impulse == 0);
  phases += phasesOver(world, 40);
  // They overlap for 2 m, which is 20 steps, and for parts of 21.
  CHECK(phases.front() == '(');
  CHECK(phases.find_first_not_of('=', 1) == phases.size() - 1);
  CHECK(phases.back() == ')');
  CHECK(static_cast<double>(phases.size()) == near(21.5, 0.5));
  CHECK(world.velocity(ball) == flyer.velocity);
  CHECK(world.position(world.bodies().back()) == Vec3{});
}

TEST_CASE("a thin sensor notices a ball that crosses it within a substep") {
  World world(kSpace);
  addStatic(world, Box{{0.01, 1, 1}}, {}, {.sensor = true});
  world.addBody({.position = {-1.3, 0, 0}, .velocity = {600, 0, 0}, .radius = 0.05});
  CHECK(phasesOver(world, 3) == "()");
}

TEST_CASE("a sensor holds nothing up") {
  World world;
  addStatic(world, Plane{}, {}, {.sensor = true});
  const BodyHandle ball = world.addBody({.position = {0, 0.5, 0}, .radius = 0.5});
  world.advance(60);
  CHECK(world.velocity(ball) == near({0, -kGravity, 0}, 1e-9));
}

TEST_CASE("a bounce starts in the step of the hit, with its impulse, and then ends") {
  World world(kSpace);
  const BodyHandle a =
      world.addBody({.velocity = {3, 0, 0}, .mass = 2, .radius = 0.5, .contact = kElastic});
  const BodyHandle b = world.addBody({.position = {1.27, 0, 0}, .mass = 2, .radius = 0.25});
  CHECK(phasesOver(world, 10).empty());
  CHECK(phasesOver(world, 1) == "(");
  const ContactEvent hit = eventsOf(world).at(0);
  CHECK(hit.first == ContactSide{a, 0, 0});
  CHECK(hit.second == ContactSide{b, 1, 0});
  CHECK_FALSE(hit.sensor);
  CHECK(hit.normal == near({1, 0, 0}, 1e-12));
  CHECK(hit.point == near({1.02, 0, 0}, 0.02));
  CHECK(hit.impulse == near(6, 1e-6));

  world.step();
  CHECK(eventsOf(world) == std::vector<ContactEvent>{{ContactPhase::End, hit.first, hit.second}});
  CHECK(phasesOver(world, 5).empty());
}

TEST_CASE("a resting ball reports its weight, once for a mesh and on the part that holds it") {
  const bool floorFirst = GENERATE(false, true);
  CAPTURE(floorFirst);
  World world(kRestless);
  const auto addFloor = [&] {
    world.addRigidBody({BodyType::Static}, {{Sphere{1}, {{-9, 0, 0}}}, {flatTerrain(4, 1)}});
  };
  if (floorFirst) addFloor();
  world.addBody({.position = {2, 0.5, 2}, .mass = 3, .radius = 0.5});
  if (!floorFirst) addFloor();
  CHECK(phasesOver(world, 30) == '(' + std::string(29, '='));
  const ContactEvent event = eventsOf(world).at(0);
  CHECK((floorFirst ? event.first : event.second).collider == 1);
  CHECK(event.normal == near({0, floorFirst ? 1.0 : -1.0, 0}, 1e-9));
  CHECK(event.point == near({2, 0, 2}, 0.002));
  CHECK(event.impulse == near(3 * kGravity * kDt, 1e-4));
}

TEST_CASE("a sleeper reports nothing, and its contact neither ends nor starts again") {
  World world;
  addStatic(world, Plane{});
  const BodyHandle ball = world.addBody({.position = {0, 0.5, 0}, .radius = 0.5});
  CHECK(phasesOver(world, 60).find_last_not_of('=') == 0);
  REQUIRE(world.isSleeping(ball));
  CHECK(phasesOver(world, 5).empty());
  world.wake(ball);
  CHECK(phasesOver(world, 2) == "==");
}

TEST_CASE("removing either body ends a contact, awake or asleep") {
  const int steps = GENERATE(5, 60);
  const bool removesFloor = GENERATE(false, true);
  CAPTURE(steps, removesFloor);
  World world;
  const BodyHandle floor = addStatic(world, Plane{});
  const BodyHandle ball = world.addBody({.position = {0, 0.5, 0}, .radius = 0.5});
  world.advance(steps);
  world.removeBody(removesFloor ? floor : ball);
  world.addBody({.position = {0, 9, 0}, .radius = 0.5});  // It takes the free slot.
  world.step();
  CHECK(eventsOf(world) == std::vector<ContactEvent>{{ContactPhase::End, {floor, 0}, {ball, 1}}});
  CHECK(phasesOver(world, 2).empty());
}

TEST_CASE("restoring a snapshot leaves no events, and the contacts then go on") {
  World world;
  addStatic(world, Plane{});
  world.addBody({.position = {0, 0.5, 0}, .radius = 0.5});
  world.advance(3);
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  world.restoreSnapshot(snapshot);
  CHECK(eventsOf(world).empty());
  CHECK(phasesOver(world, 1) == "=");
}

TEST_CASE("events come in order, and each pair starts, stays and ends in turn") {
  const Warnings quiet;
  std::size_t ends = 0;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    World world = randomContactWorld(seed, 60);
    std::set<decltype(keyOf({}))> touching;
    for (int step = 0; step < 100; ++step) {
      CAPTURE(seed, step);
      editAtRandom(world, seed);
      world.step();
      const std::vector<ContactEvent> events = eventsOf(world);
      const auto outOfOrder = [](const auto& a, const auto& b) { return keyOf(a) >= keyOf(b); };
      REQUIRE(std::adjacent_find(events.begin(), events.end(), outOfOrder) == events.end());
      for (const ContactEvent& event : events) {
        const bool wasTouching = touching.erase(keyOf(event)) == 1;
        const bool ended = event.phase == ContactPhase::End;
        if (event.first.bodyId >= event.second.bodyId || event.impulse < 0 ||
            wasTouching == (event.phase == ContactPhase::Start) ||
            length(event.normal) != near(ended ? 0 : 1, 1e-9)) {
          FAIL("phase " << static_cast<int>(event.phase) << " of bodies " << event.first.bodyId
                        << " and " << event.second.bodyId << ", normal " << event.normal
                        << ", impulse " << event.impulse);
        }
        if (!ended) touching.insert(keyOf(event));
        ends += ended ? 1 : 0;
      }
    }
  }
  CHECK(ends > 1000);
}

}  // namespace fieldstep::test
