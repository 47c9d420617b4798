#include "facade/src/character/capsule_gap.h"

namespace fieldstep::detail {
namespace {

/// Bisection steps along the core. The distance's error is second order in the interval left.
constexpr int kHalvings = 24;

/// A point on the capsule's core segment, and its distance from the part.
struct Sample {
  Vec3 at;
  PointProximity proximity;
  double slope;  ///< Of the distance, toward the upper end.
};

Sample sampleAt(Vec3 at, const PlacedCapsule& capsule, const ConvexPart& part) {
  const PointProximity proximity = part.proximityTo(at);
  return {at, proximity, dot(proximity.normal, capsule.halfCore)};
}

/// Bisects for the core's nearest point: distance is convex along it, so the slope picks a side.
Sample nearestOnCore(const PlacedCapsule& capsule, const ConvexPart& part) {
  const double level = lengthOf(capsule.halfCore) * 1e-12;
  Sample low = sampleAt(capsule.center - capsule.halfCore, capsule, part);
  if (low.slope >= -level) return low;
  Sample high = sampleAt(capsule.center + capsule.halfCore, capsule, part);
  if (high.slope <= level) return high;

  for (int halving = 0; halving < kHalvings; ++halving) {
    const Sample middle = sampleAt(low.at * 0.5 + high.at * 0.5, capsule, part);
    if (std::fabs(middle.slope) <= level) return middle;
    (middle.slope < 0 ? low : high) = middle;
  }
  // The true normal is perpendicular to the core. Blend the two ends' normals so that it is.
  const Vec3 blend = low.proximity.normal * high.slope - high.proximity.normal * low.slope;
  if (const double length = lengthOf(blend); length > 0) low.proximity.normal = blend / length;
  return low;
}

}  // namespace

CapsuleGap gapBetween(const PlacedCapsule& capsule, const ConvexPart& part) {
  Sample nearest = nearestOnCore(capsule, part);
  double extent = capsule.radius;
  // If the core itself touches the part, its normal does not point out. Use the centre's normal.
  if (nearest.proximity.distance <= (lengthOf(capsule.halfCore) + capsule.radius) * 1e-6) {
    nearest = sampleAt(capsule.center, capsule, part);
    extent += std::fabs(nearest.slope);
  }
  const auto [normal, distance] = nearest.proximity;
  return {{normal, distance - extent}, nearest.at - normal * distance};
}

}  // namespace fieldstep::detail
