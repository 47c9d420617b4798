#include <cstring>
#include <set>

#include "tests/arcade/support.h"
#include "tests/support/resealed.h"

namespace fieldstep::arcade {
namespace {

using test::resealed;
using Bytes = std::vector<std::byte>;

Bytes bytesOf(const World& world) {
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  return snapshot.toBytes();
}

World worldFrom(const Bytes& bytes) {
  World world(1);
  world.restoreSnapshot(Snapshot::fromBytes(bytes));
  return world;
}

std::string refusalOf(const Bytes& bytes) {
  return refusal([&] { Snapshot::fromBytes(bytes); }, ErrorCode::InvalidSnapshot);
}

constexpr WorldSettings kSmall{.seats = 4, .map = {3, 2}};

/// Has something in every section, and an empty seat between two members.
World smallWorld(const WorldSettings& settings = kSmall) {
  World world =
      World(settings).withSolid(1).withForces(Gravity(), Atmosphere(), Wind(1).withGusts(0, 2));
  world.setCellFlags(1, 1);
  world.setTile(1, 1, 1);
  seat(world, squareAt(2.5, 0).wearing(1).stoppedBy(1).confinedTo(Bounds::screen()));
  MemberMut gone = seat(world, squareAt(0, 0));
  seat(world, squareAt(9, 0).wearing(1).prop());
  gone.retire();
  world.step();
  return world;
}

}  // namespace

TEST_CASE("a restored world carries on as the saved one does, with the same ids") {
  Snapshot reused;
  World rolledBack(1);
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    INFO("seed " << seed);
    World world = RandomCast(seed, 1 + seed * 37 % 200).build();
    play(world, seed);
    // Edits that no step has seen yet must be kept too.
    RandomCast(seed + 1, world.settings().seats).edit(world);
    const Bytes bytes = bytesOf(world);
    World loaded = worldFrom(bytes);
    world.saveSnapshot(reused);
    rolledBack.restoreSnapshot(reused);
    REQUIRE((bytesOf(loaded) == bytes && bytesOf(rolledBack) == bytes));
    for (World* each : {&world, &loaded, &rolledBack}) play(*each, seed + 2);
    REQUIRE((bytesOf(loaded) == bytesOf(world) && bytesOf(rolledBack) == bytesOf(world)));
  }
}

TEST_CASE("custom forces stay in a world that is restored, and must be where they were") {
  const Scripted push([](Subject& subject) { subject.velocityMut().dx += 1; });
  World world = World(1).withForces(Gravity(), push);
  const Member member = seat(world, squareAt(0, 0));
  const Snapshot snapshot = Snapshot::fromBytes(bytesOf(world));
  world.step();
  world.restoreSnapshot(snapshot);
  world.step();
  CHECK(member.velocity() == Velocity{1, 0.25});

  for (World other : {World(2), World(2).withForces(push, Gravity())}) {
    const Bytes before = bytesOf(other);
    CHECK(refusal([&] { other.restoreSnapshot(snapshot); }, ErrorCode::InvalidSnapshot) ==
          Containing{"custom force at index"});
    CHECK(bytesOf(other) == before);
  }
}

TEST_CASE("empty, damaged, foreign and newer snapshots are refused") {
  CHECK(refusal([] { World(1).restoreSnapshot({}); }, ErrorCode::InvalidSnapshot) ==
        Containing{"empty"});
  const Bytes bytes = bytesOf(smallWorld());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const Containing cause{at < 8 ? "are not" : "checksum"};
    Bytes flipped = bytes;
    flipped[at] ^= std::byte{1} << (at % 8);
    REQUIRE(refusalOf(flipped) == cause);
    REQUIRE(refusalOf({bytes.data(), bytes.data() + at}) == cause);
  }
  fieldstep::Snapshot foreign;
  fieldstep::World().saveSnapshot(foreign);
  CHECK(refusalOf(foreign.toBytes()) == Containing{"arcade"});
  Bytes newer = bytes;
  newer[8] = std::byte{2};
  CHECK(refusalOf(resealed(newer)) == Containing{"format 2"});
  Bytes longer = bytes;
  longer.resize(bytes.size() + 12);
  CHECK(refusalOf(resealed(longer)) == Containing{"section"});
}

TEST_CASE("altered bytes with a right checksum are refused, or make a sound world") {
  const Bytes bytes = bytesOf(smallWorld());
  int refused = 0;
  int accepted = 0;
  for (std::size_t at = 8; at < bytes.size() - 8; ++at) {
    for (const int value : {0, 1, 2, 0x7F, 0x80, 0xFF}) {
      INFO("byte " << at << " = " << value);
      Bytes altered = bytes;
      altered[at] = static_cast<std::byte>(value);
      World world(1);
      try {
        world = worldFrom(resealed(altered));
      } catch (const Error& error) {
        REQUIRE(error.code() == ErrorCode::InvalidSnapshot);
        ++refused;
        continue;
      }
      ++accepted;
      static_cast<void>(squareAt(3, 3).wearing(1).enlist(world));
      world.updateWinds();
      world.step();
      REQUIRE(world.draw().size() <= world.memberCount());
      REQUIRE(worldFrom(bytesOf(world)).stateHash() == world.stateHash());
    }
  }
  CHECK((refused > 500 && accepted > 500));
}

