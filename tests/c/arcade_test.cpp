#include "fieldstep/arcade.h"

#include <cmath>
#include <numeric>
#include <random>

#include "tests/c/twins.h"

using namespace fieldstep;
using namespace fieldstep::test;

namespace {

constexpr std::size_t kArcadeWorlds = 40;
constexpr std::size_t kArcadeSeats = 4;
constexpr std::uint64_t kArcadeSeed = 7;

/// tests/python/test_arcade.py describes the same room.
arcade::World roomInCpp(std::uint64_t seed) {
  using arcade::Direction;
  using arcade::Member;
  arcade::World world({.seats = kArcadeSeats, .map = {3, 2}, .tile = {16, 24}});
  for (int column = 0; column < 3; ++column) world.setTile(column, 1, 1);
  world.setTile(2, 0, 2);
  world.setCellFlags(1, 1);
  world.setCellFlags(2, 6);
  world.declareSolid(1);
  world.addForce(arcade::Gravity().withStrength(0.5).withTerminalVelocity(3).withDirection(
      Direction::DownRight));
  world.addForce(arcade::Atmosphere().withDensity(0.125));
  world.addForce(arcade::Wind(1)
                     .withExposure(0.25)
                     .withDirection(Direction::Right)
                     .withGusts(-1, 2)
                     .withSeed(seed + (std::uint64_t{2} << 32)));
  for (const arcade::MemberBuilder& member :
       {Member::builder(1.5, 2, 4, 6),
        Member::builder(9, 3, 5, 3).moving(1, -2).offset(1, -1).weighing(2).heeding(4),
        Member::builder(20, 4, 3, 3).stoppedBy(2).confinedTo({2, 1, 40, 30}),
        Member::builder(14, 16, 6, 8).wearing(2).prop()}) {
    REQUIRE(member.enlist(world));
  }
  return world;
}

struct RoomInC {
  RoomInC() {
    forces.fill(prepared(fieldstep_arcade_force_init));
    forces[0].strength = 0.5;
    forces[0].terminal_velocity = 3;
    forces[0].direction = FIELDSTEP_ARCADE_DOWN_RIGHT;
    forces[1].kind = FIELDSTEP_ARCADE_ATMOSPHERE;
    forces[1].density = 0.125;
    forces[2].kind = FIELDSTEP_ARCADE_WIND;
    forces[2].speed = 1;
    forces[2].exposure = 0.25;
    forces[2].blows_from = FIELDSTEP_ARCADE_RIGHT;
    forces[2].has_gusts = 1;
    put(forces[2].gusts, {-1, 2});

    members.fill(prepared(fieldstep_arcade_member_init));
    put(members[0].position, {1.5, 2});
    put(members[0].size, {4, 6});
    put(members[1].position, {9, 3});
    put(members[1].size, {5, 3});
    put(members[1].velocity, {1, -2});
    put(members[1].offset, {1, -1});
    members[1].mass = 2;
    members[1].heeds = 4;
    put(members[2].position, {20, 4});
    put(members[2].size, {3, 3});
    put(members[2].confines, {2, 1, 40, 30});
    members[2].has_solid = members[2].has_confines = 1;
    members[2].solid = 2;
    put(members[3].position, {14, 16});
    put(members[3].size, {6, 8});
    members[3].has_cell = members[3].prop = 1;
    members[3].cell = 2;

    def.solid = 1;
    put(def.tile_size, {16, 24});
    put(def.map_size, {3, 2});
    def.tiles = tiles.data();
    def.cell_flags = cellFlags.data();
    def.cell_flag_count = cellFlags.size();
    def.forces = forces.data();
    def.force_count = forces.size();
    def.members = members.data();
    def.member_count = members.size();
    def.seed = kArcadeSeed;
  }

  template <class T, std::size_t Count>
  static void put(T (&to)[Count], const std::type_identity_t<std::array<T, Count>>& from) {
    std::copy(from.begin(), from.end(), to);
  }

