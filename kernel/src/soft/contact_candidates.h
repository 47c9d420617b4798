#pragma once

#include "geometry/src/bounds_tree.h"
#include "kernel/src/contacts/sleepers.h"
#include "kernel/src/soft/soft_roster.h"

namespace fieldstep::detail {

/// Picks the soft-body particles that join the SolverBodies in a step: those in patches near a
/// ball, a sensor or another soft body, or whose body collides with itself. The contact solver
/// never sees the others.
class ContactCandidates {
 public:
  explicit ContactCandidates(std::pmr::memory_resource& memory)
      : roles_(memory), items_(memory), isCandidate_(memory) {}

  void choose(BodyArena& bodies, const SoftRoster& roster, const Obstacles& obstacles,
              const Sleepers& sleepers, double dt, const Workers& workers);
  /// Makes a candidate of every particle that has woken since `choose`.
  void addWoken(const BodyArena& bodies, const SoftRoster& roster);

  /// Each awake row's role, as SolverBodies::enlist takes it.
  std::span<const std::uint8_t> roles() const { return roles_; }

 private:
  void findBounds(BodyArena& bodies, const SoftRoster& roster, double dt, const Workers& workers);
  void leaveOutAround(const BodyArena& bodies, const SoftRoster& roster,
                      const SoftRoster::Body& body, const Pin& pin);
  void addNearBalls(const BodyArena& bodies, const SoftRoster& roster, double dt);
  bool meetsOthers(const BodyArena& bodies, const SoftRoster& roster, const Obstacles& obstacles,
                   const Sleepers& sleepers, const BoundsTree::Item& patch) const;

  Column<std::uint8_t> roles_;
  Column<BoundsTree::Item> items_;
  BoundsTree tree_;
  Column<std::uint8_t> isCandidate_;  // By patch.
};

}  // namespace fieldstep::detail