TEST_CASE("the hash and a snapshot hold each property") {
  using Edit = void (*)(World&, MemberMut);
  const Edit edits[] = {
      [](World&, MemberMut) {},
      [](World&, MemberMut m) { m.setPos(m.pos().x + 0.125, m.pos().y); },
      [](World&, MemberMut m) { m.setPos(m.pos().x, m.pos().y + 0.125); },
      [](World&, MemberMut m) {
        m.setVelocity({9, m.velocity().dy});
      },
      [](World&, MemberMut m) {
        m.setVelocity({m.velocity().dx, 9});
      },
      [](World&, MemberMut m) { m.setSize(9, 8); },
      [](World&, MemberMut m) { m.setSize(8, 9); },
      [](World&, MemberMut m) { m.setOffset(1, 0); },
      [](World&, MemberMut m) { m.setOffset(0, 1); },
      [](World&, MemberMut m) { m.setMass(2); },
      [](World&, MemberMut m) { m.setSprite(0); },
      [](World&, MemberMut m) { m.setSprite({}); },
      [](World&, MemberMut m) { m.setSolid(0); },
      [](World&, MemberMut m) { m.setSolid({}); },
      [](World&, MemberMut m) { m.setHeeds(1); },
      [](World&, MemberMut m) { m.setConfines(Bounds{}); },
      [](World&, MemberMut m) { m.setConfines({}); },
      [](World&, MemberMut m) { m.setFlip(true, false); },
      [](World&, MemberMut m) { m.setFlip(false, true); },
      [](World&, MemberMut m) { m.setSpan(2, 1); },
      [](World&, MemberMut m) { m.setSpan(1, 2); },
      [](World&, MemberMut m) { m.setHidden(true); },
      [](World&, MemberMut m) { m.retire(); },
      [](World& w, MemberMut) { seat(w, squareAt(0, 0)); },
      [](World& w, MemberMut) { seat(w, squareAt(0, 0).prop()); },
      [](World& w, MemberMut) { w.declareSolid(2); },
      [](World& w, MemberMut) { w.setTile(2, 1, 1); },
      [](World& w, MemberMut) { w.setCellFlags(255, 1); },
      [](World& w, MemberMut) { w.removeForce(1); },
      [](World& w, MemberMut) { w.updateWinds(); },
      [](World& w, MemberMut) { w.forceMut<Gravity>(0).setStrength(1); },
      [](World& w, MemberMut) { w.forceMut<Gravity>(0).setTerminalVelocity(1); },
      [](World& w, MemberMut) { w.forceMut<Gravity>(0).setDirection(Direction::Up); },
      [](World& w, MemberMut) { w.forceMut<Atmosphere>(1).setDensity(1); },
      [](World& w, MemberMut) { w.forceMut<Wind>(2).setBaseSpeed(5); },
      [](World& w, MemberMut) { w.forceMut<Wind>(2).setExposure(1); },
      [](World& w, MemberMut) { w.forceMut<Wind>(2).setDirection(Direction::Up); },
      [](World& w, MemberMut) { w.forceMut<Wind>(2).setSeed(1); },
      [](World& w, MemberMut) { w = smallWorld({.seats = 5, .map = kSmall.map}); },
      [](World& w, MemberMut) {
        w = smallWorld({.seats = 4, .map = {2, 3}});
      },
      [](World& w, MemberMut) {
        w = smallWorld({.seats = 4, .map = kSmall.map, .tile = {8, 9}});
      },
      [](World& w, MemberMut) { w = smallWorld({.seats = 4, .map = kSmall.map, .screen = {}}); },
      [](World& w, MemberMut) {
        w = smallWorld({.seats = 4, .map = kSmall.map, .mapless = true});
      }};
  std::set<std::uint64_t> hashes;
  for (const Edit& edit : edits) {
    INFO("edit " << &edit - edits);
    World world = smallWorld();
    edit(world, world.memberMut(world.memberAt(0)));
    CHECK(hashes.insert(world.stateHash()).second);
    CHECK(worldFrom(bytesOf(world)).stateHash() == world.stateHash());
  }
}

TEST_CASE("the hash sees contacts and a lagging pixel, but not ids, history or a NaN's sign") {
  const auto hashAfterStep = [](const MemberBuilder& builder, const auto& edit) {
    World world(2);
    MemberMut member = seat(world, builder);
    world.step();
    edit(world, member);
    return world.stateHash();
  };
  const auto nothing = [](World&, MemberMut) {};
  const auto snap = [](World&, MemberMut m) { m.setPos(m.pos().x, m.pos().y); };
  const auto lagging = squareAt(0, 0.875).moving(0.5, 0.25);
  CHECK(hashAfterStep(lagging, nothing) != hashAfterStep(lagging, snap));
  CHECK(hashAfterStep(squareAt(-1, 0).confinedTo(Bounds::screen()), nothing) !=
        hashAfterStep(squareAt(0, 0).confinedTo(Bounds::screen()), nothing));

  const auto detour = [](World& world, MemberMut member) {
    MemberMut visitor = seat(world, squareAt(5, 5));
    member.retire();
    seat(world, squareAt(0, 0).weighing(-kNan));
    visitor.retire();
    world.setTile(0, 0, 1);
    world.setTile(0, 0, 0);
  };
  const auto plain = squareAt(0, 0).weighing(kNan);
  CHECK(hashAfterStep(plain, detour) == hashAfterStep(plain, nothing));
}

}  // namespace fieldstep::arcade
