#pragma once

#include "fields/src/field_plan.h"
#include "kernel/src/motion/step_job.h"
#include "kernel/src/state/held_substeps.h"

namespace fieldstep::detail {

inline constexpr const char* kFormulaCause = "to follow a formula where it changes quickly";

/// How many substeps formulas and pair forces need. That depends on where bodies go, so a step is
/// watched, and is taken again if it fell short. Bounds spare most bodies that look, and change no
/// result. Its calls come in this order, in the standard floating-point mode.
class SubstepWatch {
 public:
  /// Raises `ofStep` to what is held, and returns how many of the steps may go at once.
  std::uint64_t begin(const FieldPlan& plan, const WorldSettings& settings, const Clock& clock,
                      std::uint64_t steps, double lightestMass, HeldSubsteps held, bool warned,
                      WorldSettings& ofStep);
  /// Whether the bodies may have to be put back.
  bool isWatching() const { return isWatching_; }

  /// Opens each attempt, once the job is set up. The plan's inputs have a row for each of `bodies`.
  void watch(StepJob& job, const FieldPlan& plan, const SampledBodies& bodies, Interval masses,
             const double* pairPaces = nullptr);
  /// Whether the rest of the attempt would be in vain.
  bool hasFallenShort(const StepJob& job) const;
  /// Whether the attempt fell short. If so, the next is of one step, with `ofStep`. It throws or
  /// warns as checkReach does.
  bool fellShort(const StepJob& job, WorldSettings& ofStep, const char* noun, bool& warned,
                 const char* cause = kFormulaCause);
  /// What to hold once the steps are taken. It is halved early, after calm steps that have taken
  /// `patience` substeps in all.
  HeldSubsteps end(double patience = kInfinity) const;

 private:
  void raise(WorldSettings& ofStep) const;
  bool findSafeBox(Interval times);

  PaceWatch watch_;
  PaceBounds bounds_;
  HeldSubsteps held_;
  int least_ = 0;
  int before_ = 0;      // The substeps of the last step, if their number changes now. Otherwise 0.
  double perPace_ = 0;  // The substeps that a pace of 1/s needs.
  bool isWatching_ = false;
  std::uint64_t singleSteps_ = 0;  // Still to take, since many at once fell short.
};

}  // namespace fieldstep::detail
