#pragma once

#include "kernel/src/soft/patch_collider.h"

namespace fieldstep::detail {

/// Takes soft bodies' patches to a PatchCollider, and keeps what they touch through a step.
class SoftColliding {
 public:
  explicit SoftColliding(std::pmr::memory_resource& memory) : contacts_(memory) {}

  void beginStep() { opened_ = 0; }
  /// Comes whenever the roster has been listed.
  void open(const SoftRoster& roster);

  /// For the soft bodies that are not isolated.
  void resolve(const PatchCollider::Scene& scene, const Workers& workers);
  /// Threads may call this for different bodies at once.
  void resolve(const PatchCollider::Scene& scene, const SoftRoster::Body& body,
               PatchCollider& collider);

  /// Comes at the end of the step.
  const ContactList& collect(const BodyArena& bodies, const SoftRoster& roster, double h,
                             const Workers& workers);
  SoftFooting footingOf(const SoftRoster& roster, const SoftRoster::Body& body) const;

 private:
  PerRun<PatchCollider> colliders_{32};
  std::vector<PatchLog> logs_;  // By serial. It never shrinks, so that they keep their memory.
  std::size_t opened_ = 0;      // The logs of this step.
  std::vector<std::size_t> firstContacts_;  // By patch.
  ContactList contacts_;
};

}  // namespace fieldstep::detail
