#pragma once

#include "kernel/src/soft/patch_collider.h"

namespace fieldstep::detail {

/// Takes soft bodies' patches to a PatchCollider, and keeps what they touch through a step.
class SoftColliding {
 public:
  explicit SoftColliding(std::pmr::memory_resource& memory)
      : footings_(memory), touches_(memory), earlier_(memory) {}

  void beginStep(std::size_t softSlots);
  /// Comes after the roster is listed.
  void open(const SoftRoster& roster);

  /// For all but the loners.
  void resolve(const PatchCollider::Scene& scene, const Workers& workers);
  /// Threads may call this for different bodies at once.
  void resolve(const PatchCollider::Scene& scene, const SoftRoster::Body& body,
               PatchCollider& collider);

  /// Comes before the roster changes, and at the end of the step. Returns its touches so far.
  const Touches& collect(const BodyArena& bodies, const SoftRoster& roster, double h,
                         const Workers& workers);
  /// As last collected.
  SoftFooting footingOf(const SoftRoster::Body& body) const { return footings_[body.entry->slot]; }

 private:
  PerRun<PatchCollider> colliders_{32};
  std::vector<PatchLog> logs_;  // By patch. It never shrinks, so that they keep their memory.
  std::vector<std::size_t> firstTouches_;  // By patch.
  Column<SoftFooting> footings_;           // By slot.
  Touches touches_;
  Touches earlier_;
  bool hasCollected_ = false;
};

}  // namespace fieldstep::detail