  std::array<std::uint8_t, 6> tiles{0, 0, 2, 1, 1, 1};
  std::array<std::uint8_t, 3> cellFlags{0, 1, 6};
  std::array<fieldstep_arcade_force, 3> forces{};
  std::array<fieldstep_arcade_member, kArcadeSeats> members{};
  fieldstep_arcade_def def = prepared(fieldstep_arcade_def_init);
};

/// A C batch of rooms, and lone C++ worlds that should equal them.
struct ArcadeTwins {
  explicit ArcadeTwins(std::uint32_t threads = 1) {
    const RoomInC room;
    ok(fieldstep_arcade_batch_create(&room.def, kArcadeWorlds, &c));
    auto def = prepared(fieldstep_executor_def_init);
    def.thread_count = threads;
    const auto executor = resultOf<fieldstep_executor>(fieldstep_executor_create, &def);
    ok(fieldstep_arcade_batch_set_executor(c, executor));
    ok(fieldstep_executor_destroy(executor));
    state = resultOf<fieldstep_arcade_state>(fieldstep_arcade_batch_state, c);
    for (std::size_t i = 0; i < kArcadeWorlds; ++i) cpp.push_back(roomInCpp(kArcadeSeed + i));
  }
  ~ArcadeTwins() { fieldstep_arcade_batch_destroy(c); }
  ArcadeTwins(const ArcadeTwins&) = delete;
  ArcadeTwins& operator=(const ArcadeTwins&) = delete;

  void advance(const std::vector<double>& velocities, std::uint64_t steps) {
    ok(fieldstep_arcade_batch_advance(c, velocities.data(), velocities.size() / 2, steps));
    for (std::size_t i = 0; i < velocities.size() / 2; ++i) {
      member(i / kArcadeSeats, i % kArcadeSeats)
          .setVelocity({velocities[2 * i], velocities[2 * i + 1]});
    }
    for (arcade::World& world : cpp) {
      for (std::uint64_t step = 0; step < steps; ++step) {
        world.updateWinds();
        world.step();
      }
    }
  }

  arcade::MemberMut member(std::size_t world, std::size_t seat) {
    return cpp[world].memberMut(cpp[world].memberAt(seat));
  }

  bool agree() {
    const auto hashes = listOf<std::uint64_t>(fieldstep_arcade_batch_state_hashes, c);
    bool same = hashes.size() == kArcadeWorlds && state.world_count == kArcadeWorlds &&
                state.seat_count == kArcadeSeats;
    for (std::size_t i = 0; same && i < kArcadeWorlds * kArcadeSeats; ++i) {
      const arcade::Member twin = member(i / kArcadeSeats, i % kArcadeSeats);
      const std::size_t x = 2 * i;
      same = hashes[i / kArcadeSeats] == cpp[i / kArcadeSeats].stateHash() &&
             twin.pos() == arcade::Position{state.positions[x], state.positions[x + 1]} &&
             twin.velocity() == arcade::Velocity{state.velocities[x], state.velocities[x + 1]} &&
             twin.drawPos() == arcade::Pixel{state.pixels[x], state.pixels[x + 1]} &&
             twin.contacts() == arcade::Contacts{state.sides[i], state.touched[i]};
    }
    return same;
  }

  fieldstep_arcade_batch c{};
  fieldstep_arcade_state state{};
  std::vector<arcade::World> cpp;
};

}  // namespace

TEST_CASE("an arcade batch follows lone C++ worlds through steering, placing and resets") {
  for (const std::uint32_t threads : {1, 3}) {
    ArcadeTwins twins(threads);
    REQUIRE(twins.agree());
    std::mt19937 random(threads);
    const auto vectors = [&](std::size_t worlds, double low, double high) {
      std::vector<double> numbers(worlds * kArcadeSeats * 2);
      for (double& number : numbers) number = std::uniform_real_distribution(low, high)(random);
      return numbers;
    };
    std::vector<std::uint32_t> chosen(kArcadeWorlds);
    std::iota(chosen.begin(), chosen.end(), 0);
    // From no world to all, so that both a few in turn and many in parallel are edited.
    for (std::size_t count = 0; count <= kArcadeWorlds; ++count) {
      INFO(threads << " threads, " << count << " chosen");
      twins.advance(vectors(count % 3 == 0 ? 0 : kArcadeWorlds, -3, 3), count % 4 * 10);
      REQUIRE(twins.agree());

      std::shuffle(chosen.begin(), chosen.end(), random);
      const std::vector<double> places = vectors(count, 0, 20);
      ok(fieldstep_arcade_batch_place(twins.c, chosen.data(), count, places.data()));
      for (std::size_t i = 0; i < count * kArcadeSeats; ++i) {
        twins.member(chosen[i / kArcadeSeats], i % kArcadeSeats)
            .setPos(places[2 * i], places[2 * i + 1]);
      }
      REQUIRE(twins.agree());

      std::shuffle(chosen.begin(), chosen.end(), random);
      std::vector<std::uint64_t> seeds(count);
      std::generate(seeds.begin(), seeds.end(), std::ref(random));
      const bool reseeds = count % 2 == 0;
      ok(fieldstep_arcade_batch_reset(twins.c, chosen.data(), count,
                                      reseeds ? seeds.data() : nullptr));
      for (std::size_t i = 0; i < count; ++i) {
        twins.cpp[chosen[i]] = roomInCpp(reseeds ? seeds[i] : kArcadeSeed + chosen[i]);
      }
      REQUIRE(twins.agree());
    }
  }
}

