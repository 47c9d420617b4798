#pragma once

#include "geometry/src/convex_parts.h"
#include "kernel/src/collision/solid_part.h"

namespace fieldstep::detail {

/// A collider of a solid, as soft bodies meet it.
struct GuestPart : SolidPart {
  Vec3 inOwnFrame(Vec3 point) const { return transposeTimes(axes, point - position); }
  /// In the world.
  PointProximity proximityTo(Vec3 point) const {
    const auto [normal, distance] = ConvexPart{&query}.proximityTo(inOwnFrame(point));
    return {times(axes, normal), distance};
  }
  /// m/s at which that spin of its body moves its surface
  double speedAt(Vec3 spin) const {
    constexpr double kInstant = 0x1p-30;  // s
    return swingOf(spin * kInstant) / kInstant;
  }

  ShapeQuery query;  ///< Only its shape is used, and not its pose.
};

/// Calls `visit(GuestPart)` for those of the solid in that row that are no sensors.
template <class Visit>
void forEachGuestPartOf(const WorldData& world, std::size_t row, Visit visit) {
  const std::span<const Collider> colliders = collidersOf(world, world.bodies.handleAt(row));
  forEachPartOf(world, row, [&](const SolidPart& part) {
    if (!part.traits.sensor)
      visit(GuestPart{part, shapeQueryOf(colliders[part.traits.collider], {})});
  });
}

}  // namespace fieldstep::detail
