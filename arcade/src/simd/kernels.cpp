#include "arcade/src/kernels.h"

#include "arcade/src/simd/force_formulas.h"
#include "arcade/src/simd/motion.h"
#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

using arcade::kBlockSeats;
using arcade::kX;
using arcade::kY;
using arcade::Rect;
using arcade::Role;
using arcade::SeatBlock;

/// Pixels per update. A member this fast roams: a box around its path would be mostly empty.
constexpr double kRoamingSpeed = 48;

FIELDSTEP_INLINE Mask isWithin(const Track& x, const Track& y, double limit) {
  return both(magnitude(x.pos) < Real(limit), magnitude(y.pos) < Real(limit));
}

FIELDSTEP_INLINE std::uint64_t hasArea(const Track& x, const Track& y) {
  return bitsOf(toReal(x.size < y.size ? x.size : y.size) > Real(0.0));
}

/// A rectangle for each lane.
struct Rects {
  Ints left;
  Ints top;
  Ints right;
  Ints bottom;

  FIELDSTEP_INLINE Rect operator[](std::size_t lane) const {
    return {left[lane], top[lane], right[lane], bottom[lane]};
  }
};

/// The rectangle that each member covers as its pixel ranges from `low` to `high`.
FIELDSTEP_INLINE Rects cover(const Track& x, const Track& y, Real lowX, Real lowY, Real highX,
                             Real highY) {
  return {toInts(lowX) + x.offset, toInts(lowY) + y.offset, toInts(highX) + x.offset + x.size,
          toInts(highY) + y.offset + y.size};
}

FIELDSTEP_INLINE Rects boundsOf(const Track& x, const Track& y) {
  return cover(x, y, x.pixel, y.pixel, x.pixel, y.pixel);
}

void applyForce(const arcade::ForceTerm& force, SeatBlock* blocks, std::size_t count) {
  const arcade::ForceTerm term = force;  // A local copy cannot alias the stores below.
  for (SeatBlock* block = blocks; block != blocks + count; ++block) {
    for (std::size_t lane = 0; lane < kBlockSeats; lane += kLanes) {
      const Real dx = load(block->velocity[kX] + lane);
      const Real dy = load(block->velocity[kY] + lane);
      Real newDx = dx;
      Real newDy = dy;
      applyTerm(term, load(block->mass + lane), newDx, newDy);
      const Mask moves = hasTrait(*block, lane, Role::Moves);
      store(block->velocity[kX] + lane, choose(moves, newDx, dx));
      store(block->velocity[kY] + lane, choose(moves, newDy, dy));
    }
  }
}

/// Whether members are outside their confines along one axis, before and after a free move.
struct Outside {
  Mask before;
  Mask after;

  FIELDSTEP_INLINE Outside(const SeatBlock& block, std::size_t lane, int axis, const Track& track) {
    const Leeway leeway(block, lane, axis, track.size);
    const Real least = leeway.near - toReal(track.offset);
    const Real most = leeway.far - toReal(track.offset);
    const Real end = track.pos + track.velocity;
    before = either(track.pos < least, most < track.pos);
    after = either(end < least, most < end);
  }
};

/// The pixels that a member has or passes on its way, along one axis.
struct Stretch {
  Real low;
  Real high;

  FIELDSTEP_INLINE Stretch(const Track& track, Mask strolls, Mask thrown) {
    const Real end = track.pos + track.velocity;
    const auto orPixel = [&](Real position) {
      return choose(thrown, track.pixel, choose(strolls, roundDown(position), track.pixel));
    };
    low = atMost(orPixel(atMost(track.pos, end)), track.pixel);
    high = atLeast(orPixel(atLeast(track.pos, end)), track.pixel);
  }
};

FIELDSTEP_INLINE void planLanes(const SeatBlock& block, std::size_t lane, std::size_t seat,
                                const arcade::Plan& out) {
  const Track x(block, lane, kX);
  const Track y(block, lane, kY);
  const Mask moves = hasTrait(block, lane, Role::Moves);
  const Mask strolls = both(both(moves, isWithin(x, y, arcade::kPixelLimit - 2 * kRoamingSpeed)),
                            both(magnitude(x.velocity) < Real(kRoamingSpeed),
                                 magnitude(y.velocity) < Real(kRoamingSpeed)));
  const Mask confined = hasTrait(block, lane, Role::Confined);
  const Outside outsideX(block, lane, kX, x);
  const Outside outsideY(block, lane, kY, y);
  // Confines can only shorten the move of a member that starts inside them.
  const Mask thrown = both(confined, either(outsideX.before, outsideY.before));
  const Mask held = both(confined, either(outsideX.after, outsideY.after));
  const Ints roles = rolesOf(block, lane) | toInts(onlyWhere(held, Real(Role::NearConfines)));
  const Stretch across(x, strolls, thrown);
  const Stretch down(y, strolls, thrown);
  const Rects reaches = cover(x, y, across.low, down.low, across.high, down.high);
  const Rects bounds = boundsOf(x, y);
  for (std::size_t i = 0; i < kLanes; ++i) {
    arcade::Mover& mover = out.movers[seat + i];
    mover.bounds = bounds[i];
    mover.role = __builtin_bit_cast(Role, std::int32_t{roles[i]});
    mover.lastQuery = 0;
    mover.nearCount = 0;
    out.reaches[seat + i] = reaches[i];
  }

  const std::uint64_t filled = hasArea(x, y);
  const std::uint64_t present = filled & bitsOf(isWithin(x, y, arcade::kPixelLimit));
  const std::uint64_t roams = filled & bitsOf(moves) & (~bitsOf(strolls) | bitsOf(thrown));
  if (present == (1U << kLanes) - 1 && roams == 0) return;
  out.busy[seat / 64] |= roams << (seat % 64);
  for (std::size_t i = 0; i < kLanes; ++i) {
    if ((filled >> i & 1) == 0) out.reaches[seat + i] = arcade::kNowhere;
    if ((present >> i & 1) == 0) out.movers[seat + i].bounds = arcade::kNowhere;
    if ((roams >> i & 1) != 0) out.movers[seat + i].role.traits |= Role::Roams;
  }
}