TEST_CASE("C++ takes the arcade room to the hash that the Python tests expect") {
  ArcadeTwins twins;
  twins.advance({}, 300);
  CHECK(twins.cpp[1].stateHash() == 0xE2C63E7BD9F487A9);
}

TEST_CASE("the arcade structs have the defaults of C++") {
  std::array<fieldstep_arcade_force, 3> forces{};
  forces.fill(prepared(fieldstep_arcade_force_init));
  forces[0].kind = FIELDSTEP_ARCADE_WIND;
  forces[1].kind = FIELDSTEP_ARCADE_ATMOSPHERE;
  const auto member = prepared(fieldstep_arcade_member_init);
  auto def = prepared(fieldstep_arcade_def_init);
  def.forces = forces.data();
  def.force_count = forces.size();
  def.members = &member;
  def.member_count = 1;
  const auto batch = resultOf<fieldstep_arcade_batch>(fieldstep_arcade_batch_create, &def, 1);
  arcade::World world = arcade::World({.seats = 1, .map = {0, 0}})
                            .withForces(arcade::Wind(0), arcade::Atmosphere(), arcade::Gravity());
  REQUIRE(arcade::Member::builder(0, 0, 0, 0).enlist(world));
  CHECK(listOf<std::uint64_t>(fieldstep_arcade_batch_state_hashes, batch)[0] == world.stateHash());
  ok(fieldstep_arcade_batch_destroy(batch));
}

TEST_CASE("a bad arcade description is refused with its cause") {
  const std::pair<const char*, void (*)(RoomInC&)> faults[]{
      {"member_count must be", [](RoomInC& it) { it.def.member_count = 0; }},
      {"members is a null", [](RoomInC& it) { it.def.members = nullptr; }},
      {"forces is a null", [](RoomInC& it) { it.def.forces = nullptr; }},
      {"tiles is a null", [](RoomInC& it) { it.def.tiles = nullptr; }},
      {"cell_flags is a null", [](RoomInC& it) { it.def.cell_flags = nullptr; }},
      {"cell_flag_count must be", [](RoomInC& it) { it.def.cell_flag_count = 257; }},
      {"map.height must be", [](RoomInC& it) { it.def.map_size[1] = -1; }},
      {"item 1 differs", [](RoomInC& it) { it.members[1].struct_size -= 8; }},
      {"forces[1]: kind", [](RoomInC& it) { it.forces[1].kind = 3; }},
      {"forces[0]: direction", [](RoomInC& it) { it.forces[0].direction = 8; }},
      {"forces[2]: blows_from", [](RoomInC& it) { it.forces[2].blows_from = -1; }},
      {"members[3]: cell", [](RoomInC& it) { it.members[3].cell = 256; }}};
  for (const auto& [cause, spoil] : faults) {
    RoomInC room;
    spoil(room);
    fieldstep_arcade_batch batch{};
    CHECK(refused(fieldstep_arcade_batch_create(&room.def, 2, &batch)) == Containing{cause});
    CHECK(batch.id == 0);
  }
}

TEST_CASE("a refused call leaves every world of an arcade batch as it was") {
  ArcadeTwins twins;
  twins.advance({}, 5);
  constexpr std::size_t kMembers = kArcadeWorlds * kArcadeSeats;
  std::vector<double> numbers(2 * kMembers, 1);
  numbers.back() = INFINITY;
  const std::uint32_t worlds[]{3, 5, 3, 40};
  const double* lastTwo = &numbers[numbers.size() - 4 * kArcadeSeats];
  const std::pair<std::string, const char*> refusals[]{
      {refused(fieldstep_arcade_batch_advance(twins.c, numbers.data(), 4, 1)), "160 members"},
      {refused(fieldstep_arcade_batch_advance(twins.c, numbers.data(), kMembers, 1)),
       "inf in row 39, seat 3"},
      {refused(fieldstep_arcade_batch_place(twins.c, worlds, 2, lastTwo)), "row 1, seat 3"},
      {refused(fieldstep_arcade_batch_place(twins.c, worlds, 3, numbers.data())), "3 twice"},
      {refused(fieldstep_arcade_batch_reset(twins.c, worlds + 1, 3, nullptr)), "39, but is 40"},
      {refused(fieldstep_arcade_batch_reset(twins.c, worlds, SIZE_MAX, nullptr)), "count of"}};
  for (const auto& [message, cause] : refusals) CHECK(message == Containing{cause});
  CHECK(twins.agree());
}
