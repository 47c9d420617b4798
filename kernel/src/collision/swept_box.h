#pragma once

#include <cmath>

#include "geometry/src/bounds.h"

namespace fieldstep::detail {

/// At least the vector's length.
inline double sumOfMagnitudes(Vec3 v) { return std::fabs(v.x) + std::fabs(v.y) + std::fabs(v.z); }

/// A box that moves in a straight line, to pick from a tree what a cast may hit. Rounding only ever
/// makes it reach more. Use it in the standard floating-point mode.
class SweptBox {
 public:
  SweptBox(Vec3 center, Vec3 halfExtents, Vec3 motion)
      : pace_{1 / motion.x, 1 / motion.y, 1 / motion.z} {
    const double margin = (sumOfMagnitudes(center) + sumOfMagnitudes(halfExtents)) * 1e-12;
    const Vec3 reach = halfExtents + Vec3{margin, margin, margin};
    start_ = {center - reach, center + reach};
  }
  /// Around a sphere.
  SweptBox(Vec3 center, double radius, Vec3 motion)
      : SweptBox(center, {radius, radius, radius}, motion) {}

  /// Whether it meets `bounds` within `limit` times its motion.
  bool reaches(const Bounds& bounds, double limit) const {
    double enters = 0;
    double leaves = limit;
    for (const auto axis : kAxes) {
      const double low = (bounds.min.*axis - start_.max.*axis) * pace_.*axis;
      const double high = (bounds.max.*axis - start_.min.*axis) * pace_.*axis;
      // Sliding along a side gives NaN, which these pass over.
      enters = std::max(enters, pace_.*axis > 0 ? low : high);
      leaves = std::min(leaves, pace_.*axis > 0 ? high : low);
    }
    return enters <= leaves;
  }

 private:
  Bounds start_;
  Vec3 pace_;  // The inverse of the motion: infinite along an axis on which it stands still.
};

}  // namespace fieldstep::detail
