#pragma once

#include <optional>

#include "arcade/src/seat_block.h"
#include "layouts/src/column.h"

namespace fieldstep::arcade {

/// The properties of a member that a step does not read.
struct Profile {
  std::uint64_t generation = 0;  ///< 0 for an empty seat.
  std::optional<std::uint8_t> cell;
  std::optional<Flags> solid;
  Flags heeds = 0;
  std::uint8_t spanColumns = 0;
  std::uint8_t spanRows = 0;
  bool prop = false;
  bool confined = false;
  bool flipX = false;
  bool flipY = false;
  bool hidden = false;
};

/// A copy of all of a member's state, gathered from its SeatBlock and Profile.
struct MemberRecord {
  Position pos;
  Velocity velocity;
  double mass = 0;
  Pixel pixel;
  Pixel offset;
  Size size;
  Bounds confines;  ///< All zero unless `profile.confined`.
  Contacts contacts;
  Profile profile;
};

void checkSize(Size size);
void checkOffset(Pixel offset);
void checkSpan(Size span);
void checkConfines(const Bounds& confines);

/// The members of a world, by seat. The arrays end at the highest seat that is taken.
class Roster {
 public:
  explicit Roster(std::pmr::memory_resource& memory)
      : blocks_(memory), profiles_(memory), taken_(memory) {}

  /// Afterwards, nothing that stays within this many seats allocates, assignment included.
  void reserve(std::size_t seats);

  std::size_t memberCount() const { return memberCount_; }
  /// One past the highest seat that is taken.
  std::size_t extent() const { return profiles_.size(); }
  bool isTaken(std::size_t seat) const {
    return seat < extent() && profiles_[seat].generation != 0;
  }
  bool holds(MemberId id) const {
    return isTaken(id.seat) && profiles_[id.seat].generation == id.generation;
  }

  std::size_t lowestFreeSeat();
  /// Seats a member. The caller must then set its Role.
  void occupy(std::size_t seat, const MemberRecord& member);
  void vacate(std::size_t seat);
  MemberRecord record(std::size_t seat) const;

  std::span<SeatBlock> blocks() { return blocks_; }
  std::span<const SeatBlock> blocks() const { return blocks_; }
  SeatBlock& blockOf(std::size_t seat) { return blocks_[seat / kBlockSeats]; }
  const SeatBlock& blockOf(std::size_t seat) const { return blocks_[seat / kBlockSeats]; }
  Profile& profile(std::size_t seat) { return profiles_[seat]; }
  const Profile& profile(std::size_t seat) const { return profiles_[seat]; }

 private:
  void setExtent(std::size_t seats);
  void write(std::size_t seat, const MemberRecord& member);

  detail::Column<SeatBlock> blocks_;
  detail::Column<Profile> profiles_;
  detail::Column<std::uint64_t> taken_;  // A bit for each seat.
  std::size_t fullWords_ = 0;            // At least this many words of `taken_` have no free seat.
  std::size_t memberCount_ = 0;
};

constexpr std::size_t laneOf(std::size_t seat) { return seat % kBlockSeats; }

/// The two axes of one of a block's attributes, for one seat.
template <class Pair, class T>
Pair pairAt(const T (&attribute)[2][kBlockSeats], std::size_t seat) {
  return {attribute[kX][laneOf(seat)], attribute[kY][laneOf(seat)]};
}

template <class T>
void setPair(T (&attribute)[2][kBlockSeats], std::size_t seat, T x, T y) {
  attribute[kX][laneOf(seat)] = x;
  attribute[kY][laneOf(seat)] = y;
}

}  // namespace fieldstep::arcade
