#pragma once

#include "kernel/src/contacts/fixed_contacts.h"
#include "kernel/src/soft/soft_roster.h"

namespace fieldstep::detail {

/// Stops soft bodies' particles at solid colliders, one by one. Their links spread the load, so
/// they need none of the contact solver's iterations or memory.
class SoftColliding {
 public:
  /// What a patch lay against in the last substep.
  struct Footing {
    bool isSupported = false;
    bool isCarried = false;
  };

  explicit SoftColliding(std::pmr::memory_resource& memory) : footings_(memory), touches_(memory) {}

  /// Comes after the links. `roles` are those of Crowd::enlist.
  void resolve(BodyArena& bodies, const SoftRoster& roster, std::span<const std::uint8_t> roles,
               const Obstacles& obstacles, const WorldSettings& settings, bool isLastSubstep,
               const Workers& workers);

  /// By patch.
  std::span<const Footing> footings() const { return footings_; }
  /// Those of the last substep, by key, as if the others had been like it.
  const Touches& touches() const { return touches_; }

 private:
  struct Nearby {
    Obstacle obstacle;
    Grip grip;
    Vec3 planeNormal;  // Zero unless it is a plane that stands still.
  };

  struct Scratch {
    std::vector<Nearby> nearby;
    std::vector<FixedContacts::Contact> planes;
    std::vector<Touch> touches;
  };

  class PatchResolver;

  PerRun<Scratch> scratch_{32};
  Column<Footing> footings_;
  Touches touches_;
};

}  // namespace fieldstep::detail
