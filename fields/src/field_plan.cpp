#include "fields/src/field_plan.h"

#include <algorithm>

#include "fields/src/custom_sampling.h"
#include "fields/src/field_entries.h"
#include "fields/src/simd/formulas.h"

namespace fieldstep::detail {
namespace {

constexpr std::size_t kHeavyOpCost = 16;

bool isImpure(const FieldOp& op) {
  return op.custom != nullptr && op.formula.kind == FieldKind::Precomputed;
}

bool isLight(const FieldOp& op) {
  return op.formula.kind <= FieldKind::Vortex && op.volumeCount == 0 && !op.skipsMassless &&
         !op.masked && !op.timed;
}

}  // namespace

FieldPlan::FieldPlan(std::pmr::memory_resource& memory)
    : impureValues_(memory), gathered_(memory), gatheredRows_(memory) {}

bool FieldPlan::update(const FieldList& fields, const BodySummary& bodies, double firstTime,
                       double lastTime) {
  if (revision_ == FieldListAccess::revision(fields) && bodies_ == bodies) return false;
  revision_ = 0;
  bodies_ = bodies;
  impureCount_ = cost_ = 0;
  hasDrag_ = mayThrow_ = false;
  ops_.clear();
  ops_.reserve(fields.size() + 1);

  bool dependsOnTime = false;
  for (const FieldEntry& entry : FieldListAccess::inside(fields).inOrder) {
    const FieldOptions options = entry.effectiveOptions();
    append(entry, options, firstTime, lastTime);
    dependsOnTime |= options.startTime != FieldOptions{}.startTime ||
                     options.stopTime != FieldOptions{}.stopTime;
  }
  if (bodies.queuedForces != nullptr) {
    ops_.push_back({.formula = {.kind = FieldKind::Precomputed}, .values = bodies.queuedForces});
  }

  impureValues_.resize(impureCount_ * 3 * bodies.count);
  std::size_t column = 0;
  for (FieldOp& op : ops_) {
    if (isImpure(op)) op.values = impureValues_.data() + column++ * 3 * bodies.count;
  }

  const auto lightCount = std::find_if_not(ops_.rbegin(), ops_.rend(), isLight) - ops_.rbegin();
  const FieldOp* end = ops_.data() + ops_.size();
  const bool gyrates =
      std::any_of(ops_.begin(), ops_.end(), [](const FieldOp& op) { return op.gyrates; });
  program_ = {ops_.data(), gyrates ? end : end - lightCount, end,
              gyrates ? bodies.samplingInterval : 0};
  if (!dependsOnTime) revision_ = FieldListAccess::revision(fields);
  return true;
}

void FieldPlan::append(const FieldEntry& entry, const FieldOptions& options, double firstTime,
                       double lastTime) {
  const std::uint32_t presentGroups = bodies_.groupsVary ? kAllGroups : bodies_.sharedGroups;
  if (!options.enabled || (options.groups & presentGroups) == 0) return;
  if (lastTime < options.startTime || firstTime >= options.stopTime) return;

  FieldOp& op = ops_.emplace_back(entry.field.op());
  op.byMass = entry.units == Units::Acceleration && !bodies_.unitMass;
  op.skipsMassless = op.byMass && bodies_.mayHaveMassless;
  op.masked = bodies_.groupsVary && (options.groups != kAllGroups || bodies_.mayHaveUngrouped);
  op.gyrates = op.formula.kind == FieldKind::Magnetic && bodies_.samplingInterval != 0;
  op.groups = options.groups;
  op.timed = firstTime < options.startTime || lastTime >= options.stopTime;
  op.startTime = options.startTime;
  op.stopTime = options.stopTime;

  impureCount_ += isImpure(op) ? 1 : 0;
  cost_ += op.formula.kind < FieldKind::Grid ? 1 : kHeavyOpCost;
  hasDrag_ |= scalar::dragCoefficient(op.formula) != 0;
  mayThrow_ |= entry.field.mayThrow;
}

void FieldPlan::sampleImpureFields(const SampledBodies& bodies, const std::uint32_t* order,
                                   double time) {
  const std::size_t doubles = 3 * bodies.count;
  for (const FieldOp& op : ops_) {
    if (!isImpure(op) || !scalar::actsAt(op, time)) continue;
    GatherScratch scratch;
    if (needsGather(op, order)) {
      gatheredRows_.resize(bodies.count);
      gathered_.resize(3 * doubles);
      double* room = gathered_.data();
      scratch = {gatheredRows_.data(), room, room + doubles, room + 2 * doubles};
    }
    double* values = impureValues_.data() + (op.values - impureValues_.data());
    sampleCustom(op, bodies, order, time, scratch, values);
  }
}

}  // namespace fieldstep::detail
