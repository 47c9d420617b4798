#pragma once

#include "kernel/src/contacts/island_sleep.h"
#include "kernel/src/soft/contact_candidates.h"
#include "kernel/src/soft/isolated_bodies.h"
#include "kernel/src/soft/link_solver.h"
#include "kernel/src/soft/soft_pins.h"

namespace fieldstep::detail {

/// All that one step does for soft bodies, as part of a ContactStep.
class SoftStep {
 public:
  explicit SoftStep(WorldState& world);

  /// Wakes all of each body of which any is awake, or whose pins move. It comes before anything
  /// looks at who sleeps.
  void wakeWholeBodies();
  void begin(const Obstacles& obstacles, const Sleepers& sleepers, const Workers& workers);
  /// After contacts have woken whole bodies.
  void addWoken();

  std::span<const std::uint8_t> roles() const { return candidates_.roles(); }
  std::size_t awakeCount() const { return roster_.bodies.size(); }
  /// Pairs each soft or attached member with its soft body, which is numbered from the count of
  /// members on.
  std::span<const MemberPair> membersOfBodies(const SolverBodies& solverBodies);

  /// Takes the isolated bodies through the whole step, before the first fused step, and returns
  /// their rows. `job` is as IsolatedBodies::step needs it.
  std::span<const RowRange> stepIsolated(const StepJob& job, const Obstacles& obstacles,
                                         Overflow& earliest);

  // In each substep: before the fused step, and after it.
  void beforeKick();
  void resolve(const Obstacles& obstacles, int substep, Overflow& earliest);

  /// With colliders.
  const ContactList& collectContacts();
  /// Says how each awake body has moved, and moves the pins on.
  std::span<const IslandSleep::Whole> finish();

 private:
  struct Drift {
    Vec3 velocity;  // The mean.
    Vec3 firstPosition;
    bool isSlow = false;
  };

  void listAwake();
  PatchCollider::Scene sceneWith(const Obstacles& obstacles) const;
  Drift driftOf(const SoftRoster::Body& body) const;
  void wakeByPins();
  void wakeByWind();
  IslandSleep::Whole wholeOf(const SoftRoster::Body& body) const;

  WorldState& world_;
  Workers workers_;
  std::optional<std::uint64_t> restingRevision_;  // At which all were last seen to be whole.
  SoftRoster roster_;
  ContactCandidates candidates_;
  SoftPins pins_;
  Air air_;
  LinkSolver links_;
  SoftColliding colliding_;
  IsolatedBodies isolated_;
  Column<Vec3> starts_;         // Of the roster's rows, under leapfrog.
  Column<Drift> driftsBefore_;  // By slot.
  Column<MemberPair> members_;
  Column<IslandSleep::Whole> wholes_;
};

}  // namespace fieldstep::detail
