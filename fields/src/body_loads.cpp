#include "fields/src/body_loads.h"

#include "fields/src/custom_sampling.h"
#include "fields/src/formula_inputs.h"
#include "fields/src/simd/formula_dispatch.h"
#include "fields/src/simd/volumes.h"
#include "fieldstep/custom_field.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {
namespace {

bool actsOn(const FieldOptions& options, const SampledBody& body, double time) {
  return options.enabled && (options.groups & body.groups) != 0 && time >= options.startTime &&
         time < options.stopTime;
}

double wakingTime(const FieldOptions& options, double time, double until) {
  return time < options.startTime && options.startTime < until ? options.startTime : time;
}

Vec3 torqueOf(const FieldEntry& entry, const SampledBody& body, double time) {
  return entry.field.sampleTorque(body.position, body.velocity, body.angularVelocity, time);
}

Vec3 runFor(const FormulaCall& call, const SampledBody& body, double time) {
  const auto run = [&](const FormulaInputs& inputs) {
    const SingleCall single(call, inputs, body.row);
    return activeFieldKernels()
        .runOnce(single.call, body.position, body.velocity, body.mass, time)
        .vector;
  };
  return body.arena != nullptr ? run(ArenaInputs(*body.arena)) : run(FormulaInputs());
}

}  // namespace

Vec3 sampleOnce(const FieldOp& op, const SampledBody& body, double time) {
  if (op.custom != nullptr) {
    return sampleCustomOnce(op, body.position, body.velocity,
                            body.arena != nullptr ? body.arena->ids()[body.row] : body.row, time);
  }
  const scalar::Sample at{scalar::spread(body.position), scalar::spread(body.velocity), time};
  const auto evaluate = [&] {
    if (op.formula.kind == kRoutineKind) return scalar::spread(runFor(op.call, body, time));
    scalar::Real3 value{};
    scalar::withFormula(op.formula, [&](const auto& formula) { value = valueOf(formula(at)); });
    return value;
  };
  const auto [x, y, z] =
      op.volumeCount == 0 ? evaluate() : scalar::confine(op, at.position, evaluate);
  return {x, y, z};
}

Vec3 FieldData::sampleTorque(Vec3 position, Vec3 velocity, Vec3 angularVelocity,
                             double time) const {
  return mayGiveTorque() ? custom->sampleTorque(position, velocity, angularVelocity, time) : Vec3{};
}

ListTraits::ListTraits(const FieldEntries& entries, double time, double until) {
  for (const FieldEntry& entry : entries.inOrder) {
    const FieldOptions options = entry.effectiveOptions();
    const bool willWake = options.wakesSleepingBodies && options.enabled && time < options.stopTime;
    torque |= entry.field.mayGiveTorque();
    willWakeSleepers |= willWake;
    wakesSleepers |= willWake && wakingTime(options, time, until) >= options.startTime;
    impure |= entry.field.formula.kind == kPrecomputedKind;
  }
}

double potentialEnergyOf(const SampledBody& body, const FieldEntries& entries, double time) {
  const scalar::Real3 position = scalar::spread(body.position);
  double sum = 0;
  for (const FieldEntry& entry : entries.inOrder) {
    if (!actsOn(entry.options, body, time) || !entry.field.volumes.empty()) continue;
    scalar::withFormula(entry.field.formula, [&](const auto& formula) {
      if constexpr (requires { formula.potential(position); })
        sum += formula.potential(position) * (entry.units == Units::Acceleration ? body.mass : 1);
    });
  }
  return sum;
}

Vec3 torqueOn(const SampledBody& body, const FieldEntries& entries, double time) {
  Vec3 sum;
  for (const FieldEntry& entry : entries.inOrder) {
    if (entry.field.mayGiveTorque() && actsOn(entry.options, body, time)) {
      sum += torqueOf(entry, body, time);
    }
  }
  return sum;
}

Load wakingLoadOn(const SampledBody& body, const FieldEntries& entries, double from, double until) {
  Load sum;
  for (const FieldEntry& entry : entries.inOrder) {
    const FieldOptions options = entry.effectiveOptions();
    const double time = wakingTime(options, from, until);
    if (!options.wakesSleepingBodies || !actsOn(options, body, time)) continue;
    const double scale = entry.units == Units::Acceleration ? body.mass : 1;
    if (scale != 0) sum.force += sampleOnce(entry.field.op(), body, time) * scale;
    if (entry.field.isThermal()) {
      FieldOp heat = entry.field.op();
      heat.call = entry.field.callOf(*entry.field.compiled->heat);
      sum.isHeated |= sampleOnce(heat, body, time).x > 0;
    }
    sum.torque += torqueOf(entry, body, time);
  }
  return sum;
}

}  // namespace fieldstep::detail