FIELDSTEP_INLINE bool isWorthFetching(std::size_t block, std::size_t count) {
  return count * kBlockSeats > arcade::kMostSeatsInCache && block < count;
}

FIELDSTEP_INLINE void fetch(const void* start, std::size_t bytes) {
  prefetch(static_cast<const double*>(start), 0, bytes / sizeof(double));
}

void plan(SeatBlock* blocks, std::size_t count, const arcade::Plan& target) {
  const arcade::Plan out = target;
  for (std::size_t index = 0; index < count; ++index) {
    if (const std::size_t ahead = index + arcade::kBlocksAhead; isWorthFetching(ahead, count)) {
      fetch(blocks + ahead, sizeof(SeatBlock));
      fetch(out.movers + ahead * kBlockSeats, kBlockSeats * sizeof(arcade::Mover));
    }
    SeatBlock& block = blocks[index];
    __builtin_memset(static_cast<void*>(block.contacts), 0, sizeof(block.contacts));
    for (std::size_t lane = 0; lane < kBlockSeats; lane += kLanes) {
      planLanes(block, lane, index * kBlockSeats + lane, out);
    }
  }
}

std::size_t scan(const arcade::EdgeColumns& columns, arcade::Scan* scans, std::size_t count) {
  static_assert(kWideLanes <= arcade::kEdgePadding);
  const arcade::EdgeColumns edges = columns;
  std::size_t kept = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const auto [query, first, length] = scans[index];
    const Rect area{edges.left[query], edges.top[query], edges.right[query], edges.bottom[query]};
    std::uint64_t bits = 0;
    std::size_t i = 0;
    do {
      const WideInts overlaps = (loadInts<WideInts>(edges.left + first + i) < area.right) &
                                (loadInts<WideInts>(edges.right + first + i) > area.left) &
                                (loadInts<WideInts>(edges.top + first + i) < area.bottom) &
                                (loadInts<WideInts>(edges.bottom + first + i) > area.top);
      bits |= bitsOf(overlaps) << i;
      i += kWideLanes;
    } while (i < length);
    bits &= ((std::uint64_t{1} << (length % 64)) - 1) | -(length / 64);
    scans[kept] = {query, first, bits};
    kept += bits != 0 ? 1 : 0;
  }
  return kept;
}

Rect destination(const SeatBlock& block, std::size_t lane) {
  const std::size_t i = lane % kLanes;
  const Moved moved(block, lane - i);
  if ((bitsOf(isWithin(moved.x, moved.y, arcade::kPixelLimit)) >> i & 1) == 0) {
    return arcade::kNowhere;
  }
  return boundsOf(moved.x, moved.y)[i];
}

FIELDSTEP_INLINE void storeTrack(SeatBlock& block, std::size_t lane, int axis, Mask moves,
                                 const Track& track) {
  const Track old(block, lane, axis);
  store(block.pos[axis] + lane, choose(moves, track.pos, old.pos));
  store(block.velocity[axis] + lane, choose(moves, track.velocity, old.velocity));
  storeInts(block.pixel[axis] + lane, toInts(choose(moves, track.pixel, old.pixel)));
}

FIELDSTEP_INLINE Real sideWhere(Mask mask, arcade::Contact side) {
  return onlyWhere(mask, Real(static_cast<double>(side)));
}

void move(SeatBlock* blocks, std::size_t count) {
  using arcade::Contact;
  for (SeatBlock* block = blocks; block != blocks + count; ++block) {
    if (const std::size_t ahead = block - blocks + arcade::kBlocksAhead;
        isWorthFetching(ahead, count)) {
      fetch(blocks + ahead, sizeof(SeatBlock));
    }
    for (std::size_t lane = 0; lane < kBlockSeats; lane += kLanes) {
      const Moved moved(*block, lane);
      const Mask moves = hasTrait(*block, lane, Role::Moves);
      storeTrack(*block, lane, kX, moves, moved.x);
      storeTrack(*block, lane, kY, moves, moved.y);
      if (!anyLane(moved.isHeld())) continue;
      const Ints sides = toInts(onlyWhere(moves, sideWhere(moved.across.atNear, Contact::Left) +
                                                     sideWhere(moved.across.atFar, Contact::Right) +
                                                     sideWhere(moved.down.atNear, Contact::Above) +
                                                     sideWhere(moved.down.atFar, Contact::Below)));
      for (std::size_t i = 0; i < kLanes; ++i) {
        block->contacts[lane + i].sides |= static_cast<std::uint8_t>(sides[i]);
      }
    }
  }
}

}  // namespace

extern constinit const ArcadeKernels kArcadeKernels{applyForce, plan, scan, destination, move};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
