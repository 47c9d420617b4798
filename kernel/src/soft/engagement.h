#pragma once

#include "fields/src/bounds_tree.h"
#include "kernel/src/contacts/sleepers.h"
#include "kernel/src/soft/soft_roster.h"

namespace fieldstep::detail {

/// Picks the particles of soft bodies that join the Crowd in a step: those of the patches that come
/// near a ball, a sensor or another body, or that collide with their own. The rest cost it nothing.
class Engagement {
 public:
  explicit Engagement(std::pmr::memory_resource& memory)
      : roles_(memory), items_(memory), isEngaged_(memory) {}

  void choose(BodyArena& bodies, const SoftRoster& roster, const Obstacles& obstacles,
              const Sleepers& sleepers, double dt, const Workers& workers);
  /// Those that have woken since all join.
  void addWoken(const BodyArena& bodies, const SoftRoster& roster);

  /// As Crowd::enlist takes them.
  std::span<const std::uint8_t> roles() const { return roles_; }

 private:
  void findBounds(BodyArena& bodies, const SoftRoster& roster, double dt, const Workers& workers);
  void leaveOutAround(const BodyArena& bodies, const SoftRoster& roster,
                      const SoftRoster::Body& body, const Pin& pin);
  void engageByBalls(const BodyArena& bodies, const SoftRoster& roster, double dt);
  bool meetsOthers(const BodyArena& bodies, const SoftRoster& roster, const Obstacles& obstacles,
                   const Sleepers& sleepers, const BoundsTree::Item& patch) const;

  Column<std::uint8_t> roles_;
  Column<BoundsTree::Item> items_;
  BoundsTree tree_;
  Column<std::uint8_t> isEngaged_;  // By patch.
};

}  // namespace fieldstep::detail
