// Calls of an arcade world, with good arguments and bad. `s` is the subject, and `a` the arguments.

#include <array>

#include "tests/hardening/call_sequence.h"
#include "tests/hardening/model_list.h"

namespace fieldstep::test {
namespace {

constexpr std::size_t kSeatCount = 12;
constexpr int kMapSide = 8;

struct ArcadeModel {
  struct Member {
    arcade::MemberId handle{};
    arcade::Position pos{};
    arcade::Size size{};
    std::optional<int> sprite{};
    double mass = 1;
  };

  ModelList<Member> members;
  std::array<std::array<int, kMapSide>, kMapSide> tiles{};
  std::size_t forceCount = 0;
};

struct ArcadeSubject {
  explicit ArcadeSubject(std::uint64_t seed)
      : world({.seats = kSeatCount, .map = {kMapSide, kMapSide}, .mapless = seed % 5 == 4}) {}

  void reload() {
    const SavedState state = savedState(world);
    world = arcade::World();
    restoreState(world, state);
  }

  void checkModel() const {
    expect(world.memberCount() == model.members.live.size(), "members are counted");
    for (const auto& [id, pos, size, sprite, mass] : model.members.live) {
      const arcade::Member member = world.member(id);
      expect(world.memberAt(id.seat) == id, "a member keeps its seat");
      expect(Vec3{member.pos().x, member.pos().y, member.mass()} == Bits{{pos.x, pos.y, mass}} &&
                 member.size() == size && member.sprite() == sprite,
             "a member is kept");
    }
    for (const arcade::MemberId id : model.members.stale) {
      expect(!world.getMember(id), "a member is gone");
    }
    for (int i = 0; i < kMapSide * kMapSide; ++i) {
      const auto [row, column] = std::div(i, kMapSide);
      expect(world.tile(column, row) == model.tiles[row][column], "tiles are kept");
    }
    expect(world.forceCount() == model.forceCount, "forces are counted");
  }

