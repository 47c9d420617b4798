#include "layouts/src/rotation_math.h"

#include <algorithm>
#include <cmath>

#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/length.h"
#include "layouts/src/simd/real4.h"
#include "layouts/src/support/text.h"
#include "layouts/src/trigonometry.h"

namespace fieldstep {
namespace detail {
namespace {

using scalar::Real4;
using scalar::spread;

Quat toQuat(const Real4& q) { return {q.xyz.x, q.xyz.y, q.xyz.z, q.w}; }

double largestPart(Quat q) {
  return std::max({std::fabs(q.x), std::fabs(q.y), std::fabs(q.z), std::fabs(q.w)});
}

/// `q` is finite and not zero.
Quat normalized(Quat q) {
  if (std::fabs(dot(spread(q), spread(q)) - 1) <= scalar::kUnitTolerance) return q;
  const double largest = largestPart(q);  // Dividing by it keeps the squares in range.
  const Real4 scaled{spread(xyzOf(q)) / largest, q.w / largest};
  const double size = std::sqrt(dot(scaled, scaled));
  return toQuat({scaled.xyz / size, scaled.w / size});
}

}  // namespace

Quat composed(Quat second, Quat first) { return toQuat(spread(second) * spread(first)); }

Vec3 rotated(Quat rotation, Vec3 vector) {
  const auto [x, y, z] = scalar::rotate(spread(rotation), spread(vector));
  return {x, y, z};
}

Pose composed(const Pose& frame, const Pose& pose) {
  return {frame.position + rotated(frame.rotation, pose.position),
          composed(frame.rotation, pose.rotation)};
}

Vec3 unitVector(const char* name, Vec3 vector) {
  if (!isFinite(vector) || vector == Vec3{}) refuse(name, "finite and not zero", vector);
  return xyzOf(normalized(quatOf(vector, 0)));
}

Quat unitRotation(const char* name, Quat rotation) {
  if (!isFinite(rotation) || largestPart(rotation) == 0) {
    refuse(name, "finite and not zero", rotation);
  }
  return normalized(rotation);
}

Pose checkedPose(const Pose& pose) {
  requireFinite("position", pose.position);
  return {pose.position, unitRotation("rotation", pose.rotation)};
}

Quat rotationOfAxes(const Mat3& axes) {
  // Each candidate is the quaternion times one of its components. The largest is the most accurate.
  const auto& [x, y, z] = axes;
  const Quat byX{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
  const Quat byY{x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
  const Quat byZ{z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
  const Quat byW{y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
  const double best = std::max({byX.x, byY.y, byZ.z, byW.w});
  return normalized(best == byW.w ? byW : best == byZ.z ? byZ : best == byY.y ? byY : byX);
}

Vec3 spinBetween(Quat from, Quat to, double inverseSeconds) {
  const Quat change = composed(to, inverseOf(from));
  const Vec3 axis = change.w < 0 ? -xyzOf(change) : xyzOf(change);
  const double sine = lengthOf(axis);
  if (sine == 0) return {};
  return axis * ((2 * angleOf(sine, std::fabs(change.w)) / sine) * inverseSeconds);
}

Quat slerp(Quat from, Quat to, double fraction) {
  constexpr double kNearlyEqual = 0.9995;
  const double signedCosine = dot(spread(from), spread(to));
  const double cosine = std::fabs(signedCosine);
  double ofFrom = 1 - fraction;
  double ofTo = fraction;
  if (cosine <= kNearlyEqual) {
    const double angle = angleOf(std::sqrt(1 - cosine * cosine), cosine);
    ofFrom = sineCosine(ofFrom * angle).sine;
    ofTo = sineCosine(ofTo * angle).sine;
  }
  if (signedCosine < 0) ofTo = -ofTo;
  return normalized(quatOf(xyzOf(from) * ofFrom + xyzOf(to) * ofTo, from.w * ofFrom + to.w * ofTo));
}

Quat spun(Quat rotation, Vec3 spin, double seconds) {
  return toQuat(renormalized(rotationOver(spread(spin), seconds) * spread(rotation)));
}

}  // namespace detail

using namespace detail;

Quat rotationAbout(Vec3 axis, double angle) {
  requireFinite("angle", angle);
  return inStandardFloatMode([&] {
    const auto [sine, cosine] = sineCosine(angle / 2);
    return quatOf(unitVector("axis", axis) * sine + Vec3{}, cosine);  // The sum turns -0 into 0.
  });
}

Quat rotationAboutZ(double angle) { return rotationAbout({0, 0, 1}, angle); }

Quat operator*(Quat second, Quat first) {
  return inStandardFloatMode([&] { return composed(second, first); });
}

Vec3 rotate(Quat rotation, Vec3 vector) {
  return inStandardFloatMode([&] { return rotated(rotation, vector); });
}

}  // namespace fieldstep
