#pragma once

#include "kernel/src/soft/contact_set.h"
#include "kernel/src/soft/soft_pace.h"
#include "kernel/src/soft/soft_tears.h"
#include "kernel/src/soft/tethers.h"

namespace fieldstep::detail {

/// How a soft body goes through a step.
enum class Course : std::uint8_t {
  WithOthers,  ///< A substep at a time, with the rest of the world.
  AllAtOnce,   ///< It feels no other body, and takes all its substeps while it is in cache.
  OneSubstep,  ///< Nor has it any field to sample, so all its cycles make one long substep.
};

/// A body's deepest overlaps in one attempt at a substep, as shares of their thickness.
struct Depths {
  void see(int cycle, double depth) {
    if (cycle == 0) start = std::max(start, depth);
    worst = std::max(worst, depth);
  }

  double start = 0;
  double worst = 0;
};

/// All that a step knows of one awake soft body. What it changes of the body's state stays here
/// until the step is whole.
struct AwakeBody {
  const SoftBodyList::Entry* entry = nullptr;
  const SoftTopology* shape = nullptr;
  std::uint32_t index = 0;  ///< In the roster.
  std::span<const Pin> pins;
  std::span<const std::uint32_t> rows;
  bool isRun = false;  ///< Its rows follow each other.
  bool isDamped = false;
  Course course = Course::WithOthers;
  /// With the share of an impulse that damping leaves, so that damping changes no balance.
  std::span<const double> inverseMasses;
  double mobility = 0;  ///< As for a SoftPlan.
  BallTraits traits;
  double radius = 0;  ///< 0 if it collides with nothing.

  SoftPace pace;
  double wantedCycles = 0;  ///< In a substep, if the limit has left it too soft. Otherwise 0.
  SoftTears tears;
  Tethers tethers;
  ContactSet withColliders;
  double colliderSpeed = 0;  ///< m/s: a bound on that of the surfaces near it
  bool isSupported = false;
  bool isCarried = false;  ///< It lies against a collider that moves.

  // In a substep.

  std::span<Vec3> startPositions;
  std::span<Vec3> startVelocities;
  SoftPlan plan;
  SofteningError error;
  Depths depths;
  SoftNodes nodes;
  Vec3 drift;         ///< The velocity of one of its particles, as the substep began.
  double spread = 0;  ///< m/s: a bound on how far the others' are from that
  SoftSurface surface;
  bool isSurfaceFitted = false;

  bool isIsolated() const { return course != Course::WithOthers; }
  std::size_t size() const { return rows.size(); }
  std::size_t particleOf(const Pin& pin) const { return pin.particleId - entry->firstId; }
  bool isHeld(std::size_t particle) const {
    return std::ranges::binary_search(pins, entry->firstId + particle, {}, &Pin::particleId);
  }
  /// After its last substep.
  void endContacts() {
    const auto bears = [](const SoftContact& contact) { return contact.force != Vec3{}; };
    isSupported = std::ranges::any_of(withColliders.all(), bears);
    withColliders.endStep();
  }
  /// To its nodes, unless it has been in this cycle.
  void fitSurface() {
    if (std::exchange(isSurfaceFitted, true)) return;
    surface.refit(shape->facets,
                  [own = nodes](std::size_t corner) { return own.position(corner); });
  }
};

}  // namespace fieldstep::detail
