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

  void beginStep();
  /// Comes after the links. `roles` are those of Crowd::enlist.
  void resolve(BodyArena& bodies, const SoftRoster& roster, std::span<const std::uint8_t> roles,
               const Obstacles& obstacles, const WorldSettings& settings, const Workers& workers);

  /// By patch.
  std::span<const Footing> footings() const { return footings_; }
  /// Comes before the roster changes, and at the end of the step. Returns its touches so far.
  const Touches& collectTouches();

 private:
  struct Nearby {
    Obstacle obstacle;
    Grip grip;
    Vec3 planeNormal;  // Zero unless it is a plane that stands still.
  };

  struct Scratch {
    std::vector<Nearby> nearby;
    std::vector<FixedContacts::Contact> planes;
    std::vector<Touch> touches;  // By key, of the substeps since they were collected.
    std::vector<Touch> newTouches;
  };

  class PatchResolver;

  PerRun<Scratch> scratch_{32};
  bool hasUncollected_ = false;
  Column<Footing> footings_;
  Touches touches_;
};

}  // namespace fieldstep::detail
