// docs/arcade.md gives these rules in words.

#include "arcade/src/turns.h"

#include <bit>

#include "arcade/src/ranges.h"
#include "arcade/src/rect.h"

namespace fieldstep::arcade {
namespace {

constexpr int kPushPasses = 4;
/// Pixels. One query this much wider usually serves a member's whole turn.
constexpr std::int32_t kQueryMargin = 4;

/// All ones if it holds. Flags are joined through this, for a branch would be mispredicted.
unsigned onlyIf(bool holds) { return 0U - unsigned{holds}; }

class Turn {
 public:
  Turn(const Stage& stage, std::uint32_t seat)
      : stage_(stage),
        seat_(seat),
        block_(stage.blocks[seat / kBlockSeats]),
        mover_(stage.plan.movers[seat]),
        role_(mover_.role),
        known_(mover_.nearCount <= Mover::kMostNear ? stage.plan.reaches[seat] : kNowhere),
        neighbours_(mover_.near, std::min(mover_.nearCount, Mover::kMostNear)) {}

  void take() {
    if (!isOnThePlane()) return arrive();
    const bool pushed = pushOut();
    if (isOnThePlane()) probeBothWays();
    Contacts& contacts = block_.contacts[laneOf(seat_)];
    contacts.sides = static_cast<std::uint8_t>(sides_);
    contacts.touched |= static_cast<Flags>(touched_ & role_.mask);  // News may be there already.

    const bool mayStray = pushed || (role_.traits & Role::Roams) != 0;
    if (mayStray || mover_.nearCount != 0) showDestination(seat_);
    if (mayStray && !contains(stage_.plan.reaches[seat_], mover_.bounds)) announceStraying();
  }

 private:
  double& pos(int axis) const { return block_.pos[axis][laneOf(seat_)]; }
  bool isOnThePlane() const { return isOnPlane(pos(kX)) && isOnPlane(pos(kY)); }
  void addSide(Contact side) { sides_ |= static_cast<unsigned>(side); }

  Rect boxAt(std::int32_t x, std::int32_t y) const {
    const auto offset = pairAt<Pixel>(block_.offset, seat_);
    const auto size = pairAt<Size>(block_.size, seat_);
    return shifted({0, 0, size.width, size.height}, x + offset.x, y + offset.y);
  }

  /// Lets later members see where one has gone.
  void showDestination(std::uint32_t seat) const {
    Mover& mover = stage_.plan.movers[seat];
    mover.bounds = stage_.kernels.destination(stage_.blocks[seat / kBlockSeats], laneOf(seat));
    mover.role.traits |= Role::HasMoved;
  }

  /// At least all that overlap `area` and that it can meet.
  std::span<std::uint32_t> neighboursIn(const Rect& area) {
    if (!contains(known_, area)) [[unlikely]]
      lookAround(area);
    return neighbours_;
  }

  [[gnu::noinline]] void lookAround(const Rect& area) {
    known_ = {area.left - kQueryMargin, area.top - kQueryMargin, area.right + kQueryMargin,
              area.bottom + kQueryMargin};
    neighbours_ = stage_.index.query(seat_, known_);
    for (const std::uint32_t other : neighbours_) {
      const unsigned traits = stage_.plan.movers[other].role.traits;
      if (other < seat_ && (traits & (Role::Moves | Role::HasMoved)) == Role::Moves) {
        showDestination(other);
      }
    }
  }

  bool isWallOver(const Rect& area, std::uint32_t other) const {
    const Mover& neighbour = stage_.plan.movers[other];
    return (neighbour.role.worn & role_.solid & onlyIf(overlap(neighbour.bounds, area))) != 0;
  }

  /// Returns whether that moved it.
  bool pushOut() {
    const Rect start = boxAt(pixelOf(pos(kX)), pixelOf(pos(kY)));
    const std::span<const std::uint32_t> near = neighboursIn(start);
    return std::any_of(near.begin(), near.end(),
                       [&](std::uint32_t other) { return isWallOver(start, other); }) &&
           pushOutFrom(start);
  }

  [[gnu::noinline]] bool pushOutFrom(const Rect& start) {
    Rect box = start;
    for (int pass = 0; pass < kPushPasses; ++pass) {
      const Rect before = box;
      const std::span<std::uint32_t> near = neighboursIn(before);
      const auto others = std::partition(
          near.begin(), near.end(), [&](std::uint32_t other) { return isWallOver(before, other); });
      std::sort(near.begin(), others);
      for (auto wall = near.begin(); wall != others; ++wall) {
        if (wall == near.begin() || *wall != wall[-1]) pushFrom(stage_.plan.movers[*wall], box);
      }
      if (box.left == before.left && box.top == before.top) break;
    }
    if (box.left == start.left && box.top == start.top) return false;
    pos(kX) += static_cast<double>(box.left) - start.left;
    pos(kY) += static_cast<double>(box.top) - start.top;
    setPair(block_.pixel, seat_, pixelOf(pos(kX)), pixelOf(pos(kY)));
    return true;
  }

