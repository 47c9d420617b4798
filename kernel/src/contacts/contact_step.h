#pragma once

#include "kernel/src/contacts/contact_solver.h"
#include "kernel/src/contacts/island_sleep.h"
#include "kernel/src/contacts/sensors.h"
#include "kernel/src/soft/soft_step.h"

namespace fieldstep::detail {

/// All that one step does for contacts and soft bodies. The caller runs the fused step in each
/// substep, between `prepare` and `resolve`. Use it in the standard floating-point mode.
///
/// Nothing here outlasts a step but scratch memory and indices of the world's state, so a world
/// that is restored goes on with the same bits.
class ContactStep {
 public:
  /// `world` has a ContactState, and must outlive this.
  explicit ContactStep(WorldState& world);

  /// Comes first in each step.
  bool isNeeded();
  void begin(const Workers& workers);
  /// May wake balls, which take the rows after those that were awake.
  void prepare(int substep);
  /// As SoftStep::stepLoners. It comes after the first `prepare`, if at all.
  std::span<const RowRange> stepLoners(const StepJob& job, Overflow& earliest) {
    return soft_.stepLoners(job, obstacles_, earliest);
  }
  void resolve(int substep, Overflow& earliest);
  /// Makes the step's touches the world's. Kinematic bodies have not yet moved.
  void finish();
  /// Moves rows.
  std::span<const BodyHandle> putIslandsToSleep();

 private:
  void findPairs(int substep);
  void enlist();
  void wakeNoted();
  void warnIfTooFast();

  WorldState& world_;
  Workers workers_;
  double h_ = 0;
  bool warnedOfSpeed_ = false;

  Obstacles obstacles_;
  Sleepers sleepers_;
  Crowd crowd_;
  BroadPhase broadPhase_;
  PairContacts pairs_;
  FixedContacts fixed_;
  ContactSolver solver_;
  Sensors sensors_;
  Islands islands_;
  IslandSleep sleep_;
  SoftStep soft_;
  std::span<const IslandSleep::Whole> wholes_;
};

}  // namespace fieldstep::detail
