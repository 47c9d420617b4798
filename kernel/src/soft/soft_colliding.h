#pragma once

#include "kernel/src/soft/patch_collider.h"

namespace fieldstep::detail {

/// Runs PatchColliders over the soft bodies' patches, and keeps their contacts through a step.
class SoftColliding {
 public:
  explicit SoftColliding(std::pmr::memory_resource& memory) : contacts_(memory) {}

  void beginStep() { opened_ = 0; }
  /// Call it after each SoftRoster::list, to start logs for the new patches.
  void open(const SoftRoster& roster);

  /// For the soft bodies that are not isolated.
  void resolve(const PatchCollider::Scene& scene, const Workers& workers);
  /// Threads may call this for different bodies at once.
  void resolve(const PatchCollider::Scene& scene, const SoftRoster::Body& body,
               PatchCollider& collider);

  /// The step's contacts with colliders. Call it at the end of the step.
  const ContactList& collect(const BodyArena& bodies, const SoftRoster& roster, double h,
                             const Workers& workers);
  SoftFooting footingOf(const SoftRoster& roster, const SoftRoster::Body& body) const;

 private:
  PerRun<PatchCollider> colliders_{32};
  std::vector<PatchLog> logs_;  // By patch serial. Never shrinks, so logs keep their memory.
  std::size_t opened_ = 0;      // The number of logs in use in this step.
  std::vector<std::size_t> firstContacts_;  // By patch.
  ContactList contacts_;
};

}  // namespace fieldstep::detail
