#pragma once

#include "kernel/src/contacts/contact_solver.h"
#include "kernel/src/contacts/island_sleep.h"
#include "kernel/src/contacts/sensors.h"
#include "kernel/src/contacts/sparks.h"
#include "kernel/src/soft/soft_step.h"
#include "kernel/src/solids/solid_contacts.h"
#include "kernel/src/step/contact_resolver.h"
#include "kernel/src/step/contact_substeps.h"

namespace fieldstep::detail {

/// All that one step does for the kernel's own contacts, for joints and for soft bodies.
///
/// Nothing here outlasts a step but scratch memory and indices of the world's state, so a world
/// that is restored goes on with the same bits.
class ContactStep final : public ContactResolver {
 public:
  /// `world` has a ContactState, and must outlive this.
  explicit ContactStep(WorldState& world);

  /// Comes first in each step.
  bool isNeeded(RowRange newborn);

  int firstTry() override;
  bool canStartOver() const override { return true; }
  bool mayFallShort() const override { return mayFallShort_; }
  void begin(const Workers& workers) override;
  const SparkJob* sparks() const override { return sparks_.job(); }
  void prepare(int substep) override;
  std::span<const RowRange> stepIsolated(const StepJob& job, Overflow& earliest) override {
    return soft_.stepIsolated(job, earliest);
  }
  std::span<const RowRange> freeRows() override;
  void beforeFreeMotion() override { soft_.beforeKick(); }
  void resolve(int substep, Overflow& earliest) override;
  SubstepNeed review() override;
  void finish() override;
  std::span<const BodyHandle> putToSleep() override;

 private:
  /// Whether a solid or a ball that is no soft body's may meet anything, or there is a joint.
  bool mayWholeBodiesCollide() const;
  void findPairs(int substep);
  void findIslands();
  void enlist();
  void wakeNoted();

  WorldState& world_;
  Workers workers_;
  double h_ = 0;
  int leastSubsteps_ = 0;  // What the settings and the fields ask of this step.

  Obstacles obstacles_;
  SparkKinds sparkKinds_;
  Sparks sparks_;
  Sleepers sleepers_;
  SolverBodies solverBodies_;
  BroadPhase broadPhase_;
  PairContacts pairs_;
  FixedContacts fixed_;
  SolidContacts solids_;
  ContactSolver solver_;
  OverlapWatch overlaps_;
  SagWatch sags_;
  ContactSubsteps substeps_;
  bool mayFallShort_ = false;
  Sensors sensors_;
  Islands islands_;
  IslandSleep sleep_;
  SoftStep soft_;
  std::span<const IslandSleep::Whole> wholes_;
  Column<MemberPair> links_;
  std::vector<std::uint8_t> isBlockBusy_;
  std::vector<RowRange> freeRows_;
  std::vector<BodyHandle> fellAsleep_;
};

/// Null if the coming step has no ball, solid, joint, contact, soft body or sensor to deal with.
ContactStep* contactStepIfNeeded(WorldState& world, RowRange newborn);

}  // namespace fieldstep::detail
