#pragma once

#include <cmath>

#include "fieldstep/world_settings.h"
#include "geometry/src/bounds.h"

namespace fieldstep::detail {

/// Per-ISA code reads only its members. Use it in the standard floating-point mode.
struct PeriodicSpace {
  // As shares of a period. Within these, two balls can meet only by their nearest images.
  static constexpr double kWidestRadius = 1.0 / 6;
  static constexpr double kLongestMove = 1.0 / 14;

  static bool isIn(const PeriodicBox& box) { return box.min != box.max; }
  static PeriodicSpace of(const PeriodicBox& box) {
    PeriodicSpace space;
    for (int index = 0; index < 3 && isIn(box); ++index) {
      const auto axis = kAxes[index];
      if ((static_cast<int>(box.axes) >> index & 1) == 0) continue;
      space.min.*axis = box.min.*axis;
      space.max.*axis = box.max.*axis;
      space.periods.*axis = box.max.*axis - box.min.*axis;
      space.inversePeriods.*axis = 1 / space.periods.*axis;
      space.leastPeriod = std::min(space.leastPeriod, space.periods.*axis);
      space.wraps = true;
    }
    return space;
  }

  /// The shortest offset that is the same but for whole periods.
  Vec3 shortest(Vec3 offset) const {
    for (int index = 0; wraps && index < 3; ++index) {
      const auto axis = kAxes[index];
      offset.*axis -= periods.*axis * std::floor(offset.*axis * inversePeriods.*axis + 0.5);
    }
    return offset;
  }

  /// The most that a move takes of a period.
  double periodsIn(Vec3 move) const {
    return std::max({std::abs(move.x * inversePeriods.x), std::abs(move.y * inversePeriods.y),
                     std::abs(move.z * inversePeriods.z)});
  }

  /// The image of a point that is nearest to another.
  Vec3 nearestImage(Vec3 point, Vec3 other) const {
    return wraps ? other + shortest(point - other) : point;
  }
  /// The image in the box, but for rounding.
  Vec3 inBox(Vec3 point) const { return nearestImage(point, min * 0.5 + max * 0.5); }

  /// m: more than that rounding.
  double rounding() const {
    return (std::abs(min.x) + std::abs(min.y) + std::abs(min.z) + periods.x + periods.y +
            periods.z) *
           1e-14;
  }

  /// Calls `visit(centre)` for each image of a sphere that may reach into the box, as far as
  /// one period from it.
  template <class Visit>
  void forEachImage(Vec3 center, double reach, Visit visit, int index = 0) const {
    if (index == 0) center = inBox(center);
    if (index == 3 || !wraps) return visit(center);
    forEachImage(center, reach, visit, index + 1);
    const auto axis = kAxes[index];
    for (const double side : {-1.0, 1.0}) {
      Vec3 image = center;
      image.*axis += side * periods.*axis;
      if (periods.*axis != 0 && image.*axis + reach >= min.*axis &&
          image.*axis - reach <= max.*axis)
        forEachImage(image, reach, visit, index + 1);
    }
  }

  // These are 0 along the axes that do not wrap.
  Vec3 min;
  Vec3 max;
  Vec3 periods;
  Vec3 inversePeriods;

  double leastPeriod = kInfinity;
  bool wraps = false;
};

}  // namespace fieldstep::detail
