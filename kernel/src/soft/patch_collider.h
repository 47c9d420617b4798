#pragma once

#include "kernel/src/contacts/fixed_contacts.h"
#include "kernel/src/soft/soft_roster.h"

namespace fieldstep::detail {

/// Whether colliders supported or carried a patch, or a whole soft body, in the last substep.
struct SoftFooting {
  bool isSupported = false;
  bool isCarried = false;
};

/// The contact of one collider with one particle, summed over a step.
struct Press {
  std::uint32_t place = 0;  ///< The particle's index in its patch.
  std::uint32_t collider = 0;
  std::uint64_t bodyId = 0;
  Vec3 stopped;  ///< How far it has moved the particle, over all substeps.
  BodyHandle body;
  Vec3 normal;  ///< The normal and point are those of the step's first contact.
  Vec3 point;

  auto key() const { return std::tuple(place, bodyId, collider); }
};

struct PatchLog {
  SoftFooting footing;
  std::vector<Press> presses;  ///< By key.
};

/// Stops soft bodies' particles at solid colliders, one by one. The links spread the load, so the
/// contact solver's iterations and warm start are not needed. It does not allocate from the world's
/// memory resource.
class PatchCollider {
 public:
  struct Scene {
    BodyArena& bodies;
    const SoftRoster& roster;
    std::span<const std::uint8_t> roles;  ///< Those of SolverBodies::enlist.
    const Obstacles& obstacles;
    double h;
    double mostPush;  ///< m: the most that a substep pushes a particle out of an overlap
  };

  /// Call it after the links are solved.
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
