#pragma once

#include "fieldstep/world_settings.h"
#include "kernel/src/soft/soft_roster.h"

namespace fieldstep::detail {

/// Whether the pin is on a dynamic body, which the particle can pull on while that body is awake.
bool isOnDynamicBody(const BodyArena& bodies, const Pin& pin);

/// Where the pin holds its particle, as things stand.
Vec3 presentAnchorOf(const BodyArena& bodies, const Pin& pin);

/// Whether the coming step moves the pin, by its own velocity or by a kinematic body's.
bool isDriven(const BodyArena& bodies, const Pin& pin);

/// Holds the pinned and attached particles through a step.
///
/// The links see a particle on a dynamic body as having that body's mass too. So a light rope holds
/// a heavy load as stiffly as it would a heavy last particle.
class SoftPins {
 public:
  explicit SoftPins(std::pmr::memory_resource& memory) : holds_(memory), sharers_(memory) {}

  // In each substep: before the fused step, and before and after the links.

  void beforeKick(const BodyArena& bodies, const SoftRoster& roster);
  void beforeLinks(BodyArena& bodies, SoftRoster& roster, const WorldSettings& settings,
                   int substep);
  void afterLinks(BodyArena& bodies, const SoftRoster& roster, double h) const;

 private:
  struct Hold {
    const Pin* pin = nullptr;
    std::size_t place = 0;  // In the roster's rows.
    std::size_t row = 0;
    Vec3 position;  // Before the fused step, and later before the links.
    Vec3 velocity;
    bool yields = false;
  };

  void joinAll(BodyArena& bodies, double h) const;

  Column<Hold> holds_;
  Column<std::uint32_t> sharers_;  // By slot: how many particles pull on that body.
};

}  // namespace fieldstep::detail
