#pragma once

// The arguments and results of a PhysicsWorld's queries: as in queries.h, but with RigidBody
// pointers in place of handles.

#include "fieldstep/queries.h"
#include "fieldstep/soft_body.h"

namespace fieldstep {

class RigidBody;

/// A query finds what a collider with these groups and this mask would meet.
struct BodyFilter {
  std::uint32_t collisionGroups = kAllGroups;
  std::uint32_t collisionMask = kAllGroups;
  bool sensors = false;  ///< Whether the query also finds sensors.
  const RigidBody* ignored = nullptr;
};

/// The first thing in the way. A tie goes to the lower id, and then to the earlier collider.
struct BodyHit {
  RigidBody* body = nullptr;  ///< Null only if the query met a soft body.
  std::size_t collider = 0;   ///< Its index in the node's list.
  double distance = 0;        ///< m along the ray; 0 if the cast starts in an overlap
  Vec3 point{};               ///< On the collider's surface.
  Vec3 normal{};              ///< Of length 1, out of the collider.
  SoftBodyHandle softBody{};  ///< If the query met one of its particles.
};

}  // namespace fieldstep
