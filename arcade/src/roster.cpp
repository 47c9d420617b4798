#include "arcade/src/roster.h"

#include <bit>

#include "arcade/src/ranges.h"

namespace fieldstep::arcade {

void checkSize(Size size) {
  requireInRange("width", size.width, 0, kMaxExtent);
  requireInRange("height", size.height, 0, kMaxExtent);
}

void checkOffset(Pixel offset) {
  requireInRange("offset.x", offset.x, -kMaxExtent, kMaxExtent);
  requireInRange("offset.y", offset.y, -kMaxExtent, kMaxExtent);
}

void checkSpan(Size span) {
  requireInRange("span.columns", span.width, 1, kSheetColumns);
  requireInRange("span.rows", span.height, 1, kCellCount / kSheetColumns);
}

void checkConfines(const Bounds& confines) {
  requireInRange("confines.width", confines.width, 0, INT32_MAX);
  requireInRange("confines.height", confines.height, 0, INT32_MAX);
}

void Roster::reserve(std::size_t seats) {
  blocks_.reserve((seats + kBlockSeats - 1) / kBlockSeats);
  profiles_.reserve(seats);
  taken_.reserve((seats + 63) / 64);
}

void Roster::setExtent(std::size_t seats) {
  blocks_.resize((seats + kBlockSeats - 1) / kBlockSeats);
  profiles_.resize(seats);
  taken_.resize((seats + 63) / 64);
}

std::size_t Roster::lowestFreeSeat() {
  while (fullWords_ < taken_.size() && ~taken_[fullWords_] == 0) ++fullWords_;
  return 64 * fullWords_ + (fullWords_ < taken_.size() ? std::countr_one(taken_[fullWords_]) : 0);
}

void Roster::occupy(std::size_t seat, const MemberRecord& member) {
  if (seat >= extent()) setExtent(seat + 1);
  write(seat, member);
  taken_[seat / 64] |= std::uint64_t{1} << (seat % 64);
  ++memberCount_;
}

void Roster::vacate(std::size_t seat) {
  write(seat, {});
  taken_[seat / 64] &= ~(std::uint64_t{1} << (seat % 64));
  --memberCount_;
  fullWords_ = std::min(fullWords_, seat / 64);
  std::size_t seats = extent();
  while (seats != 0 && !isTaken(seats - 1)) --seats;
  setExtent(seats);
}

void Roster::write(std::size_t seat, const MemberRecord& member) {
  SeatBlock& block = blockOf(seat);
  setPair(block.pos, seat, member.pos.x, member.pos.y);
  setPair(block.velocity, seat, member.velocity.dx, member.velocity.dy);
  setPair(block.pixel, seat, member.pixel.x, member.pixel.y);
  setPair(block.offset, seat, member.offset.x, member.offset.y);
  setPair(block.size, seat, member.size.width, member.size.height);
  setPair(block.confinesStart, seat, member.confines.x, member.confines.y);
  setPair(block.confinesSize, seat, member.confines.width, member.confines.height);
  block.mass[laneOf(seat)] = member.mass;
  block.contacts[laneOf(seat)] = member.contacts;
  block.role[laneOf(seat)] = {};
  profiles_[seat] = member.profile;
}

MemberRecord Roster::record(std::size_t seat) const {
  const SeatBlock& block = blockOf(seat);
  const auto start = pairAt<Pixel>(block.confinesStart, seat);
  const auto room = pairAt<Size>(block.confinesSize, seat);
  return {.pos = pairAt<Position>(block.pos, seat),
          .velocity = pairAt<Velocity>(block.velocity, seat),
          .mass = block.mass[laneOf(seat)],
          .pixel = pairAt<Pixel>(block.pixel, seat),
          .offset = pairAt<Pixel>(block.offset, seat),
          .size = pairAt<Size>(block.size, seat),
          .confines = {start.x, start.y, room.width, room.height},
          .contacts = block.contacts[laneOf(seat)],
          .profile = profiles_[seat]};
}

}  // namespace fieldstep::arcade