  void pushFrom(const Mover& neighbour, Rect& box) {
    const Rect& wall = neighbour.bounds;
    if (!overlap(box, wall)) return;
    const std::int32_t width = std::min(box.right, wall.right) - std::max(box.left, wall.left);
    const std::int32_t height = std::min(box.bottom, wall.bottom) - std::max(box.top, wall.top);
    if (width < height) {
      const bool isLeft =
          std::int64_t{box.left} + box.right <= std::int64_t{wall.left} + wall.right;
      box = shifted(box, isLeft ? -width : width, 0);
      addSide(isLeft ? Contact::Right : Contact::Left);
    } else {
      const bool isAbove =
          std::int64_t{box.top} + box.bottom <= std::int64_t{wall.top} + wall.bottom;
      box = shifted(box, 0, isAbove ? -height : height);
      addSide(isAbove ? Contact::Below : Contact::Above);
    }
    touched_ |= neighbour.role.worn;
  }

  void probeBothWays() {
    const Pixel from{pixelOf(pos(kX)), pixelOf(pos(kY))};
    const auto velocity = pairAt<Velocity>(block_.velocity, seat_);
    const Pixel to{pixelOf(pos(kX) + velocity.dx, from.x), pixelOf(pos(kY) + velocity.dy, from.y)};
    const Rect start = boxAt(from.x, from.y);

    const bool stopsAcross = probe(start, start, boxAt(to.x, from.y)) & (velocity.dx != 0);
    const std::int32_t x = stopsAcross ? from.x : to.x;
    const bool stopsDown = probe(start, boxAt(x, from.y), boxAt(x, to.y)) & (velocity.dy != 0);
    stopIf(stopsAcross, kX, Contact::Left, Contact::Right);
    stopIf(stopsDown, kY, Contact::Above, Contact::Below);
  }

  void stopIf(bool stops, int axis, Contact behind, Contact ahead) {
    double& velocity = block_.velocity[axis][laneOf(seat_)];
    sides_ |= static_cast<unsigned>(velocity > 0 ? ahead : behind) & onlyIf(stops);
    velocity = std::bit_cast<double>(std::bit_cast<std::uint64_t>(velocity) & (stops - 1ULL));
  }

  /// Exchanges flags with all on the way, and returns whether `target` is blocked. A neighbour that
  /// already overlaps `start` blocks nothing.
  bool probe(const Rect& start, const Rect& from, const Rect& target) {
    const Rect way = hull(from, target);
    unsigned inTheWay = 0;
    if (stage_.map != nullptr) {
      const Flags met = stage_.map->flagsOver(way, role_.mask);
      touched_ |= met;
      if ((met & role_.solid) != 0) inTheWay = stage_.map->flagsOver(target, role_.solid);
    }
    for (const std::uint32_t other : neighboursIn(way)) {
      const Mover& neighbour = stage_.plan.movers[other];
      const unsigned met = onlyIf(overlap(neighbour.bounds, way));
      touched_ |= neighbour.role.worn & met;
      inTheWay |= neighbour.role.worn & onlyIf(overlap(neighbour.bounds, target)) &
                  ~onlyIf(overlap(neighbour.bounds, start));
      stage_.blocks[other / kBlockSeats].contacts[laneOf(other)].touched |=
          static_cast<Flags>(role_.worn & neighbour.role.mask & met);
    }
    return (inTheWay & role_.solid) != 0;
  }

  /// One that starts off the plane is not in the index, so it strays wherever it lands.
  void arrive() {
    known_ = kNowhere;
    showDestination(seat_);
    if (!isNowhere(mover_.bounds)) announceStraying();
  }

  /// The later members where it has landed were not told to expect it.
  void announceStraying() {
    for (const std::uint32_t other : neighboursIn(mover_.bounds)) {
      if (other > seat_ && overlap(stage_.plan.reaches[other], mover_.bounds)) {
        introduce(stage_.plan, other, seat_);
      }
    }
    stage_.index.addStray(seat_);
  }

  const Stage& stage_;
  const std::uint32_t seat_;
  SeatBlock& block_;
  Mover& mover_;
  const Role role_;
  Rect known_;  // `neighbours_` has everyone in here.
  std::span<std::uint32_t> neighbours_;
  unsigned sides_ = 0;
  unsigned touched_ = 0;
};

}  // namespace

[[gnu::flatten]] void takeTurns(const Stage& stage) {
  const std::size_t words = (stage.blocks.size() * kBlockSeats + 63) / 64;
  for (std::uint32_t word = 0; word < words; ++word) {
    // A turn may make later seats busy, so the word is read again after each.
    for (std::uint64_t& busy = stage.plan.busy[word]; busy != 0;) {
      const std::uint32_t seat = 64 * word + std::countr_zero(busy);
      busy &= busy - 1;
      if ((stage.plan.movers[seat].role.traits & Role::Moves) != 0) Turn(stage, seat).take();
    }
  }
}

}  // namespace fieldstep::arcade
