#pragma once

#include "kernel/src/collision/ball_grid.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {

/// As a share of its radius: how far around itself a ball looks for contacts.
inline constexpr double kSkin = 0.05;

/// A sphere that moves in a straight line.
struct Path {
  Vec3 start;
  Vec3 move;
  double radius = 0;

  BallGrid::Sphere bounds() const { return {start + move * 0.5, radius + lengthOf(move) * 0.5}; }
};

/// From b's centre to a's, when they are nearest.
inline Vec3 nearestOffset(const Path& a, const Path& b) {
  const Vec3 offset = a.start - b.start;
  const Vec3 move = a.move - b.move;
  const double closing = -dot(offset, move);
  return closing > 0 ? offset + move * std::min(closing / dot(move, move), 1.0) : offset;
}

inline bool pathsMeet(const Path& a, const Path& b) {
  const double radii = a.radius + b.radius;
  const Vec3 offset = a.start - b.start;
  if (dot(offset, offset) <= radii * radii) return true;
  const Vec3 nearest = nearestOffset(a, b);
  return dot(nearest, nearest) <= radii * radii;
}

/// The image of `b` that starts nearest to `a`.
inline Path imageNear(Path b, const Path& a, const PeriodicSpace& space) {
  b.start = space.nearestImage(b.start, a.start);
  return b;
}

inline bool pathsMeet(const Path& a, const Path& b, const PeriodicSpace& space) {
  return pathsMeet(a, imageNear(b, a, space));
}

}  // namespace fieldstep::detail
