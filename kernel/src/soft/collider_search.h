#pragma once

#include "kernel/src/contacts/fixed_contacts.h"
#include "kernel/src/soft/awake_body.h"

namespace fieldstep::detail {

/// Finds the contacts of a soft body's particles, edges and faces with solid colliders. It does not
/// allocate from the world's memory resource.
class ColliderSearch {
 public:
  /// In seconds.
  struct Moment {
    double elapsed = 0;  ///< Of the substep.
    double cycle = 0;
    double substep = 0;
    double restOfStep = 0;
  };

  /// Comes at the start of a cycle, and sets the slack that is left after it.
  void find(const Obstacles& obstacles, const Moment& moment, AwakeBody& body);

 private:
  struct Nearby {
    Obstacle obstacle;
    Grip grip;
    Vec3 planeNormal;  // Zero unless it is a plane that stands still.
  };

  class Pass;

  std::vector<Nearby> nearby_;
  std::vector<FixedContacts::Constraint> planes_;
  std::vector<double> clearances_;  // By particle: m from its centre to the nearest collider.
};

}  // namespace fieldstep::detail
