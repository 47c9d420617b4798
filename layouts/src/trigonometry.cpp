#include "layouts/src/trigonometry.h"

#include <cmath>

namespace fieldstep::detail {
namespace {

/// 1 - x^2 / (k (k + 1)) * (1 - x^2 / ((k + 2) (k + 3)) * ...), for |x| <= pi / 4.
double taylorFrom(int k, double x) {
  double sum = 1;
  for (int n = k + 16; n >= k; n -= 2) sum = 1 - x * x / (n * (n + 1)) * sum;
  return sum;
}

/// For 0 <= tangent <= 1.
double arcTangent(double tangent) {
  const auto ofHalfTheAngle = [](double t) { return t / (1 + std::sqrt(1 + t * t)); };
  const double t = ofHalfTheAngle(ofHalfTheAngle(tangent));
  double sum = 0;
  for (int n = 23; n >= 1; n -= 2) sum = 1.0 / n - t * t * sum;
  return 4 * (t * sum);
}

}  // namespace

SineCosine sineCosine(double angle) {
  // A right angle in three parts. The first two are short enough to multiply exactly.
  constexpr double kRightAngle[] = {0x1.921FB544p0, 0x1.0B4611A6p-34, 0x1.3198A2E037073p-69};
  if (std::fabs(angle) > 1e6) angle = std::fmod(angle, 2 * kPi);
  const double quadrants = std::floor(angle / (kPi / 2) + 0.5);
  for (const double part : kRightAngle) angle -= quadrants * part;

  const double sine = angle * taylorFrom(2, angle);
  const double cosine = taylorFrom(1, angle);
  switch (static_cast<int>(quadrants) & 3) {
    case 0: return {sine, cosine};
    case 1: return {cosine, -sine};
    case 2: return {-sine, -cosine};
    default: return {-cosine, sine};
  }
}

double angleOf(double opposite, double adjacent) {
  return opposite <= adjacent ? arcTangent(opposite / adjacent)
                              : kPi / 2 - arcTangent(adjacent / opposite);
}

}  // namespace fieldstep::detail
