#pragma once

#include "kernel/src/collision/obstacle_search.h"
#include "kernel/src/contacts/sleepers.h"
#include "kernel/src/contacts/solid_bodies.h"

namespace fieldstep::detail {

/// Finds the contacts in which one side is a solid, and either is a sensor.
class SolidSensors {
 public:
  SolidSensors(const WorldData& world, const SolidBodies& solids)
      : world_(world), solids_(solids) {}

  /// Adds those of the substep just written, in any order. `pairs` are of awake parts.
  void sense(std::span<const MemberPair> pairs, const Obstacles& obstacles,
             const Sleepers& sleepers, ContactLists& contacts);

 private:
  /// A part of the body in that row, and how far it has gone from there in the substep.
  struct Side {
    const SolidPart& part;
    std::size_t row;
    Vec3 move;
  };

  Side awakeSide(std::size_t part) const;
  void testParts(const Side& a, const Side& b, ContactList& contacts) const;
  void testObstacle(const Side& side, const Obstacle& obstacle, ContactList& contacts);

  const WorldData& world_;
  const SolidBodies& solids_;
  ObstacleSearch search_;
};

}  // namespace fieldstep::detail
