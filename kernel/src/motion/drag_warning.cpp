#include "kernel/src/state/drag_warning.h"

#include <algorithm>

#include "fields/src/simd/formula_dispatch.h"
#include "fields/src/simd/volumes.h"
#include "kernel/src/motion/simd/sampling_time.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/support/text.h"
#include "layouts/src/support/warn.h"

namespace fieldstep::detail {
namespace {

template <class Parameters>
bool isKind(const FieldOp& op) {
  return op.formula.kind == FieldParameters(Parameters{}).index();
}

}  // namespace

void DragWarning::measure(const FieldProgram& program) {
  // Fields that reach every body add up. Of those that reach only some, count the strongest.
  Rates everywhere;
  Rates local;
  hasQuadratic_ = false;
  for (const FieldOp* op = program.begin; op != program.end; ++op) {
    const double coefficient = op->formula.drag;
    if (isKind<QuadraticDragParameters>(*op)) {
      hasQuadratic_ = true;
      continue;
    }
    const auto units = op->byMass ? &Rates::acceleration : &Rates::force;
    if (op->volumeCount != 0 || op->masked || op->timed ||
        !(isKind<DragParameters>(*op) || isKind<WindParameters>(*op))) {
      local.*units = std::max(local.*units, coefficient);
    } else {
      everywhere.*units += coefficient;
    }
  }
  peak_ = {everywhere.force + local.force, everywhere.acceleration + local.acceleration};
}

/// It depends on bodies' speeds. Looking at those costs as much as a step, so it is done seldom.
double DragWarning::quadraticStiffness(const WorldState& world) {
  constexpr std::uint64_t kStepsPerScan = 16;
  const bool isDue = world.stepCount >= nextScan_ || world.stepCount + kStepsPerScan < nextScan_;
  if (!hasQuadratic_ || !isDue) return 0;
  nextScan_ = world.stepCount + kStepsPerScan;

  const BodyArena& bodies = world.bodies;
  const FieldProgram& program = world.plan.program();
  double worst = 0;
  for (const FieldOp* op = program.begin; op != program.end; ++op) {
    if (!isKind<QuadraticDragParameters>(*op)) continue;
    for (std::size_t row = 0; row < bodies.awakeCount(); ++row) {
      if (op->masked && (op->groups & bodies.groups()[row]) == 0) continue;
      const scalar::Real3 position = scalar::spread(bodies.positions()[row]);
      const auto rate = [&] {
        return scalar::Real3{scalar::constantsOf<scalar::BuiltIn<QuadraticDragParameters>>(
                                 op->formula)({position, scalar::spread(bodies.velocities()[row])})
                                 .scale};
      };
      const double own = (op->volumeCount == 0 ? rate() : scalar::confine(*op, position, rate)).x;
      worst = std::max(worst, op->byMass ? own : own * bodies.inverseMasses()[row]);
    }
  }
  return worst * scalar::samplingInterval(world.settings);
}

void DragWarning::check(WorldState& world, std::atomic<bool>* givenByAny) {
  const WorldSettings& settings = world.settings;
  BodyArena& bodies = world.bodies;
  if (given_ || settings.stableDrag) return;
  const double quadratic = quadraticStiffness(world);
  const auto stiffness = [&](double mass) {
    return quadratic + (std::max(peak_.force, 0.0) / mass + peak_.acceleration) *
                           scalar::samplingInterval(settings);
  };
  const double limit = scalar::samplesHalfway(settings) ? 2 : 1;
  if (stiffness(bodies.lightestMassBound()) <= limit) return;
  const double worst = stiffness(bodies.findLightestMass());
  if (worst <= limit) return;

  given_ = true;
  if (givenByAny != nullptr && givenByAny->exchange(true)) return;
  warn("drag overshoots: coefficient * time between samplings / mass reaches " + toText(worst) +
       ", and above " + toText(limit) +
       " it reverses velocities. Turn on stable drag, or use more substeps");
}

}  // namespace fieldstep::detail
