#pragma once

#include "kernel/src/contacts/fixed_contacts.h"
#include "kernel/src/soft/soft_roster.h"

namespace fieldstep::detail {

/// What a patch, or a whole soft body, lay against in the last substep.
struct SoftFooting {
  bool isSupported = false;
  bool isCarried = false;
};

/// One collider on one particle.
struct Press {
  std::uint32_t place = 0;  ///< In its patch.
  std::uint32_t collider = 0;
  std::uint64_t bodyId = 0;
  Vec3 stopped;  ///< How far it has moved the particle, over all substeps.
  BodyHandle body;
  Vec3 normal;  ///< At first, like the next.
  Vec3 point;

  auto key() const { return std::tuple(place, bodyId, collider); }
};

struct PatchLog {
  SoftFooting footing;
  std::vector<Press> presses;  ///< By key.
};

/// Stops soft bodies' particles at solid colliders, one by one. Their links spread the load, so
/// they need none of the contact solver's iterations or memory. It does not use the world's memory.
class PatchCollider {
 public:
  struct Scene {
    BodyArena& bodies;
    const SoftRoster& roster;
    std::span<const std::uint8_t> roles;  ///< Those of SolverBodies::enlist.
    const Obstacles& obstacles;
    double h;
    double mostPush;  ///< m in a substep, out of an overlap.
  };

  /// Comes after the links.
  void resolve(const Scene& scene, const SoftRoster::Patch& patch, PatchLog& log);

 private:
  struct Nearby {
    Obstacle obstacle;
    Grip grip;
    Vec3 planeNormal;  // Zero unless it is a plane that stands still.
  };

  class Pass;

  std::vector<Nearby> nearby_;
  std::vector<FixedContacts::Constraint> planes_;
};

}  // namespace fieldstep::detail
