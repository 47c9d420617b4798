#pragma once

#include "kernel/src/contacts/island_sleep.h"
#include "kernel/src/soft/island_solver.h"

namespace fieldstep::detail {

/// All that one step does for soft bodies, as part of a ContactStep.
class SoftStep {
 public:
  SoftStep(WorldState& world, const Obstacles& obstacles, const SparkKinds& sparks);

  /// Wakes the whole of each soft body that has an awake particle, a moving pin or wind on it. Call
  /// it before anything reads which bodies are asleep.
  void wakeWholeBodies();
  void begin(const Workers& workers);
  /// Lists the awake bodies, and notes the sleepers that must wake with them. Call it after
  /// `begin`, and again after each waking.
  void listAwake(Sleepers& sleepers);
  /// Comes once no more are noted.
  void formIslands();

  /// By awake row, whether the contact solver leaves it out. Empty if there are no soft bodies.
  std::span<const std::uint8_t> leftOut() const { return leftOut_; }
  std::span<AwakeBody* const> awake() const { return roster_.all(); }
  std::size_t awakeCount() const { return roster_.size(); }
  /// What joins soft bodies to each other and to solver bodies, for islands. Soft bodies are
  /// numbered after the solver bodies.
  std::span<const MemberPair> links(const SolverBodies& solverBodies);

  /// Takes the bodies that feel no other through the whole step, a group at a time while it is in
  /// cache, and returns their rows. `job` is the fused step, with pure fields and still gravity.
  std::span<const RowRange> stepIsolated(const StepJob& job, Overflow& earliest);

  // In each substep: before the fused step, and after it.
  void beforeKick();
  void resolve(int index, Overflow& earliest);

  /// The body that wanted the most cycles beyond those allowed, if any did.
  const AwakeBody* shortestOfCycles() const;

  // The step's contacts of soft particles.
  const ContactList& collectColliderContacts();
  const ContactList& collectPairContacts();
  /// Makes the step part of the state, and returns each awake soft body's motion for the sleep
  /// test.
  std::span<const IslandSleep::Whole> finish();

 private:
  struct Drift {
    Vec3 velocity;  // The mean.
    Vec3 firstPosition;
    bool isSlow = false;
  };

  struct Scratch {
    IslandSolver solver;
    Overflow earliest;
    std::vector<Vec3> starts;
    std::vector<RowRange> ranges;
    std::vector<std::vector<SoftContact>> contacts;  // Lent to each body of a group.
  };

  SoftSubstep substepAt(const WorldSettings& settings, int index) const;
  Course courseOf(const SoftIsland& island, const SoftSubstep& substep, bool hasOnlyGravity) const;
  /// Calls `visit(group, scratch, workers)` for each, across threads.
  template <class Visit>
  void forEachGroup(std::span<const IslandGroup> groups, int substeps, Overflow& earliest,
                    Visit visit);
  void stepAllSubsteps(StepJob job, IslandGroup group, Scratch& scratch,
                       const Workers& workers) const;
  Drift driftOf(const AwakeBody& body) const;
  void wakeByPins();
  void wakeByWind();
  IslandSleep::Whole wholeOf(const AwakeBody& body) const;

  WorldState& world_;
  const Obstacles& obstacles_;
  Workers workers_;
  std::optional<std::uint64_t> restingRevision_;  // When no body was last seen partly awake.
  SoftRoster roster_;
  bool isListed_ = false;  // By `begin`, with none woken since.
  SoftNeighbours neighbours_;
  SoftIslands islands_;
  Air air_;
  PerRun<Scratch> scratch_{1};
  Scratch largeScratch_;
  Column<RowRange> isolatedRows_;
  Column<std::uint8_t> leftOut_;
  Column<Drift> driftsBefore_;  // By slot.
  Column<MemberPair> links_;
  Column<std::pair<std::span<const SoftTouch>, std::size_t>> touches_;  // And their first contact.
  ContactList colliderContacts_;
  Column<IslandSleep::Whole> wholes_;
};

}  // namespace fieldstep::detail
