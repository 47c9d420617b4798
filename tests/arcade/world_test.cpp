#include <cfenv>
#include <set>

#include "tests/arcade/support.h"
#include "tests/support/allocations.h"

namespace fieldstep::arcade {

TEST_CASE("enlisting takes the lowest free seat, and a retired id stays stale") {
  constexpr std::uint32_t kSeats = 150;
  World world(kSeats);
  test::Random random(1);
  std::set<std::uint32_t> free;
  for (std::uint32_t index = 0; index < kSeats; ++index) free.insert(index);
  std::vector<MemberId> live;
  std::vector<MemberId> stale{kNobody, {kSeats, 1}, {UINT32_MAX, 1}};
  int refused = 0;
  for (int turn = 0; turn < 6000; ++turn) {
    const bool filling = turn / 600 % 2 == 0;
    if (!live.empty() && random.oneIn(4) == filling) {
      std::swap(live[random.below(live.size())], live.back());
      world.memberMut(live.back()).retire();
      free.insert(live.back().seat);
      stale.push_back(live.back());
      live.pop_back();
    } else if (const auto id = squareAt(0, 0).enlist(world)) {
      REQUIRE((!free.empty() && id->seat == *free.begin() && world.memberAt(id->seat) == *id));
      free.erase(free.begin());
      live.push_back(*id);
    } else {
      REQUIRE(free.empty());
      ++refused;
    }
  }
  CHECK(refused > 0);
  CHECK(world.memberCount() == live.size());
  CHECK(std::none_of(stale.begin(), stale.end(),
                     [&](MemberId id) { return world.getMember(id) || world.getMemberMut(id); }));
  CHECK(std::all_of(free.begin(), free.end(),
                    [&](std::uint32_t index) { return world.memberAt(index) == kNobody; }));
}

TEST_CASE("a member reads back as it was built, and the next in its seat inherits nothing") {
  World world(1);
  const auto propertiesOf = [](const Member& m) {
    return std::tuple(m.pos(), m.velocity(), m.bounds(), m.offset(), m.mass(), m.sprite(),
                      m.solid(), m.heeds(), m.confines(), m.isProp(), m.flipX(), m.flipY(),
                      m.span(), m.hidden(), m.contacts());
  };
  using Properties = decltype(propertiesOf(std::declval<Member>()));
  auto builder = Member::builder(-1.5, 2.5, 3, 4).moving(5, 6).offset(7, 8).weighing(9).wearing(10);
  builder.stoppedBy(0).heeding(11).confinedTo({1, 2, 3, 4}).prop().flipped(false, true);
  MemberMut first = seat(world, builder.spanning(12, 13).hidden());
  CHECK(propertiesOf(first) == Properties({-1.5, 2.5}, {5, 6}, {5, 10, 3, 4}, {7, 8}, 9, 10, 0, 11,
                                          Bounds{1, 2, 3, 4}, true, false, true, {12, 13}, true,
                                          {}));
  first.retire();
  CHECK(statesOf(world)[0] == MemberState{});
  CHECK(propertiesOf(seat(world, squareAt(1, 2))) == Properties({1, 2}, {}, {1, 2, 8, 8}, {}, 1, {},
                                                                {}, kAllFlags, {}, false, false,
                                                                false, {1, 1}, false, {}));
  const std::function<void()> uses[] = {[&] { first.pos(); },
                                        [&] { first.setMass(2); },
                                        [&] { first.retire(); },
                                        [&] { first.hidden(); },
                                        [&] { world.member(first.id()); },
                                        [&] { world.memberMut(first.id()); }};
  for (const auto& use : uses) CHECK(refusal(use, ErrorCode::StaleHandle) == Containing{"stale"});
  CHECK(refusal([&] { world.member(kNobody); }, ErrorCode::StaleHandle) == Containing{"nobody"});
}

TEST_CASE("a refused call names its cause and changes nothing") {
  World world = World(3).withForces(Gravity(), Wind(1).withGusts(0, 2));
  MemberMut member = seat(world, squareAt(1, 2).wearing(3).confinedTo(Bounds::screen()));
  std::vector<Velocity> velocities(2, {1, 1});
  std::vector<MemberState> states(4);
  const auto make = [](const WorldSettings& settings) { return World(settings); };
  const std::pair<const char*, std::function<void()>> calls[] = {
      {"seats", [&] { make({.seats = kMaxSeats + 1}); }},
      {"tile.width",
       [&] {
         make({.tile = {0, 8}});
       }},
      {"tile.height",
       [&] {
         make({.tile = {8, 65537}});
       }},
      {"map.width",
       [&] {
         make({.map = {-1, 1}});
       }},
      {"map.height",
       [&] {
         make({.map = {1, kPixelLimit / 8 + 1}});
       }},
      {"map.width * map.height",
       [&] {
         make({.map = {1 << 16, 1 << 16}});
       }},
      {"screen.width",
       [&] {
         make({.screen = {-1, 1}});
       }},
      {"width", [&] { seat(world, Member::builder(0, 0, -1, 1)); }},
      {"offset.x", [&] { seat(world, squareAt(0, 0).offset(INT32_MIN, 0)); }},
      {"cell", [&] { seat(world, squareAt(0, 0).wearing(256)); }},
      {"span.columns", [&] { seat(world, squareAt(0, 0).spanning(0, 1)); }},
      {"confines.width",
       [&] {
         seat(world, squareAt(0, 0).confinedTo({0, 0, -1, 1}));
       }},
      {"height", [&] { member.setSize(5, kMaxExtent + 1); }},
      {"offset.y", [&] { member.setOffset(5, kMaxExtent + 1); }},
      {"cell", [&] { member.setSprite(-1); }},
      {"span.rows", [&] { member.setSpan(2, 17); }},
      {"confines.height",
       [&] {
         member.setConfines(Bounds{5, 5, 5, -1});
       }},
      {"off the map", [&] { world.setTile(128, 0, 1); }},
      {"off the map", [&] { world.setTile(0, -1, 1); }},
      {"cell", [&] { world.setTile(0, 0, 257); }},
      {"cell", [&] { world.setCellFlags(256, 1); }},
      {"cell", [&] { world.cellFlags(-1); }},
      {"seat", [&] { world.memberAt(3); }},
      {"velocities", [&] { world.setVelocities(velocities); }},
      {"states", [&] { world.readStates(states); }},
      {"index", [&] { world.removeForce(2); }},
      {"index", [&] { world.force<Wind>(2); }},
      {"is a Gravity", [&] { world.force<Wind>(0); }},
      {"is a Wind", [&] { world.forceMut<Scripted>(1); }},
      {"direction", [&] { world.forceMut<Gravity>(0).setDirection(Direction{8}); }},
      {"uniform", [&] { world.forceMut<Wind>(1).update(1); }},
      {"uniform", [&] { world.forceMut<Wind>(1).update(kNan); }}};
  World untouched = world;
  for (const auto& [cause, call] : calls) {
    INFO(cause);
    CHECK(refusal(call) == Containing{cause});
    CHECK(world.stateHash() == untouched.stateHash());
  }
  CHECK(seat(world, squareAt(0, 0)).id() == seat(untouched, squareAt(0, 0)).id());
}

TEST_CASE("velocities are set by seat, and empty seats ignore theirs") {
  World world(4);
  MemberMut gone = seat(world, squareAt(0, 0));
  seat(world, squareAt(0.5, 0));
  gone.retire();
  world.setVelocities(std::vector<Velocity>{{1, 2}, {3, 4}, {5, 6}, {7, 8}});
  world.step();
  CHECK(statesOf(world) ==
        std::vector<MemberState>{{}, {{3.5, 4}, {3, 4}, {3, 4}, {}, true}, {}, {}});
}

TEST_CASE("a draw lists the shown members of its layers, in seat order") {
  World world(WorldSettings{.tile = {8, 5}, .screen = {320, 200}});
  CHECK(world.screen() == Bounds{0, 0, 320, 200});
  world.setCellFlags(1, 0b01);
  world.setCellFlags(2, 0b10);
  MemberMut gone = seat(world, squareAt(0, 0).wearing(1));
  const Member big =
      seat(world, squareAt(-0.5, 900).offset(3, 3).wearing(1).spanning(2, 16).flipped(true, false));
  seat(world, squareAt(0, 0));
  MemberMut shy = seat(world, squareAt(6, 7).wearing(2).hidden().prop());
  const Member plain = seat(world, Member::builder(4, 5, 0, 0).wearing(0));
  gone.retire();
  const DrawItem bigItem{1, -1, 900, 16, 80, true, false, big.id()};
  const DrawItem plainItem{0, 4, 5, 8, 5, false, false, plain.id()};
  CHECK(world.draw() == std::vector{bigItem, plainItem});
  CHECK(world.draw(0b11) == std::vector{bigItem});

  shy.setHidden(false);
  shy.setFlip(false, true);
  shy.setSpan(3, 2);
  std::vector items{plainItem};
  world.draw(items, 0b110);
  CHECK(items == std::vector{plainItem, {2, 6, 7, 24, 10, false, true, shy.id()}});
}

TEST_CASE("span, flip and hidden do not affect a step") {
  World world = RandomCast(2, 60).build();
  World dressed = world;
  for (std::size_t index = 0; index < 60; ++index) {
    auto member = dressed.getMemberMut(dressed.memberAt(index));
    if (!member) continue;
    member->setSpan(4, 9);
    member->setFlip(true, true);
    member->setHidden(true);
  }
  play(world, 1);
  play(dressed, 1);
  CHECK(statesOf(world) == statesOf(dressed));
}

TEST_CASE("a copy takes the same ids and the same course, and is independent") {
  World world = RandomCast(3, 200).build();
  play(world, 1);
  const std::uint64_t before = world.stateHash();
  World copy = world;
  World assigned = RandomCast(4, 7).build();
  assigned = world;
  const std::uint64_t after = play(copy, 2);
  CHECK(after != before);
  CHECK(world.stateHash() == before);
  CHECK(play(assigned, 2) == after);
  CHECK(play(world, 2) == after);
  CHECK(world.draw() == copy.draw());
}

TEST_CASE("copies share a map only until one edits it") {
  World world = World(1).withSolid(1);
  world.setCellFlags(5, 1);
  world.setTile(1, 0, 5);
  const MemberId id = seat(world, squareAt(0, 0).moving(1, 0)).id();
  std::vector<World> worlds(4, world);
  worlds[1].setTile(1, 0, 0);
  worlds[2].setCellFlags(5, 2);
  world.setTile(1, 0, 6);
  std::vector<Contacts> contacts;
  for (World& each : worlds) {
    each.step();
    contacts.push_back(each.member(id).contacts());
  }
  CHECK(contacts == std::vector<Contacts>{{8, 1}, {}, {0, 2}, {8, 1}});
  CHECK((world.tile(1, 0) == 6 && worlds[0].tile(1, 0) == 5 && !world.tile(0, 64)));
  CHECK(world.mapBounds() == Bounds{0, 0, 1024, 512});
}

TEST_CASE("a member stays with the World object that it was borrowed from") {
  std::vector<World> worlds(1);
  const Member member = seat(worlds[0], squareAt(0, 0).moving(1, 0));
  World moved = std::move(worlds[0]);
  moved.step();
  CHECK(refusal([&] { member.pos(); }, ErrorCode::InvalidState) == Containing{"moved from"});
  CHECK(refusal([&] { worlds[0].step(); }, ErrorCode::InvalidState) == Containing{"moved from"});
  worlds[0] = moved;
  CHECK(worlds[0].stateHash() == moved.stateHash());
  CHECK(member.pos() == Position{1, 0});
  worlds[0] = World();
  CHECK(refusal([&] { member.pos(); }, ErrorCode::StaleHandle) == Containing{"stale"});
}

TEST_CASE("a force that is passed as its base is refused") {
  struct Push : Force {
    void apply(Subject& subject) const override { subject.velocityMut().dx = 1; }
  };
  struct Shove : Push {};
  World world;
  const Shove shove;
  const Push& push = shove;
  CHECK(refusal([&] { world.addForce(push); }, ErrorCode::InvalidArgument) == Containing{"base"});
  CHECK(world.forceCount() == 0);
}

TEST_CASE("a warm world steps, draws, saves and reseats without allocating") {
  for (const std::size_t seats : {16, 128, 1000}) {
    World world = RandomCast(6, seats).build();
    world.addForce(Scripted([](Subject& subject) { subject.velocityMut().dx += 0.125; }));
    Snapshot snapshot;
    std::vector<DrawItem> items;
    const auto frame = [&] {
      world.memberMut(world.memberAt(1)).retire();
      seat(world, squareAt(0, 0));
      world.updateWinds();
      world.step();
      items.clear();
      world.draw(items);
      world.saveSnapshot(snapshot);
      world.restoreSnapshot(snapshot);
    };
    frame();
    const std::size_t before = test::allocationCount();
    for (int step = 0; step < 10; ++step) frame();
    const std::size_t after = test::allocationCount();
    CHECK(after == before);
  }
}

TEST_CASE("a step that runs out of memory changes nothing") {
  test::CountingMemory memory;
  {
    World world(WorldSettings{.seats = 1000}, memory);
    world.addForce(Gravity());
    for (int index = 0; index < 1000; ++index) seat(world, squareAt(index, 0));
    const std::uint64_t before = world.stateHash();
    memory.allocationsLeft = 0;
    CHECK_THROWS_AS(world.step(), std::bad_alloc);
    CHECK(world.stateHash() == before);
    memory.allocationsLeft = 1;
    world.step();
    CHECK(statesOf(world)[999].velocity.dy == 0.25);
  }
  CHECK(memory.bytesInUse == 0);
}

TEST_CASE("the caller's rounding mode changes nothing, and is kept") {
  const auto run = [] {
    std::vector<std::uint64_t> hashes;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      World world = RandomCast(seed, 10 + 10 * seed).build();
      const std::size_t wind = world.addForce(Wind(0.1).withGusts(-0.3, 0.7));
      world.forceMut<Wind>(wind).setBaseSpeed(1.3);
      world.addForce(Scripted([](Subject& subject) { subject.velocityMut().dx /= 1.1; }));
      hashes.push_back(play(world, seed));
    }
    return hashes;
  };
  const std::vector<std::uint64_t> expected = run();
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(mode);
    const std::vector<std::uint64_t> hashes = run();
    const int kept = std::fegetround();
    std::fesetround(FE_TONEAREST);
    CHECK(hashes == expected);
    CHECK(kept == mode);
  }
}

}  // namespace fieldstep::arcade
