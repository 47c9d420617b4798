// docs/arcade.md gives these rules in words.

#include "arcade/src/turns.h"

#include <algorithm>
#include <bit>

#include "arcade/src/ranges.h"
#include "arcade/src/rect.h"
#include "arcade/src/simd/pixel_lag.h"
#include "layouts/src/support/prefetch.h"

namespace fieldstep::arcade {
namespace {

constexpr int kPushPasses = 4;

/// A mask of all ones if `holds`, or else zero. Masking flags avoids a mispredicted branch.
unsigned onlyIf(bool holds) { return 0U - unsigned{holds}; }

/// Sets a member's bounds to its destination, so that later members collide with it there.
void showDestination(const Stage& stage, std::uint32_t seat) {
  Mover& mover = stage.plan.movers[seat];
  mover.bounds = stage.kernels.destination(stage.blocks[seat / kBlockSeats], laneOf(seat));
  mover.role.traits |= Role::HasMoved;
}

// Two sources of neighbours. `in(area)` lists at least the members there that a member can meet.

/// The neighbours that ReachIndex::build listed. Valid only for areas within the member's reach.
struct Introduced {
  std::span<std::uint32_t> in(Area /*area*/) const { return seats; }

  std::span<std::uint32_t> seats;
};

class Searched {
 public:
  Searched(const Stage& stage, std::uint32_t seat, Area reach) : stage_(stage), seat_(seat) {
    Mover& mover = stage.plan.movers[seat];
    if (mover.nearCount > Mover::kMostNear) return;
    known_ = reach;
    seats_ = {mover.near, mover.nearCount};
  }

  std::span<std::uint32_t> in(Area area) {
    if (known_.contains(area)) return seats_;
    known_ = area.grown(kMargin);
    seats_ = stage_.index.query(seat_, known_.rect());
    for (const std::uint32_t other : seats_) {
      const unsigned traits = stage_.plan.movers[other].role.traits;
      if (other < seat_ && (traits & (Role::Moves | Role::HasMoved)) == Role::Moves) {
        showDestination(stage_, other);
      }
    }
    return seats_;
  }

 private:
  /// Pixels. One query this much wider usually serves a member's whole turn.
  static constexpr std::int32_t kMargin = 4;

  const Stage& stage_;
  std::uint32_t seat_;
  Area known_ = kNowhere;  // `seats_` lists every neighbour in this area.
  std::span<std::uint32_t> seats_;
};

template <class Neighbours>
class Turn {
 public:
  Turn(const Stage& stage, std::uint32_t seat, const TileMap* map, Neighbours& neighbours)
      : seat_(seat),
        blocks_(stage.blocks.data()),
        movers_(stage.plan.movers),
        block_(blocks_[seat / kBlockSeats]),
        role_(movers_[seat].role),
        map_(map),
        neighbours_(neighbours) {}

  bool isOnThePlane() const { return isOnPlane(pos(kX)) && isOnPlane(pos(kY)); }

  bool isInAWall() const {
    bool isIn = false;
    for (const std::uint32_t other : neighbours_.in(box_)) isIn |= isWallOver(box_, other);
    return isIn;
  }

  void pushOut() {
    const Rect start = box_.rect();
    Rect box = start;
    for (int pass = 0; pass < kPushPasses; ++pass) {
      const Rect before = box;
      const std::span<std::uint32_t> near = neighbours_.in(before);
      const auto others = std::partition(
          near.begin(), near.end(), [&](std::uint32_t other) { return isWallOver(before, other); });
      std::sort(near.begin(), others);
      for (auto wall = near.begin(); wall != others; ++wall) {
        if (wall == near.begin() || *wall != wall[-1]) pushFrom(movers_[*wall], box);
      }
      if (box.left == before.left && box.top == before.top) break;
    }
    if (box.left == start.left && box.top == start.top) return;
    pos(kX) += static_cast<double>(box.left) - start.left;
    pos(kY) += static_cast<double>(box.top) - start.top;
    floor_ = {pixelOf(pos(kX)), pixelOf(pos(kY))};
    box_ = boxAt(floor_);
    setPair(block_.pixel, seat_, floor_.x, floor_.y);
  }

