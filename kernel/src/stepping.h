#pragma once

#include "kernel/src/workers.h"
#include "kernel/src/world_state.h"

namespace fieldstep::detail {

class ContactStep;
class ForeignContacts;

/// What a batch gives its worlds in place of their own.
struct BatchOptions {
  const std::shared_ptr<Executor>* executor = nullptr;
  std::atomic<bool>* warnedOfDrag = nullptr;
};

// World::advance, in its two forms.
void advanceWorld(World& world, std::uint64_t steps, const BatchOptions& batch = {});
std::uint64_t advanceWorldUntil(World& world, std::uint64_t steps, const std::atomic<bool>& stop,
                                const BatchOptions& batch = {});
StopStride strideOf(const WorldState& world);

/// The steps and their hooks, with no check before or after.
void takeSteps(World& world, std::uint64_t steps, const BatchOptions& batch, AbandonFlag abandon);

/// Throws unless the world can take that many steps now.
void checkReadyFor(WorldState& world, std::uint64_t steps);

/// Steps of one world with no hook between them: it plans on construction, and steps in `run`. The
/// caller looks for a failure afterwards. Use all of this in the standard floating-point mode.
class Advance {
 public:
  Advance(WorldState& world, std::uint64_t steps, std::atomic<bool>* warnedOfDrag);

  /// Whether users' code will be called that must stay on the calling thread.
  bool needsCallingThread() const { return world_.plan.hasImpureFields() || world_.hasHooks(); }

  /// How many parallel tasks the call has enough work for.
  std::size_t usefulTasks() const { return tasksFor(steps_, world_.settings.substeps); }

  /// Splits large work over `executor`, or over the default one if that is null.
  void run(const std::shared_ptr<Executor>& executor, AbandonFlag abandon);
  void runOnThisThread(const UpcomingRows& upcoming);
  /// As `run`, for one step.
  void runWith(ForeignContacts& contacts);

 private:
  std::size_t tasksFor(std::uint64_t steps, int substeps) const;
  void plan();
  void planGravityFields();
  void takeSteps();
  /// Returns whether the plan still holds.
  bool takeFreeSteps(bool planned);
  void takeContactStep(ContactStep& contacts);
  Overflow takeContactSubsteps(ContactStep& contacts, std::optional<GravityWatch>& watch);
  Overflow takeForeignSubsteps(ForeignContacts& contacts, std::optional<GravityWatch>& watch);
  Overflow translate(std::uint64_t steps);
  Overflow rotate();
  void finishSteps(std::uint64_t steps, const Overflow& overflow);
  void holdStart(StepJob& job);
  Overflow stepInParts(const StepJob& job);
  Overflow takePart(StepJob job, int firstSubstep, int endSubstep);
  Overflow runJob(const StepJob& job);
  Overflow moveLatecomers(StepJob job, int substep);
  template <class Work>
  Overflow overTiles(std::size_t rows, std::size_t tasks, Work work);
  StepJob makeJob(std::uint64_t steps) const;

  WorldState& world_;
  std::uint64_t steps_;  // Still to take.
  const StepKernels& kernels_;
  std::atomic<bool>* warnedOfDrag_;
  Workers workers_;
  UpcomingRows upcoming_;
  const GravityPlan* gravity_ = nullptr;
  std::span<const RowRange> steppedRows_;  // In order: those that have taken all of this step.
  std::size_t plannedRows_ = 0;            // Those that were awake when the fields were planned.
  std::size_t fewestTasks_ = 0;  // Contacts keep the threads awake, and the rows in their caches.
  bool ownersMove_ = false;
  bool ordered_ = false;  // Whether the world's rowsById is up to date.
};

}  // namespace fieldstep::detail
