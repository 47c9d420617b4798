#pragma once

// A member's move once its velocity is final, and its confines. A lane is a seat.

#include "arcade/src/seat_block.h"
#include "arcade/src/simd/pixel_lag.h"
#include "layouts/src/simd/ints.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Each lane's Role as one integer, with the traits in the lowest byte.
FIELDSTEP_INLINE Ints rolesOf(const arcade::SeatBlock& block, std::size_t lane) {
  Ints roles;
  __builtin_memcpy(&roles, block.role + lane, sizeof(roles));
  return roles;
}

FIELDSTEP_INLINE Mask hasTrait(const arcade::SeatBlock& block, std::size_t lane,
                               arcade::Role::Trait trait) {
  return toReal(rolesOf(block, lane) & std::int32_t{trait}) > Real(0.0);
}

/// Rounds down and saturates. NaN gives 0.
FIELDSTEP_INLINE Real pixelAt(Real position) {
  const Real limit(double{arcade::kPixelLimit});
  // NOLINTNEXTLINE(misc-redundant-expression): it is false for NaN.
  const Mask isNumber = position == position;
  return roundDown(onlyWhere(isNumber, atMost(atLeast(position, negated(limit)), limit)));
}

/// The state of one member per lane, along one axis.
struct Track {
  Real pos;
  Real velocity;
  Real pixel;
  Ints offset;
  Ints size;

  FIELDSTEP_INLINE Track(const arcade::SeatBlock& block, std::size_t lane, int axis)
      : pos(load(block.pos[axis] + lane)),
        velocity(load(block.velocity[axis] + lane)),
        pixel(toReal(loadInts(block.pixel[axis] + lane))),
        offset(loadInts(block.offset[axis] + lane)),
        size(loadInts(block.size[axis] + lane)) {}
};

/// The range that confines leave to the low edge of a member's rectangle.
struct Leeway {
  Real near;
  Real far;

  FIELDSTEP_INLINE Leeway(const arcade::SeatBlock& block, std::size_t lane, int axis, Ints size)
      : near(toReal(loadInts(block.confinesStart[axis] + lane))),
        far(atLeast(near + toReal(loadInts(block.confinesSize[axis] + lane) - size), near)) {}
};

struct Held {
  Mask atNear;
  Mask atFar;
};

FIELDSTEP_INLINE Held hold(Track& track, const Leeway& leeway, Mask confined) {
  const Real offset = toReal(track.offset);
  const Real edge = track.pos + offset;
  const Held held{both(confined, edge < leeway.near), both(confined, edge > leeway.far)};
  track.pos = choose(either(held.atNear, held.atFar),
                     choose(held.atNear, leeway.near, leeway.far) - offset, track.pos);
  track.velocity = zeroWhere(either(both(held.atNear, track.velocity < Real(0.0)),
                                    both(held.atFar, track.velocity > Real(0.0))),
                             track.velocity);
  return held;
}

/// The seats from `lane` on as they will be after the step, were they all to move.
struct Moved {
  Track x;
  Track y;
  Held across;
  Held down;

  FIELDSTEP_INLINE Moved(const arcade::SeatBlock& block, std::size_t lane)
      : x(block, lane, arcade::kX), y(block, lane, arcade::kY) {
    const MinorAxis minor(x.velocity, y.velocity);
    x.pos = x.pos + x.velocity;
    y.pos = y.pos + y.velocity;

    const Mask confined = hasTrait(block, lane, arcade::Role::Confined);
    across = hold(x, Leeway(block, lane, arcade::kX, x.size), confined);
    down = hold(y, Leeway(block, lane, arcade::kY, y.size), confined);

    const Real floorX = pixelAt(x.pos);
    const Real floorY = pixelAt(y.pos);
    const Mask slow = either(minor.isX, minor.isY);
    const Ints lagX = toInts(onlyWhere(slow, zeroWhere(isHeld(), floorX - x.pixel)));
    const Ints lagY = toInts(onlyWhere(slow, zeroWhere(isHeld(), floorY - y.pixel)));
    const Ints xIsMinor = toInts(onlyWhere(minor.isX, Real(-1.0)));
    x.pixel = floorX - toReal(lagX - pixelShift(xIsMinor, lagX, lagY));
    y.pixel = floorY - toReal(lagY - pixelShift(~xIsMinor, lagY, lagX));
  }

  FIELDSTEP_INLINE Mask isHeld() const {
    return either(either(across.atNear, across.atFar), either(down.atNear, down.atFar));
  }
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
