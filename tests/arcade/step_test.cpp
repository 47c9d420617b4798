#include <iomanip>
#include <sstream>

#include "tests/arcade/all_pairs.h"
#include "tests/arcade/support.h"

namespace fieldstep::arcade {
namespace {

constexpr const char* kNoDifference = "no difference";

bool sameState(const MemberState& one, const MemberState& other) {
  return identical({one.pos.x, one.pos.y}, {other.pos.x, other.pos.y}) &&
         identical(one.velocity, other.velocity) && one.drawPos == other.drawPos &&
         one.contacts == other.contacts && one.seated == other.seated;
}

std::string describe(const MemberState& state) {
  std::ostringstream text;
  text << std::setprecision(17) << "at " << state.pos.x << ", " << state.pos.y << " moving "
       << state.velocity.dx << ", " << state.velocity.dy << " pixel " << state.drawPos.x << ", "
       << state.drawPos.y << " sides " << +state.contacts.sides << " touched "
       << +state.contacts.touched;
  return text.str();
}

/// Runs a world on every ISA and with all pairs, and describes the first difference. With a `cast`,
/// the world is edited before every third step.
std::string differenceFromAllPairs(const World& start, int steps,
                                   const std::optional<RandomCast>& cast = {}) {
  std::vector<std::vector<MemberState>> expected;
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    World world = start;
    std::optional<RandomCast> editor = cast;
    std::optional<test::AllPairsWorld> plain;
    for (int step = 0; step < steps; ++step) {
      const bool edited = editor && step % 3 == 2;
      if (edited) editor->edit(world);
      if (std::ssize(expected) == step) {
        if (!plain || edited) plain.emplace(world);
        plain->step();
        plain->readStates(expected.emplace_back(world.settings().seats));
      }
      world.step();
      const std::vector<MemberState> states = statesOf(world);
      const auto [got, wanted] =
          std::mismatch(states.begin(), states.end(), expected[step].begin(), sameState);
      if (got == states.end()) continue;
      return std::string(isaName(isa)) + ", step " + std::to_string(step) + ", seat " +
             std::to_string(got - states.begin()) + ": " + describe(*got) + ", not " +
             describe(*wanted);
    }
  }
  return kNoDifference;
}

struct Trial {
  std::size_t fewestSeats;
  std::size_t mostSeats;
  std::uint64_t worlds;
  int steps;
};

/// The index is one run up to 128 seats, and a small world's scratch memory is on the stack.
constexpr Trial kTrials[] = {
    {1, 20, 300, 12}, {21, 128, 100, 9}, {120, 140, 60, 6}, {141, 600, 50, 6}, {1500, 3000, 4, 3}};

void compareRandomCasts(std::uint64_t firstSeed, std::uint64_t times) {
  std::uint64_t seed = firstSeed;
  for (const Trial& trial : kTrials) {
    for (std::uint64_t done = 0; done < trial.worlds * times; ++done, ++seed) {
      const std::size_t seats =
          trial.fewestSeats + seed % (trial.mostSeats - trial.fewestSeats + 1);
      RandomCast cast(seed, seats);
      const World world = cast.build();
      INFO("seed " << seed << ", " << seats << " seats");
      REQUIRE(differenceFromAllPairs(world, trial.steps, cast) == kNoDifference);
    }
  }
}

/// Cell n has the flags n, and flag 1 is solid.
World worldOfFlags(std::size_t seats) {
  World world = World::mapless(seats).withSolid(1);
  for (int cell = 0; cell < 8; ++cell) world.setCellFlags(cell, static_cast<Flags>(cell));
  return world;
}

}  // namespace

TEST_CASE("random casts step as all pairs do, on every ISA") { compareRandomCasts(0, 1); }

TEST_CASE("far more random casts step as all pairs do", "[.soak]") {
  compareRandomCasts(1000, 100);
}

