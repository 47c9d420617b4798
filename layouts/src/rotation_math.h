#pragma once

// Rotations of one body. Call these in the standard floating-point mode.

#include <cmath>

#include "fieldstep/rotation.h"

namespace fieldstep::detail {

constexpr Vec3 xyzOf(Quat q) { return {q.x, q.y, q.z}; }
constexpr Quat quatOf(Vec3 xyz, double w) { return {xyz.x, xyz.y, xyz.z, w}; }
constexpr Quat inverseOf(Quat q) { return {-q.x, -q.y, -q.z, q.w}; }

Quat composed(Quat second, Quat first);
Vec3 rotated(Quat rotation, Vec3 vector);

/// Converts `pose` from coordinates in `frame` to those of the frame's parent.
Pose composed(const Pose& frame, const Pose& pose);

/// These scale a value to length 1, however large or small it is. They throw ParameterError, with
/// that name, if it is zero or not finite.
Vec3 unitVector(const char* name, Vec3 vector);
Quat unitRotation(const char* name, Quat rotation);
Pose checkedPose(const Pose& pose);

/// For unit vectors. Within this tolerance, their cross product is mostly rounding error.
inline bool areParallel(Vec3 a, Vec3 b) { return dot(cross(a, b), cross(a, b)) < 1e-24; }

/// The part of `vector` that is at right angles to `unit`.
inline Vec3 across(Vec3 vector, Vec3 unit) { return vector - unit * dot(vector, unit); }
/// A unit vector at right angles to `unit`. It lies in the XY plane if that does.
inline Vec3 perpendicularTo(Vec3 unit) {
  const Vec3 side = std::abs(unit.z) < 0.7 ? Vec3{-unit.y, unit.x, 0} : Vec3{0, -unit.z, unit.y};
  return side / std::sqrt(dot(side, side));
}

constexpr Vec3 times(const Mat3& m, Vec3 v) { return (m.x * v.x + m.y * v.y) + m.z * v.z; }
constexpr Vec3 transposeTimes(const Mat3& m, Vec3 v) {
  return {dot(m.x, v), dot(m.y, v), dot(m.z, v)};
}

/// Where a rotation takes X, Y and Z.
constexpr Mat3 axesOf(Quat q) {
  const Vec3 d = xyzOf(q) * 2;
  return {{1 - (q.y * d.y + q.z * d.z), q.x * d.y + q.w * d.z, q.x * d.z - q.w * d.y},
          {q.x * d.y - q.w * d.z, 1 - (q.x * d.x + q.z * d.z), q.y * d.z + q.w * d.x},
          {q.x * d.z + q.w * d.y, q.y * d.z - q.w * d.x, 1 - (q.x * d.x + q.y * d.y)}};
}

/// The rotation that takes X, Y and Z to these columns, which are orthonormal and right-handed.
Quat rotationOfAxes(const Mat3& axes);

/// The steady spin, by the shortest arc, that turns `from` into `to`.
Vec3 spinBetween(Quat from, Quat to, double inverseSeconds);

/// By the shortest arc. The result has length 1.
Quat slerp(Quat from, Quat to, double fraction);

/// `rotation` after `seconds` at a steady spin, with the same arithmetic as a substep.
Quat spun(Quat rotation, Vec3 spin, double seconds);

}  // namespace fieldstep::detail
