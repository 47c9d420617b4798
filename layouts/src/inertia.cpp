#include "layouts/src/inertia.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "layouts/src/checks.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/support/text.h"

namespace fieldstep::detail {
namespace {

// Both are fractions of the largest entry.
constexpr double kInputTolerance = 1e-6;
constexpr double kRoundingNoise = 1e-14;

/// Jacobi's method: turns pairs of axes until the matrix is diagonal along them.
class Diagonalizer {
 public:
  explicit Diagonalizer(const Mat3& m)
      : diagonal_{m.x.x, m.y.y, m.z.z},
        facing_{(m.y.z + m.z.y) / 2, (m.z.x + m.x.z) / 2, (m.x.y + m.y.x) / 2} {
    constexpr int kRounds = 8;  // It converges quadratically, and four are usually enough.
    for (int iteration = 0; iteration < 3 * kRounds; ++iteration) rotateAbout(iteration % 3);
  }

  Vec3 diagonal() const { return {diagonal_[0], diagonal_[1], diagonal_[2]}; }
  Quat axes() const { return rotationOfAxes({axes_[0], axes_[1], axes_[2]}); }

 private:
  void rotateAbout(int k) {
    const int i = (k + 1) % 3;
    const int j = (k + 2) % 3;
    if (std::fabs(facing_[k]) < 1e-20) return;
    const double ratio = (diagonal_[j] - diagonal_[i]) / (2 * facing_[k]);
    const double tangent = (ratio < 0 ? -1 : 1) / (std::fabs(ratio) + std::sqrt(ratio * ratio + 1));
    const double cosine = 1 / std::sqrt(tangent * tangent + 1);
    const auto mix = [cosine, sine = tangent * cosine](auto& a, auto& b) {
      b = std::exchange(a, a * cosine - b * sine) * sine + b * cosine;
    };
    diagonal_[i] -= tangent * facing_[k];
    diagonal_[j] += tangent * facing_[k];
    facing_[k] = 0;
    mix(facing_[j], facing_[i]);
    mix(axes_[i], axes_[j]);
  }

  double diagonal_[3];
  double facing_[3];  // Entry k couples the two axes other than k.
  Vec3 axes_[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
};

double largestPart(Vec3 v) { return std::max({std::fabs(v.x), std::fabs(v.y), std::fabs(v.z)}); }

Vec3 zeroUpTo(double limit, Vec3 moments) {
  const auto cut = [limit](double moment) { return moment <= limit ? 0 : moment; };
  return {cut(moments.x), cut(moments.y), cut(moments.z)};
}

}  // namespace

void checkDiagonal(const char* name, const Mat3& tensor) {
  for (const Vec3 column : {tensor.x, tensor.y, tensor.z}) requireFinite(name, column);
  const Vec3 diagonal{tensor.x.x, tensor.y.y, tensor.z.z};
  if (diagonal.x < 0 || diagonal.y < 0 || diagonal.z < 0) {
    refuse(name, "0 or more on its diagonal", diagonal);
  }
}

PrincipalInertia principalInertiaOf(const char* name, const Mat3& tensor) {
  checkDiagonal(name, tensor);
  const Vec3 diagonal{tensor.x.x, tensor.y.y, tensor.z.z};
  if (tensor == diagonalMatrix(diagonal.x, diagonal.y, diagonal.z)) {
    return {zeroUpTo(kLeastInvertible, diagonal)};
  }

  const double scale =
      std::max({largestPart(tensor.x), largestPart(tensor.y), largestPart(tensor.z)});
  const Mat3 m{tensor.x / scale, tensor.y / scale, tensor.z / scale};
  if (largestPart({m.x.y - m.y.x, m.y.z - m.z.y, m.z.x - m.x.z}) > kInputTolerance) {
    throw ParameterError(name, "must be symmetric, but has the columns " + toText(tensor.x) + ", " +
                                   toText(tensor.y) + " and " + toText(tensor.z));
  }
  const Diagonalizer principal(m);
  const Vec3 found = principal.diagonal();
  if (std::min({found.x, found.y, found.z}) < -kInputTolerance || !isFinite(found * scale)) {
    throw ParameterError(name, "must be positive semi-definite, but its principal moments are " +
                                   toText(found * scale));
  }
  return {zeroUpTo(std::max(kRoundingNoise * scale, kLeastInvertible), found * scale),
          principal.axes()};
}

Mat3 plusOuterProduct(const Mat3& sum, Vec3 v, double scale) {
  return {sum.x + (v * v.x) * scale, sum.y + (v * v.y) * scale, sum.z + (v * v.z) * scale};
}

Mat3 tensorOf(const PrincipalInertia& inertia) {
  const auto& [moments, axes] = inertia;
  if (moments.x == moments.y && moments.y == moments.z) {
    return diagonalMatrix(moments.x, moments.y, moments.z);
  }
  Mat3 tensor = plusOuterProduct({}, rotated(axes, {1, 0, 0}), moments.x);
  tensor = plusOuterProduct(tensor, rotated(axes, {0, 1, 0}), moments.y);
  return plusOuterProduct(tensor, rotated(axes, {0, 0, 1}), moments.z);
}

Vec3 inverseMomentsOf(Vec3 moments) {
  return {inverseOrZero(moments.x), inverseOrZero(moments.y), inverseOrZero(moments.z)};
}

}  // namespace fieldstep::detail
