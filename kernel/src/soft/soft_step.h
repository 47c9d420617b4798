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

  /// Wakes the whole of each soft body that has an awake particle, a moving pin or wind on it. Call
  /// it before anything reads which bodies are asleep.
  void wakeWholeBodies();
  void begin(const Obstacles& obstacles, const Sleepers& sleepers, const Workers& workers);
  /// After contacts have woken whole bodies.
  void addWoken();

  std::span<const std::uint8_t> roles() const { return candidates_.roles(); }
  std::size_t awakeCount() const { return roster_.bodies.size(); }
  /// Links each solver body that is a soft particle, or has one attached, to its soft body, for
  /// islands. Soft bodies are numbered after the solver bodies.
  std::span<const MemberPair> membersOfBodies(const SolverBodies& solverBodies);

  /// Takes the isolated bodies through the whole step, before the first fused step, and returns
  /// their rows. `job` is as IsolatedBodies::step needs it.
  std::span<const RowRange> stepIsolated(const StepJob& job, const Obstacles& obstacles,
                                         Overflow& earliest);

  // In each substep: before the fused step, and after it.
  void beforeKick();
  void resolve(const Obstacles& obstacles, int substep, Overflow& earliest);

  /// The step's contacts between soft particles and colliders.
  const ContactList& collectContacts();
  /// Returns each awake soft body's motion for the sleep test, and advances the moving pins.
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
  std::optional<std::uint64_t> restingRevision_;  // When no body was last seen partly awake.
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
