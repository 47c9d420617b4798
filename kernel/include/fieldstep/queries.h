#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "fieldstep/body.h"

namespace fieldstep {

struct Ray {
  Vec3 origin{};
  Vec3 direction{};                                              ///< Of any length but zero.
  double maxDistance = std::numeric_limits<double>::infinity();  ///< m, >= 0
};

/// A query finds what a collider with these groups and this mask would meet.
struct QueryFilter {
  std::uint32_t collisionGroups = kAllGroups;
  std::uint32_t collisionMask = kAllGroups;
  bool sensors = false;  ///< Whether it finds them too.
  BodyHandle ignored{};
};

/// The first thing in the way. A tie goes to the lower id, and then to the earlier collider.
struct CastHit {
  BodyHandle body;
  std::size_t collider = 0;  ///< Its index in the body's list; 0 for a particle.
  double distance = 0;       ///< m along the ray; 0 if the cast starts in an overlap
  Vec3 point{};              ///< On the collider's surface.
  Vec3 normal{};             ///< Of length 1, out of the collider.
};

}  // namespace fieldstep
