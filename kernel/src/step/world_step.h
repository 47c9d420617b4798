#pragma once

#include <optional>

#include "kernel/src/motion/world_gravity.h"
#include "kernel/src/state/world_state.h"
#include "kernel/src/step/contact_resolver.h"
#include "kernel/src/step/step.h"

namespace fieldstep::detail {

struct PairSampling;

/// What a field plan needs to know of the awake rows.
BodySummary summarise(const BodyArena& bodies);

/// Steps of one world with no hook between them: it plans on construction, and steps in `run`. The
/// caller looks for a failure afterwards. Use it in the standard floating-point mode.
class WorldStep {
 public:
  WorldStep(WorldState& world, std::uint64_t steps);

  /// Whether users' code will be called that must stay on the calling thread.
  bool needsCallingThread() const { return world_.plan.hasImpureFields() || world_.hasHooks(); }
  /// How many parallel tasks the call has enough work for.
  std::size_t usefulTasks() const;

  /// With `foreign`, that stands in for the world's own contacts.
  void run(const Workers& workers, const UpcomingRows& upcoming = {},
           ContactResolver* foreign = nullptr);

 private:
  friend void takeStep<>(WorldStep& bodies);
  friend Overflow takeSubsteps<>(WorldStep& bodies);

  // The parts of takeStep.
  void begin();
  bool actsBetweenSubsteps() const { return contacts_ != nullptr || (ownersMove_ && rows_ != 0); }
  bool hasImpureFields() const {
    return rows_ != 0 && (world_.plan.hasImpureFields() || pairs_ != nullptr);
  }
  void prepare(int substep, Overflow& earliest);
  void sampleImpureFields(double time);
  Overflow integrate();
  void resolveAndRotate(Overflow& earliest);
  bool isInVain() const;
  bool startsOverWithMoreSubsteps(Overflow& overflow);
  void undo() noexcept;
  void commit(Overflow overflow);

  void beginTurnover();
  void beginAttempt();
  void stepUndisturbed(Overflow& earliest);
  Overflow integrate(std::span<const RowRange> ranges);
  void takeUpLoans();
  void takeUpPairs();
  PairSampling pairSampling(double time) const;
  const FieldList& fields() const;
  std::uint64_t chooseSubsteps();
  void watchPaces();
  bool contactsFellShort(const Overflow& overflow);
  Overflow close();
  void plan();
  void planGravityFields();
  void setUpJob(std::uint64_t steps);
  void keepEverything();
  void keepMotion();
  void admitWoken();
  Overflow moveLatecomers() const;
  Overflow rotate();
  std::size_t tasksFor(std::size_t rows, std::uint64_t steps, int substeps) const;

  StepJob job;  // NOLINT(readability-identifier-naming): takeStep reads it.
  WorldState& world_;
  std::uint64_t steps_;  // Still to take.
  FieldWatch* fieldWatch_ = nullptr;
  LentFields* lent_ = nullptr;
  PairForces* pairs_ = nullptr;
  Workers workers_;
  ContactResolver* foreign_ = nullptr;
  ContactResolver* contacts_ = nullptr;
  Births* births_ = nullptr;
  Deaths* deaths_ = nullptr;
  const GravityPlan* gravity_ = nullptr;
  std::optional<GravityWatch> watch_;
  std::span<const RowRange> steppedRows_;  // In order: those that have taken all of this step.
  std::size_t rows_ = 0;                   // Those that were awake when the fields were planned.
  std::size_t awakeRows_ = 0;              // The same, with those that contacts have woken since.
  std::size_t fewestTasks_ = 0;  // Contacts keep the threads awake, and the rows in their caches.
  bool keepsMotion_ = false;     // Of the step's start.
  bool keepsEverything_ = false;
  std::uint64_t chosenFor_ = 0;  // How many steps the substeps suit.
  SubstepWatch* paces_ = nullptr;
  bool isPlanned_ = true;
  bool rotates_ = false;
  bool ownersMove_ = false;
  bool isOrdered_ = false;  // Whether the world's rowsById is up to date.
};

}  // namespace fieldstep::detail
