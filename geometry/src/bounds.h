#pragma once

#include <algorithm>
#include <limits>

#include "fieldstep/rotation.h"

namespace fieldstep::detail {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

inline constexpr double Vec3::*kAxes[] = {&Vec3::x, &Vec3::y, &Vec3::z};

/// A box along the axes, which may have no end. The default is empty.
struct Bounds {
  Vec3 min{kInfinity, kInfinity, kInfinity};
  Vec3 max{-kInfinity, -kInfinity, -kInfinity};

  void include(const Bounds& other) {
    min = {std::min(min.x, other.min.x), std::min(min.y, other.min.y),
           std::min(min.z, other.min.z)};
    max = {std::max(max.x, other.max.x), std::max(max.y, other.max.y),
           std::max(max.z, other.max.z)};
  }
  void include(Vec3 point) { include({point, point}); }

  friend bool operator==(const Bounds&, const Bounds&) = default;
};

inline Bounds boxOf(Vec3 halfExtents) { return {-halfExtents, halfExtents}; }

inline Vec3 middleOf(const Bounds& bounds) { return bounds.min * 0.5 + bounds.max * 0.5; }

inline Bounds widened(const Bounds& bounds, double reach) {
  return {bounds.min - Vec3{reach, reach, reach}, bounds.max + Vec3{reach, reach, reach}};
}

inline bool overlap(const Bounds& a, const Bounds& b) {
  return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
         a.min.z <= b.max.z && b.min.z <= a.max.z;
}

/// Whether the box is wholly in front of the plane through `point`. False if the normal is zero.
inline bool liesInFront(const Bounds& bounds, Vec3 point, Vec3 normal) {
  Vec3 nearest;
  for (const auto axis : kAxes) nearest.*axis = (normal.*axis > 0 ? bounds.min : bounds.max).*axis;
  return dot(nearest - point, normal) > 0;
}

inline double squaredDistance(const Bounds& bounds, Vec3 point) {
  const auto gap = [&](auto axis) {
    return std::max(std::max(bounds.min.*axis - point.*axis, point.*axis - bounds.max.*axis), 0.0);
  };
  const Vec3 gaps{gap(&Vec3::x), gap(&Vec3::y), gap(&Vec3::z)};
  return dot(gaps, gaps);
}

/// How far rounding may take a point out of bounds that were found from lengths of that size. The
/// 1e-150 covers distances so small that their squares underflow.
inline double roundingMargin(double size) { return size * 1e-12 + 1e-150; }

/// World bounds of the box `local` at `pose`, widened by `reach` and a margin for rounding.
Bounds placed(const Bounds& local, const Pose& pose, double reach);

}  // namespace fieldstep::detail