  arcade::World world;
  ArcadeModel model;
  arcade::Snapshot snapshot;
  ArcadeModel modelOfSnapshot;
};

/// An arcade world takes any number at all.
double anyNumber(Arguments& a, double scale) {
  constexpr double kOdd[] = {kNan, kInf, -kInf, 1e300, 0};
  return a.oneIn(16) ? kOdd[a.below(std::size(kOdd))] : a.around(scale);
}

arcade::Position aPlace(Arguments& a) { return {32 + anyNumber(a, 32), 32 + anyNumber(a, 32)}; }

arcade::Size aSize(Arguments& a) {
  return {a.spoils() ? -1 : static_cast<int>(a.below(16)), a.spoils() ? arcade::kMaxExtent + 1 : 8};
}

int aCell(Arguments& a) { return a.between(0, arcade::kCellCount - 1); }

void enlistAMember(ArcadeSubject& s, Arguments& a) {
  ArcadeModel::Member member{{}, aPlace(a), aSize(a), aCell(a), anyNumber(a, 4)};
  const auto id =
      arcade::Member::builder(member.pos.x, member.pos.y, member.size.width, member.size.height)
          .wearing(*member.sprite)
          .weighing(member.mass)
          .moving(anyNumber(a, 4), anyNumber(a, 4))
          .prop(a.oneIn(4))
          .spanning(a.between(1, 16), 1)
          .enlist(s.world);
  expect(id.has_value() == (s.model.members.live.size() < kSeatCount), "a free seat is taken");
  if (!id) return;
  member.handle = *id;
  s.model.members.live.push_back(member);
}

const Call<ArcadeSubject> kArcadeCalls[] = {
    {"step",
     [](ArcadeSubject& s, Arguments&) {
       s.world.updateWinds();
       s.world.step();
       for (auto& member : s.model.members.live) member.pos = s.world.member(member.handle).pos();
     },
     5, CallKind::NeverRefused},
    {"assignment", [](ArcadeSubject& s, Arguments&) { s.world = arcade::World(s.world); }, 1,
     CallKind::NeverRefused},
    {"saveSnapshot",
     [](ArcadeSubject& s, Arguments&) {
       s.world.saveSnapshot(s.snapshot);
       s.modelOfSnapshot = s.model;
     },
     1, CallKind::NeverRefused},
    {"restoreSnapshot",
     [](ArcadeSubject& s, Arguments& a) {
       a.badIf(s.snapshot.empty());
       std::vector<std::byte> bytes = s.snapshot.toBytes();
       if (a.spoils()) bytes[a.below(bytes.size())] ^= std::byte{1};
       s.world.restoreSnapshot(arcade::Snapshot::fromBytes(bytes));
       s.model = s.modelOfSnapshot;
     }},

    {"setTile",
     [](ArcadeSubject& s, Arguments& a) {
       const int column = a.between(0, kMapSide - 1);
       const int row = a.between(0, kMapSide - 1);
       const int cell = aCell(a);
       s.world.setTile(column, row, cell);
       s.model.tiles[row][column] = cell;
     },
     2},
    {"setCellFlags",
     [](ArcadeSubject& s, Arguments& a) {
       s.world.setCellFlags(aCell(a), static_cast<arcade::Flags>(a.below(4)));
     },
     4},
    {"declareSolid",
     [](ArcadeSubject& s, Arguments& a) {
       s.world.declareSolid(static_cast<arcade::Flags>(a.below(4)));
     },
     1, CallKind::NeverRefused},
    {"addForce",
     [](ArcadeSubject& s, Arguments& a) {
       const auto direction = a.choice(arcade::Direction::Up, arcade::Direction::UpLeft);
       const arcade::Wind wind = arcade::Wind(anyNumber(a, 2)).withGusts(0, 2);
       const std::size_t index = a.oneIn(2)
                                     ? s.world.addForce(wind.withDirection(direction))
                                     : s.world.addForce(arcade::Gravity().withDirection(direction));
       expect(index == s.model.forceCount++, "a force goes last");
     }},
    {"removeForce",
     [](ArcadeSubject& s, Arguments& a) {
       const std::size_t index = a.below(s.model.forceCount + 1);
       a.badIf(index == s.model.forceCount);
       s.world.removeForce(index);
       --s.model.forceCount;
     },
     2},

    {"enlist", enlistAMember, 4},
    {"retire",
     [](ArcadeSubject& s, Arguments& a) {
       const arcade::MemberId id = s.model.members.pick(a).handle;
       s.world.memberMut(id).retire();
       s.model.members.remove(id);
     },
     3},
    {"setPos",
     [](ArcadeSubject& s, Arguments& a) {
       ArcadeModel::Member& member = s.model.members.pick(a);
       const arcade::Position pos = aPlace(a);
       s.world.memberMut(member.handle).setPos(pos.x, pos.y);
       member.pos = pos;
     }},
    {"setSize",
     [](ArcadeSubject& s, Arguments& a) {
       ArcadeModel::Member& member = s.model.members.pick(a);
       const arcade::Size size = aSize(a);
       s.world.memberMut(member.handle).setSize(size.width, size.height);
       member.size = size;
     }},
    {"setSprite",
     [](ArcadeSubject& s, Arguments& a) {
       ArcadeModel::Member& member = s.model.members.pick(a);
       const auto sprite = a.oneIn(4) ? std::nullopt : std::optional(aCell(a));
       s.world.memberMut(member.handle).setSprite(sprite);
       member.sprite = sprite;
     }},
    {"setSpan",
     [](ArcadeSubject& s, Arguments& a) {
       s.world.memberMut(s.model.members.pick(a).handle)
           .setSpan(a.between(1, 16), a.between(1, 16));
     }},
    {"setConfines",
     [](ArcadeSubject& s, Arguments& a) {
       s.world.memberMut(s.model.members.pick(a).handle).setConfines(s.world.mapBounds());
     }},
    {"setVelocities",
     [](ArcadeSubject& s, Arguments& a) {
       std::array<arcade::Velocity, kSeatCount> velocities;
       for (auto& velocity : velocities) velocity = {anyNumber(a, 4), anyNumber(a, 4)};
       s.world.setVelocities({velocities.data(), a.spoils() ? a.below(kSeatCount) : kSeatCount});
     }},
    {"readStates",
     [](ArcadeSubject& s, Arguments& a) {
       std::array<arcade::MemberState, kSeatCount> states;
       s.world.readStates({states.data(), a.spoils() ? a.below(kSeatCount) : kSeatCount});
       for (const auto& member : s.model.members.live) {
         expect(states[member.handle.seat].seated, "a member's seat is taken");
       }
     }},
    {"draw",
     [](ArcadeSubject& s, Arguments&) {
       const auto& members = s.model.members.live;
       const auto wearsACell = [](const auto& member) { return member.sprite.has_value(); };
       expect(
           std::ssize(s.world.draw()) == std::count_if(members.begin(), members.end(), wearsACell),
           "each sprite is drawn");
     },
     1, CallKind::NeverRefused},
};

}  // namespace

TEST_CASE(
    "random calls leave an arcade world as its model says, and a refused one changes nothing") {
  CallSequences<ArcadeSubject>(kArcadeCalls).run(0, 8, 1000);
}

TEST_CASE("so do many more random calls of an arcade world", "[.soak]") {
  CallSequences<ArcadeSubject>(kArcadeCalls).run(100, 400, 2000);
}

}  // namespace fieldstep::test