  /// Probes along x and then y. Returns the floor of the member's end position, ignoring confines.
  Pixel probeBothWays() {
    const auto velocity = pairAt<Velocity>(block_.velocity, seat_);
    const auto distance = [](double end, std::int32_t from) {
      return static_cast<std::uint32_t>(pixelOf(end, from)) - static_cast<std::uint32_t>(from);
    };
    std::uint32_t across = distance(pos(kX) + velocity.dx, floor_.x);
    std::uint32_t down = distance(pos(kY) + velocity.dy, floor_.y);

    const bool stopsAcross = probe(box_, box_.shifted(across, 0)) & (velocity.dx != 0);
    across &= ~onlyIf(stopsAcross);
    const bool stopsDown =
        probe(box_.shifted(across, 0), box_.shifted(across, down)) & (velocity.dy != 0);
    down &= ~onlyIf(stopsDown);
    stopIf(stopsAcross, kX, Contact::Left, Contact::Right);
    stopIf(stopsDown, kY, Contact::Above, Contact::Below);
    return {static_cast<std::int32_t>(floor_.x + across),
            static_cast<std::int32_t>(floor_.y + down)};
  }

  void reportContacts() const {
    Contacts& contacts = block_.contacts[laneOf(seat_)];
    contacts.sides = static_cast<std::uint8_t>(sides_);
    contacts.touched |= static_cast<Flags>(touched_ & role_.mask);  // Others may have set some.
  }

 private:
  double& pos(int axis) const { return block_.pos[axis][laneOf(seat_)]; }
  void addSide(Contact side) { sides_ |= static_cast<unsigned>(side); }

  Area boxAt(Pixel floor) const {
    const auto offset = pairAt<Pixel>(block_.offset, seat_);
    const auto size = pairAt<Size>(block_.size, seat_);
    const Pixel corner{floor.x + offset.x, floor.y + offset.y};
    return Rect{corner.x, corner.y, corner.x + size.width, corner.y + size.height};
  }

  bool isWallOver(Area area, std::uint32_t other) const {
    const Mover& neighbour = movers_[other];
    return (neighbour.role.worn & role_.solid & onlyIf(area.overlaps(neighbour.bounds))) != 0;
  }

  void pushFrom(const Mover& neighbour, Rect& box) {
    const Rect& wall = neighbour.bounds;
    if (!Area(box).overlaps(wall)) return;
    const std::int32_t width = std::min(box.right, wall.right) - std::max(box.left, wall.left);
    const std::int32_t height = std::min(box.bottom, wall.bottom) - std::max(box.top, wall.top);
    if (width < height) {
      const bool isLeft =
          std::int64_t{box.left} + box.right <= std::int64_t{wall.left} + wall.right;
      box = Area(box).shifted(isLeft ? -width : width, 0).rect();
      addSide(isLeft ? Contact::Right : Contact::Left);
    } else {
      const bool isAbove =
          std::int64_t{box.top} + box.bottom <= std::int64_t{wall.top} + wall.bottom;
      box = Area(box).shifted(0, isAbove ? -height : height).rect();
      addSide(isAbove ? Contact::Below : Contact::Above);
    }
    touched_ |= neighbour.role.worn;
  }

  void stopIf(bool stops, int axis, Contact behind, Contact ahead) {
    double& velocity = block_.velocity[axis][laneOf(seat_)];
    sides_ |= static_cast<unsigned>(velocity > 0 ? ahead : behind) & onlyIf(stops);
    velocity = detail::scalar::zeroWhere(stops, velocity);
  }

  /// Exchanges touched flags with everything between `from` and `target`, and returns whether
  /// `target` is blocked. A neighbour that the member already overlaps does not block it.
  bool probe(Area from, Area target) {
    const Area way = from.hullWith(target);
    unsigned inTheWay = 0;
    if (map_ != nullptr) {
      const Flags met = map_->flagsOver(way.rect(), role_.mask);
      touched_ |= met;
      if ((met & role_.solid) != 0) inTheWay = map_->flagsOver(target.rect(), role_.solid);
    }
    for (const std::uint32_t other : neighbours_.in(way)) {
      const Area bounds = movers_[other].bounds;
      const Role role = movers_[other].role;
      const unsigned met = onlyIf(way.overlaps(bounds));
      touched_ |= role.worn & met;
      inTheWay |= role.worn & onlyIf(target.overlaps(bounds)) & ~onlyIf(box_.overlaps(bounds));
      blocks_[other / kBlockSeats].contacts[laneOf(other)].touched |=
          static_cast<Flags>(role_.worn & role.mask & met);
    }
    return (inTheWay & role_.solid) != 0;
  }

