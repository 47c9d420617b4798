#include "kernel/src/drag_warning.h"

#include <algorithm>

#include "fields/src/simd/formulas.h"
#include "kernel/src/simd/sampling_time.h"
#include "layouts/src/body_arena.h"
#include "layouts/src/text.h"
#include "layouts/src/warn.h"

namespace fieldstep::detail {

void DragWarning::measure(const FieldProgram& program) {
  // Fields that reach every body add up. Of those that reach only some, count the strongest.
  Rates everywhere;
  Rates local;
  for (const FieldOp* op = program.begin; op != program.end; ++op) {
    const double coefficient = scalar::dragCoefficient(op->formula);
    const auto units = op->byMass ? &Rates::acceleration : &Rates::force;
    if (op->volumeCount != 0 || op->masked || op->timed) {
      local.*units = std::max(local.*units, coefficient);
    } else {
      everywhere.*units += coefficient;
    }
  }
  peak_ = {everywhere.force + local.force, everywhere.acceleration + local.acceleration};
}

void DragWarning::check(const WorldSettings& settings, BodyArena& bodies,
                        std::atomic<bool>* givenByAny) {
  if (given_ || settings.stableDrag) return;
  const auto stiffness = [&](double mass) {
    return (std::max(peak_.force, 0.0) / mass + peak_.acceleration) *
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
