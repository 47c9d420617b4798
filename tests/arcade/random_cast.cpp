#include "tests/arcade/random_cast.h"

#include <bit>

// No call here takes two random arguments, for their order would be the compiler's choice.

namespace fieldstep::test {
namespace {

constexpr int kCellsInUse = 12;

}  // namespace

RandomCast::RandomCast(std::uint64_t seed, std::size_t seats) : random_(seed), seats_(seats) {
  usualSize_ = oneOf({2, 8, 8, 16, 30, 60});
  int side = 1;
  while (static_cast<std::size_t>(side) * side < seats) ++side;
  spread_ = 1 + side * usualSize_ * oneOf({1, 2, 4, 4, 8, 16, 64}) / 4;
  constexpr int kLimit = arcade::kPixelLimit;
  origin_ = oneOf({0, 0, 0, -20, -spread_ / 2, -1000003, kLimit - spread_, -kLimit});
  flagBits_ = oneOf({1, 2, 3, 8});
  giantOdds_ = oneOf({0, 0, 100, 8});
  fastOdds_ = oneOf({0, 50, 10, 2});
  wildOdds_ = oneOf({0, 0, 0, 100, 8});
  propOdds_ = oneOf({0, 10, 2});
  offsetOdds_ = oneOf({0, 10, 1});
  confinedOdds_ = oneOf({0, 20, 4, 1});
  bareOdds_ = oneOf({0, 10, 2});
  deafOdds_ = oneOf({0, 4, 1});
}

int RandomCast::between(int least, int most) {
  return least + static_cast<int>(random_.below(static_cast<std::uint64_t>(most - least) + 1));
}

double RandomCast::wildNumber() {
  // NaN, infinity, the largest, 2^32, 2^31, 2^30 and the one below it, just under 1, the least, 0.
  const auto magnitude = oneOf<std::uint64_t>(
      {0x7FF8000000000000, 0x7FF0000000000000, 0x7FEFFFFFFFFFFFFF, 0x41F0000000000000,
       0x41E0000000000000, 0x41D0000000000000, 0x41CFFFFFFFFFFFFF, 0x3FEFFFFFFFFFFFFF, 1, 0});
  return std::bit_cast<double>(magnitude | random_.below(2) << 63);
}

double RandomCast::coordinate() {
  if (happens(2 * wildOdds_)) return wildNumber();
  const int pixel = origin_ + between(0, spread_);
  return pixel + (happens(3) ? 0 : between(0, 1023) * 0x1p-10);
}

double RandomCast::speed() {
  if (happens(2 * wildOdds_)) return wildNumber();
  if (happens(2 * fastOdds_)) return random_.around(oneOf({32.0, 64.0, 64.0, 512.0, 0x1p20}));
  if (happens(3)) return between(-4, 4) * 0.5;
  return happens(6) ? 0 : random_.around(oneOf({0.5, 1.0, 4.0}));
}

double RandomCast::mass() {
  return happens(wildOdds_) ? wildNumber() : happens(2) ? 1 : between(-2, 64) * 0.0625;
}

std::int32_t RandomCast::extent() {
  if (happens(2 * giantOdds_)) return between(1, 1 << (happens(4) ? between(0, 28) : 9));
  if (happens(8 * wildOdds_)) return arcade::kMaxExtent;
  return happens(40) ? 0 : happens(2) ? usualSize_ : between(1, usualSize_);
}

std::int32_t RandomCast::shift() {
  if (happens(2 * wildOdds_)) return oneOf({-arcade::kMaxExtent, arcade::kMaxExtent});
  return happens(10) ? between(-spread_, spread_) : between(-4, 4);
}

arcade::Flags RandomCast::flags() {
  const int some = happens(2) ? 1 << between(0, flagBits_ - 1) : between(0, (1 << flagBits_) - 1);
  return static_cast<arcade::Flags>(some);
}

arcade::Bounds RandomCast::confines() {
  if (happens(wildOdds_)) {
    return {oneOf({INT32_MIN, origin_, INT32_MAX}), oneOf({INT32_MIN, origin_, INT32_MAX}),
            oneOf({0, INT32_MAX}), oneOf({0, INT32_MAX})};
  }
  if (happens(2)) return {origin_, origin_, spread_, spread_};
  return {origin_ + between(-8, spread_), origin_ + between(-8, spread_), between(0, spread_),
          between(0, 4 * usualSize_)};
}

void RandomCast::enlist(arcade::World& world) {
  const arcade::Position pos{coordinate(), coordinate()};
  const arcade::Velocity velocity{speed(), speed()};
  const arcade::Size size{extent(), extent()};
  auto builder = arcade::Member::builder(pos.x, pos.y, size.width, size.height);
  builder.moving(velocity.dx, velocity.dy).weighing(mass());
  builder.prop(happens(propOdds_));
  if (happens(offsetOdds_)) {
    const arcade::Pixel offset{shift(), shift()};
    builder.offset(offset.x, offset.y);
  }
  if (!happens(bareOdds_)) builder.wearing(between(0, kCellsInUse - 1));
  if (happens(deafOdds_)) builder.heeding(happens(2) ? arcade::Flags{0} : flags());
  if (happens(3)) builder.stoppedBy(flags());
  if (happens(confinedOdds_)) builder.confinedTo(confines());
  static_cast<void>(builder.enlist(world));
}

void RandomCast::addForce(arcade::World& world) {
  const auto direction = static_cast<arcade::Direction>(between(0, 7));
  const double rate = happens(4 * wildOdds_) ? wildNumber() : random_.positive(0.5);
  const double limit = speed();
  switch (between(0, 3)) {
    case 0: world.addForce(arcade::Gravity()); break;
    case 1:
      world.addForce(arcade::Gravity().withStrength(rate).withTerminalVelocity(limit).withDirection(
          direction));
      break;
    case 2: world.addForce(arcade::Atmosphere().withDensity(rate)); break;
    default: {
      const auto wind = arcade::Wind(limit).withExposure(rate).withDirection(direction);
      world.addForce(happens(2) ? wind : wind.withGusts(-1, 3).withSeed(random_.below(1000)));
    }
  }
}

void RandomCast::paintTile(arcade::World& world) {
  const arcade::Size map = world.settings().map;
  if (map.width == 0 || map.height == 0) return;
  const arcade::Pixel tile{between(0, map.width - 1), between(0, map.height - 1)};
  world.setTile(tile.x, tile.y, between(0, kCellsInUse - 1));
}

arcade::World RandomCast::build() {
  const auto tileSide = [&] { return oneOf({8, 8, 16, 1, 3, 7, 25, 1000, 65536}); };
  arcade::World world(arcade::WorldSettings{.seats = seats_,
                                            .map = {between(0, 40), between(0, 30)},
                                            .tile = {tileSide(), tileSide()},
                                            .mapless = happens(4)});
  for (int cell = happens(10) ? 0 : 1; cell < kCellsInUse; ++cell)
    world.setCellFlags(cell, flags());
  world.declareSolid(flags());
  for (int tiles = oneOf({0, 10, 100, 400}); tiles > 0; --tiles) paintTile(world);
  for (int forces = between(0, 3); forces > 0; --forces) addForce(world);
  for (std::size_t seat = happens(2) ? 0 : seats_ / 16; seat < seats_; ++seat) enlist(world);
  return world;
}

void RandomCast::editMember(arcade::MemberMut member) {
  switch (between(0, 10)) {
    case 0: {
      const arcade::Position pos{coordinate(), coordinate()};
      return member.setPos(pos.x, pos.y);
    }
    case 1: {
      const arcade::Size size{extent(), extent()};
      return member.setSize(size.width, size.height);
    }
    case 2: {
      const arcade::Pixel offset{shift(), shift()};
      return member.setOffset(offset.x, offset.y);
    }
    case 3: return member.setMass(mass());
    case 4:
      return member.setSprite(happens(3) ? std::nullopt : std::optional(between(0, kCellsInUse)));
    case 5: return member.setSolid(happens(3) ? std::nullopt : std::optional(flags()));
    case 6: return member.setHeeds(flags());
    case 7: return member.setConfines(happens(3) ? std::nullopt : std::optional(confines()));
    case 8: return member.retire();
    default: return member.setVelocity({speed(), speed()});
  }
}

void RandomCast::edit(arcade::World& world) {
  for (std::size_t edits = 2 + seats_ / 4; edits > 0; --edits) {
    const auto member = world.getMemberMut(world.memberAt(random_.below(seats_)));
    if (member) editMember(*member);
    if (happens(12)) enlist(world);
  }
  world.updateWinds();
  if (happens(3)) paintTile(world);
  if (happens(6)) world.declareSolid(flags());
  if (happens(6)) {
    const int cell = between(0, kCellsInUse - 1);
    world.setCellFlags(cell, flags());
  }
  if (happens(10)) addForce(world);
  if (happens(10) && world.forceCount() != 0) world.removeForce(random_.below(world.forceCount()));
}

}  // namespace fieldstep::test