  const std::uint32_t seat_;
  SeatBlock* const blocks_;
  const Mover* const movers_;
  SeatBlock& block_;
  const Role role_;
  const TileMap* const map_;
  Neighbours& neighbours_;
  Pixel floor_{pixelOf(pos(kX)), pixelOf(pos(kY))};
  Area box_ = boxAt(floor_);
  unsigned sides_ = 0;
  unsigned touched_ = 0;
};

/// For a member that roams, is pushed, or has too many neighbours to list.
[[gnu::noinline]] void takeTurnAnywhere(const Stage& stage, std::uint32_t seat) {
  // A member that starts beyond kPixelLimit is not indexed, so it is a stray wherever it lands.
  const Area reach =
      isNowhere(stage.plan.movers[seat].bounds) ? kNowhere : stage.plan.reaches[seat];
  Searched neighbours(stage, seat, reach);
  Turn turn(stage, seat, stage.map, neighbours);
  if (turn.isOnThePlane()) turn.pushOut();
  if (turn.isOnThePlane()) turn.probeBothWays();
  turn.reportContacts();
  showDestination(stage, seat);

  const Area bounds = stage.plan.movers[seat].bounds;
  if (reach.contains(bounds)) return;
  // The member has left its reach, so add it to the neighbours of later members where it landed.
  for (const std::uint32_t other : neighbours.in(bounds)) {
    if (other > seat && bounds.overlaps(stage.plan.reaches[other])) {
      introduce(stage.plan, other, seat);
    }
  }
  stage.index.addStray(seat);
}

/// A faster showDestination for a member that no confines stop. `floor` is from probeBothWays.
void showFreeDestination(const SeatBlock& block, std::uint32_t seat, Pixel floor, Mover& mover) {
  using namespace detail::scalar;
  const auto pixel = pairAt<Pixel>(block.pixel, seat);
  const auto velocity = pairAt<Velocity>(block.velocity, seat);
  const MinorAxis minor(velocity.dx, velocity.dy);
  const Pixel lag{floor.x - pixel.x, floor.y - pixel.y};
  mover.bounds = Area(mover.bounds)
                     .shifted(pixelShift(-int{minor.isX}, lag.x, lag.y),
                              pixelShift(-int{minor.isY}, lag.y, lag.x))
                     .rect();
  mover.role.traits |= Role::HasMoved;
}

void takeTurn(const Stage& stage, std::uint32_t seat) {
  Mover& mover = stage.plan.movers[seat];
  const unsigned traits = mover.role.traits;
  if ((traits & Role::Moves) == 0) return;
  if ((traits & Role::Roams) != 0 || mover.nearCount > Mover::kMostNear) {
    return takeTurnAnywhere(stage, seat);
  }
  Introduced neighbours{{mover.near, mover.nearCount}};
  Turn turn(stage, seat, (traits & Role::NearTiles) != 0 ? stage.map : nullptr, neighbours);
  if (turn.isInAWall()) return takeTurnAnywhere(stage, seat);
  const Pixel floor = turn.probeBothWays();
  turn.reportContacts();
  if ((traits & Role::NearConfines) != 0) return showDestination(stage, seat);
  showFreeDestination(stage.blocks[seat / kBlockSeats], seat, floor, mover);
}

/// Turns access memory too irregularly for the hardware prefetcher. So prefetch in two stages:
/// Movers far ahead, and then the neighbours that the nearer Movers list.
void prefetchAfter(const Stage& stage, std::size_t block) {
  if (block + 2 * kBlocksAhead >= stage.blocks.size()) return;
  const Mover* movers = stage.plan.movers + (block + kBlocksAhead) * kBlockSeats;
  detail::prefetchBytes(movers + kBlocksAhead * kBlockSeats, kBlockSeats * sizeof(Mover));
  detail::prefetchBytes(&stage.blocks[block + kBlocksAhead], sizeof(SeatBlock));
  for (const Mover& mover : std::span(movers, kBlockSeats)) {
    for (std::uint32_t i = 0; i < std::min(mover.nearCount, Mover::kMostNear); ++i) {
      const std::uint32_t other = mover.near[i];
      __builtin_prefetch(&stage.plan.movers[other]);
      __builtin_prefetch(&stage.blocks[other / kBlockSeats].contacts[laneOf(other)]);
    }
  }
}

}  // namespace

[[gnu::flatten]] void takeTurns(const Stage& stage) {
  const std::size_t seats = stage.blocks.size() * kBlockSeats;
  std::size_t unfetched = seats > kMostSeatsInCache ? 0 : stage.blocks.size();
  for (std::uint32_t word = 0; word < (seats + 63) / 64; ++word) {
    // A turn may make later seats busy, so the word is read again after each.
    for (std::uint64_t& busy = stage.plan.busy[word]; busy != 0;) {
      const std::uint32_t seat = 64 * word + std::countr_zero(busy);
      busy &= busy - 1;
      if (const std::size_t block = seat / kBlockSeats; block >= unfetched) {
        prefetchAfter(stage, block);
        unfetched = block + 1;
      }
      takeTurn(stage, seat);
    }
  }
}

}  // namespace fieldstep::arcade