TEST_CASE("thousands in one odd place step as all pairs do") {
  const Bounds room{0, 0, 400, 400};
  const std::pair<const char*, MemberBuilder> crowds[] = {
      {"at NaN", squareAt(kNan, kNan).wearing(1)},
      {"at infinity", squareAt(kInf, -kInf).wearing(1)},
      {"bound for NaN", squareAt(50, 50).wearing(2).moving(kNan, 1)},
      {"bound for infinity", squareAt(50, 50).wearing(2).moving(kInf, -kInf)},
      {"back from infinity", squareAt(kInf, 50).wearing(1).confinedTo(room)},
      {"indifferent to each other", squareAt(50, 50).wearing(2).heeding(4).moving(0.5, 0.25)},
      {"props", squareAt(50, 50).wearing(1).prop()}};
  for (const auto& [name, builder] : crowds) {
    constexpr int kSeats = 2000;
    World world = worldOfFlags(kSeats);
    for (int index = 0; index < kSeats; ++index) {
      const int place = index / 25;
      const auto witness = squareAt(5 * place, 45).wearing(4 + place % 2).moving(-1.5, 1);
      seat(world, index % 25 == 7 ? witness : builder);
    }
    INFO(name);
    CHECK(differenceFromAllPairs(world, 2) == kNoDifference);
  }
}

TEST_CASE("a member that comes back over the pixel limit is met in that step") {
  for (const int bystanders : {0, 200}) {
    World world = worldOfFlags(256);
    const Member returner = seat(world, squareAt(-kPixelLimit, 0).moving(0.5, 0).wearing(2));
    const Member greeter = seat(world, squareAt(4 - kPixelLimit, 0).wearing(4));
    for (int index = 0; index < bystanders; ++index) seat(world, squareAt(20 * index, 0));
    world.step();
    CHECK(returner.contacts() == Contacts{0, 4});
    CHECK(greeter.contacts() == Contacts{0, 2});
  }
}

TEST_CASE("wild positions and speeds keep to their rules") {
  struct Case {
    const char* rule;
    MemberBuilder member;
    MemberState after;
  };
  constexpr double kLimit = kPixelLimit;
  // There is a solid prop at the origin and at the limit, and a solid tile from (80, 80).
  const Case cases[] = {
      {"NaN gives pixel 0, and meets nothing", squareAt(kNan, 2), {{kNan, 2}, {}, {0, 2}}},
      {"at the limit it meets nothing", squareAt(kLimit, 0), {{kLimit, 0}, {}, {kPixelLimit, 0}}},
      {"a pixel saturates",
       squareAt(-1e300, kInf),
       {{-1e300, kInf}, {}, {-kPixelLimit, kPixelLimit}}},
      {"an endless probe feels all on its way",
       squareAt(40, 0).moving(-kInf, 0),
       {{-kInf, 0}, {-kInf, 0}, {-kPixelLimit, 0}, {0, 1}}},
      {"a NaN probe stays at its start, and the move snaps",
       squareAt(40.5, 0.75).moving(kNan, 0.5),
       {{kNan, 1.25}, {kNan, 0.5}, {0, 1}}},
      {"a blocked NaN reads left and above",
       squareAt(80, 80).moving(kNan, kNan),
       {{80, 80}, {}, {80, 80}, {6, 1}}},
      {"pushed past the limit, it does not probe",
       squareAt(kLimit - 1, 0).moving(-9, 0),
       {{kLimit - 4, 0}, {-9, 0}, {kPixelLimit - 4, 0}, {4, 1}}}};
  for (const Case& item : cases) {
    World world = World(4).withSolid(1);
    world.setCellFlags(1, 1);
    world.setTile(10, 10, 1);
    seat(world, item.member);
    seat(world, squareAt(0, 0).wearing(1).prop());
    seat(world, squareAt(kLimit - 3, 0).wearing(1).prop());
    INFO(item.rule);
    CHECK(differenceFromAllPairs(world, 2) == kNoDifference);
    world.step();
    CHECK(describe(statesOf(world)[0]) == describe(item.after));
  }
}

}  // namespace fieldstep::arcade
