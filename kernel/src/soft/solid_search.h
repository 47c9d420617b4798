#pragma once

#include "kernel/src/soft/awake_body.h"

namespace fieldstep::detail {

/// A point of a soft body that faces a part of a solid.
struct SolidFacing {
  enum class Kind : std::uint8_t { Particle, Edge, Face };

  FacetPoint point;
  Vec3 normal;          ///< Toward the soft body.
  double distance = 0;  ///< m from the part's surface
  // Together these name it.
  Kind kind = Kind::Particle;
  std::uint32_t element = 0;  ///< Of the soft body.
  std::uint32_t rank = 0;     ///< Among those of that element. It is under kMostRanks.

  static constexpr std::uint32_t kMostRanks = Feature::kMostCorners;
};

/// Lists where a body's particles, edges and faces are within reach of the part. Its surface must
/// be fitted.
///
/// A collider needs only the nearest point of an edge or a face. A solid would rock on that, so
/// where it lies flat this finds the ends of what they share.
void findFacings(const AwakeBody& body, const GuestPart& part, double reach,
                 std::vector<SolidFacing>& found);

/// False only if no facet is within reach of the part.
bool isNear(const SoftSurface& surface, const GuestPart& part, double reach);

}  // namespace fieldstep::detail
