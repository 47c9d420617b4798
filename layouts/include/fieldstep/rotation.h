#pragma once

#include "fieldstep/vec3.h"

namespace fieldstep {

/// A rotation, as a quaternion. The default turns nothing.
struct Quat {
  double x = 0;
  double y = 0;
  double z = 0;
  double w = 1;

  friend constexpr bool operator==(const Quat&, const Quat&) = default;
};

/// Where a frame stands: its points are rotated, and then moved.
struct Pose {
  Vec3 position{};  ///< m
  Quat rotation{};

  friend constexpr bool operator==(const Pose&, const Pose&) = default;
};

/// A 3 x 3 matrix, by columns. The default is zero.
struct Mat3 {
  Vec3 x{};
  Vec3 y{};
  Vec3 z{};

  friend constexpr bool operator==(const Mat3&, const Mat3&) = default;
};

constexpr Mat3 diagonalMatrix(double x, double y, double z) {
  return {{x, 0, 0}, {0, y, 0}, {0, 0, z}};
}

// These are compiled in the library, and give the same bits on every platform.

/// Right-handed, by `angle` radians. The axis may have any length but zero.
Quat rotationAbout(Vec3 axis, double angle);
Quat rotationAboutZ(double angle);

/// `first`, and then `second`.
Quat operator*(Quat second, Quat first);

/// `rotation` must have length 1.
Vec3 rotate(Quat rotation, Vec3 vector);

}  // namespace fieldstep
