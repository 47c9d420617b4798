#include "facade/src/character/capsule_gap.h"

namespace fieldstep::detail {
namespace {

/// The distance's error is of the second order in what they leave.
constexpr int kHalvings = 24;

/// A point of the core.
struct Sample {
  Vec3 at;
  PointProximity proximity;
  double slope;  ///< Of the distance, toward the upper end.
};

Sample sampleAt(Vec3 at, const PlacedCapsule& capsule, const ConvexPart& part) {
  const PointProximity proximity = part.proximityTo(at);
  return {at, proximity, dot(proximity.normal, capsule.halfCore)};
}

/// The distance is convex along the core, so its slope says on which side the least lies.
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
  // The true normal is square to the core, and so is this blend.
  const Vec3 blend = low.proximity.normal * high.slope - high.proximity.normal * low.slope;
  if (const double length = lengthOf(blend); length > 0) low.proximity.normal = blend / length;
  return low;
}

}  // namespace

CapsuleGap gapBetween(const PlacedCapsule& capsule, const ConvexPart& part) {
  Sample nearest = nearestOnCore(capsule, part);
  double extent = capsule.radius;
  // Where the core itself meets the part, its normal says nothing of the way out. The centre's
  // does.
  if (nearest.proximity.distance <= (lengthOf(capsule.halfCore) + capsule.radius) * 1e-6) {
    nearest = sampleAt(capsule.center, capsule, part);
    extent += std::fabs(nearest.slope);
  }
  const auto [normal, distance] = nearest.proximity;
  return {{normal, distance - extent}, nearest.at - normal * distance};
}

}  // namespace fieldstep::detail
