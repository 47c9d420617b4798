#include "kernel/src/step/substep_watch.h"

#include <algorithm>

#include "kernel/src/step/step.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// Enough to repay the copy from which they may have to be taken again.
constexpr std::uint64_t kMostWatchedAtOnce = 64;
/// What is held is halved after so many steps that need under that share of it.
constexpr int kCalmStepsToHalve = 600;
constexpr double kCalmShare = 0.4;
/// Of a new count over the need, so that one which creeps up seldom changes it.
constexpr double kSubstepHeadroom = 1.25;
constexpr int kUnknownSubsteps = -1;

}  // namespace

std::uint64_t SubstepWatch::begin(const FieldPlan& plan, const WorldSettings& settings,
                                  const Clock& clock, std::uint64_t steps, double lightestMass,
                                  HeldSubsteps held, bool warned, WorldSettings& ofStep) {
  held_ = plan.hasVaryingPace() ? held : HeldSubsteps{};
  least_ = settings.substeps;
  perPace_ = settings.dt / kMostPhase;
  before_ = 0;
  if (held_.calmSteps >= kCalmStepsToHalve) {
    if (held_.count > ofStep.substeps) before_ = held_.count;
    held_ = {held_.count / 2 > least_ ? held_.count / 2 : 0};
  }
  raise(ofStep);
  // A change of substeps disturbs an orbit less if it comes early. Heated bodies in a trap spread
  // further by half of what they creep in a substep.
  watch_.strictness = {plan.stiffness().hasNonlinearForce ? 4.0 : 1.0,
                       plan.stiffness().hasHeat ? 4.0 : 1.0};
  watch_.floor =
      std::min<double>(held_.count != 0 ? kCalmShare * held_.count : least_, ofStep.substeps) /
      perPace_;
  watch_.quickest = {};

  const bool isSettled = warned && held_.count == 0 && settings.maxSubsteps == least_ &&
                         ofStep.fieldSampling == FieldSampling::PerSubstep;
  const auto [now, end] = timesOfSteps(clock, settings.dt, steps);
  bounds_.forget({lightestMass, kInfinity});
  isWatching_ = plan.pace() != nullptr && !isSettled &&
                (plan.hasPairForces() ||
                 !bounds_.isBelow(*plan.pace(), {}, {now, end}, watch_.strictness, watch_.floor));
  if (singleSteps_ != 0) {
    --singleSteps_;
    return 1;
  }
  return held_.count != 0 || before_ != 0 ? 1
         : isWatching_                    ? std::min(steps, kMostWatchedAtOnce)
                                          : steps;
}

void SubstepWatch::raise(WorldSettings& ofStep) const {
  if (held_.count == 0) return;
  ofStep.substeps = std::max(ofStep.substeps, std::min(held_.count, mostSubstepsOf(ofStep)));
  ofStep.fieldSampling = FieldSampling::PerSubstep;
}

void SubstepWatch::watch(StepJob& job, const FieldPlan& plan, const SampledBodies& bodies,
                         Interval masses, const double* pairPaces) {
  watch_.quickest = {};
  watch_.firstPace = 0;
  // Euler's velocities lag by half a substep, so the kick between two lengths of it takes their
  // mean.
  const bool restaggers = before_ > 0 && job.settings.integrator == Integrator::SemiImplicitEuler &&
                          job.settings.fieldSampling == FieldSampling::PerSubstep &&
                          job.settings.substeps <= std::max(held_.count, least_);
  job.firstShare = restaggers ? (1.0 * job.settings.substeps / before_ + 1) / 2 : 1;
  watch_.program = plan.pace();
  job.paceWatch = isWatching_ && watch_.program != nullptr && bodies.count != 0 ? &watch_ : nullptr;
  watch_.pairPaces = pairPaces;
  watch_.hasSafeBox = false;
  if (job.paceWatch == nullptr || pairPaces != nullptr) return;
  bounds_.forget(masses);
  bounds_.measure(*watch_.program, bodies);
  const auto [now, end] = timesOfSteps(job.clock, job.settings.dt, job.steps);
  watch_.hasSafeBox = findSafeBox({now, end});
}

bool SubstepWatch::findSafeBox(Interval times) {
  if (!bounds_.isBelow(*watch_.program, bounds_.box(), times, watch_.strictness, watch_.floor))
    return false;
  for (const double growth : {1.0, 0.25, 0.05, 0.0}) {
    MotionBox& box = watch_.safeBox = bounds_.box();
    for (std::size_t which = 0; which < 2; ++which) {
      if (std::ranges::count(box.isBounded[which], true) == 0) continue;
      Vec3& least = box.least[which];
      Vec3& greatest = box.greatest[which];
      const double margin = growth * std::max(lengthOf(greatest - least), lengthOf(greatest));
      least = least - Vec3{margin, margin, margin};
      greatest += Vec3{margin, margin, margin};
    }
    if (bounds_.isBelow(*watch_.program, box, times, watch_.strictness, watch_.floor)) return true;
  }
  return false;
}

bool SubstepWatch::hasFallenShort(const StepJob& job) const {
  const WorldSettings& settings = job.settings;
  return watch_.quickest.pace > settings.substeps / perPace_ &&
         (settings.maxSubsteps == 0 || settings.substeps < settings.maxSubsteps);
}

bool SubstepWatch::fellShort(const StepJob& job, WorldSettings& ofStep, const char* noun,
                             bool& warned, const char* cause) {
  const int taken = job.settings.substeps;
  const double need = watch_.quickest.pace * perPace_;
  if (!(watch_.quickest.pace > taken / perPace_)) return false;
  if (job.steps != 1) {
    singleSteps_ = job.steps;
    return true;
  }
  const int most = mostSubstepsOf(ofStep);
  if (taken >= most && job.settings.fieldSampling == FieldSampling::PerSubstep) {
    checkReach({need, watch_.quickest.id, cause}, ofStep, noun, warned);
    return false;
  }
  if (before_ == 0) before_ = taken;
  // The last step cannot have led here: this is the first, or the world has been changed.
  if (watch_.firstPace > 2 * before_ / perPace_) before_ = kUnknownSubsteps;
  // An attempt that fell far short may have blown up, and so overstate the need.
  held_ = {static_cast<int>(
      std::min<double>({std::ceil(kSubstepHeadroom * need), 2.0 * taken, 1.0 * most}))};
  watch_.floor = kCalmShare * held_.count / perPace_;
  raise(ofStep);
  return true;
}

HeldSubsteps SubstepWatch::end(double patience) const {
  if (held_.count == 0 || watch_.quickest.pace > 0) return {held_.count};
  const int calmSteps = held_.calmSteps + 1;
  return {held_.count, 1.0 * calmSteps * held_.count < patience ? calmSteps : kCalmStepsToHalve};
}

}  // namespace fieldstep::detail
