#include "fields/src/field_plan.h"

#include <algorithm>
#include <utility>

#include "fields/src/custom_sampling.h"
#include "fields/src/field_entries.h"
#include "fields/src/simd/formula_dispatch.h"
#include "fields/src/simd/volumes.h"

namespace fieldstep::detail {
namespace {

constexpr std::size_t kCostlyOp = 16;

bool isImpure(const FieldOp& op) {
  return op.custom != nullptr && op.formula.kind == kPrecomputedKind;
}

/// The program points into both lists.
FieldProgram groupIntoPasses(const std::vector<FieldOp>& ops, std::vector<FieldPass>& passes) {
  const auto canRide = [](const FieldOp& op) {
    return op.formula.linear.form != Linear::Form::None && !op.isLimited && !op.gyrates;
  };
  passes.clear();
  passes.reserve(ops.capacity() + 1);
  std::size_t magnetic = 0;
  const FieldOp* const end = ops.data() + ops.size();
  for (const FieldOp* next = ops.data(); next != end; ++next) {
    const bool resumes = next->gyrates ? magnetic++ != 0 : passes.size() != magnetic;
    FieldPass pass{next, &kOpOfNothing, resumes ? kResumes : 0};
    if (next + 1 != end && canRide(*next) && !(resumes && next[1].isLimited)) {
      pass = {next + 1, next, pass.work | kCarries};
    } else if (next + 1 != end && canRide(next[1]) && !resumes && !next->gyrates) {
      pass = {next, next + 1, kCarries};  // The first two terms of a sum commute.
    }
    if ((pass.work & kCarries) != 0) ++next;
    if (pass.op->byMass || pass.rider->byMass) pass.work |= kScalesByMass;
    if (pass.op->isLimited) pass.work |= kSkips;
    if (pass.op->lastSoftVolume != nullptr || pass.op->isBrief) pass.work |= kWeighs;
    passes.push_back(pass);
  }
  if (passes.size() == magnetic) passes.push_back(kPassOfNothing);

  const FieldOp& first = *passes.front().op;
  return {.begin = ops.data(),
          .end = end,
          .passes = passes.data(),
          .passesEnd = passes.data() + passes.size(),
          .isOneLoop =
              passes.size() == 1 && !first.isLimited && !first.isColumn && !first.formula.readsTime,
          .gyrates = magnetic != 0,
          .readsMass = magnetic != 0 || std::any_of(ops.begin(), ops.end(),
                                                    [](const FieldOp& op) { return op.byMass; })};
}

}  // namespace

FieldPlan::FieldPlan(std::pmr::memory_resource& memory)
    : impureValues_(memory), gathered_(memory), gatheredRows_(memory) {}

void FieldPlan::reserve(const FieldList& fields, std::size_t bodies) {
  ops_.reserve(fields.size() + 1);
  passes_.reserve(ops_.capacity() + 1);
  if (program_.begin != ops_.data()) revision_ = 0;
  std::size_t impure = 0;
  for (const FieldEntry& entry : FieldListAccess::inside(fields).inOrder)
    impure += entry.field.formula.kind == kPrecomputedKind ? 1 : 0;
  if (impure * 3 * bodies > impureValues_.capacity()) revision_ = 0;
  impureValues_.reserve(impure * 3 * bodies);
}

void FieldPlan::update(const FieldList& fields, const BodySummary& bodies, double firstTime,
                       double lastTime) {
  if (revision_ == FieldListAccess::revision(fields) && list_ == &fields && bodies_ == bodies)
    return;
  list_ = &fields;
  revision_ = 0;
  bodies_ = bodies;
  impureCount_ = cost_ = 0;
  hasDrag_ = mayThrow_ = false;
  ops_.clear();
  ops_.reserve(fields.size() + 1);
  if (linearised_) linearised_->ops.clear();

  bool dependsOnTime = false;
  for (const FieldEntry& entry : FieldListAccess::inside(fields).inOrder) {
    const FieldOptions options = entry.effectiveOptions();
    append(entry, options, firstTime, lastTime);
    dependsOnTime |= options.startTime != FieldOptions{}.startTime ||
                     options.stopTime != FieldOptions{}.stopTime;
  }
  if (bodies.queuedForces != nullptr) {
    ops_.push_back({.formula = {.kind = kPrecomputedKind, .isCostly = true},
                    .isColumn = true,
                    .values = bodies.queuedForces});
  }

  impureValues_.resize(impureCount_ * 3 * bodies.count);
  std::size_t column = 0;
  for (FieldOp& op : ops_) {
    if (isImpure(op)) op.values = impureValues_.data() + column++ * 3 * bodies.count;
  }

  program_ = groupIntoPasses(ops_, passes_);
  if (linearised_) linearised_->program = groupIntoPasses(linearised_->ops, linearised_->passes);
  stiffness_ = {FieldListAccess::inside(fields), kAllGroups, firstTime, lastTime};
  if (!dependsOnTime) revision_ = FieldListAccess::revision(fields);
}

void FieldPlan::append(const FieldEntry& entry, const FieldOptions& options, double firstTime,
                       double lastTime) {
  const std::uint32_t presentGroups = bodies_.groupsVary ? kAllGroups : bodies_.sharedGroups;
  if (!options.enabled || (options.groups & presentGroups) == 0) return;
  if (lastTime < options.startTime || firstTime >= options.stopTime) return;

  FieldOp op = entry.field.op();
  op.byMass = entry.units == Units::Acceleration && !bodies_.unitMass;
  op.skipsMassless = op.byMass && bodies_.mayHaveMassless;
  op.masked = bodies_.groupsVary && (options.groups != kAllGroups || bodies_.mayHaveUngrouped);
  op.gyrates = std::holds_alternative<MagneticParameters>(entry.field.parameters) && bodies_.steps;
  op.groups = options.groups;
  op.timed = firstTime < options.startTime || lastTime >= options.stopTime;
  op.isBrief = op.timed && options.stopTime - options.startTime <= bodies_.briefWindow;
  op.startTime = options.startTime;
  op.stopTime = options.stopTime;
  if (op.gyrates) {
    op.formula = compileFormula(UniformParameters{
        scalar::constantsOf<scalar::BuiltIn<MagneticParameters>>(op.formula).chargedField});
  }
  const std::span volumes(op.volumes, op.custom == nullptr ? op.volumeCount : 0);
  if (!volumes.empty()) op.innerSquare = scalar::squareOnSphere(volumes.front().radius);
  for (const Volume& volume : volumes) {
    if (volume.falloff == 0) continue;
    op.isColumn |= op.lastSoftVolume != nullptr;  // A pass applies only one weight.
    op.lastSoftVolume = &volume;
  }
  if (op.isBrief) op.isColumn |= std::exchange(op.lastSoftVolume, nullptr) != nullptr;
  op.isColumn |= op.formula.isCostly;
  op.isLimited =
      !volumes.empty() || op.masked || op.skipsMassless || op.timed || op.formula.isBounded;
  const auto gyrates = [](const FieldOp& other) { return other.gyrates; };
  ops_.insert(op.gyrates ? std::partition_point(ops_.begin(), ops_.end(), gyrates) : ops_.end(),
              op);

  if (bodies_.steps && op.formula.isQuadratic && op.formula.drag > 0 && entry.field.air) {
    if (!linearised_) linearised_ = std::make_unique<Linearised>();
    linearised_->ops.emplace_back(op).formula =
        compileFormula(WindParameters{entry.field.air->linear.target, op.formula.drag});
  }

  impureCount_ += isImpure(op) ? 1 : 0;
  cost_ += op.formula.isCostly ? kCostlyOp : 1;
  hasDrag_ |= op.formula.drag != 0;
  mayThrow_ |= entry.field.mayThrow;
}

void FieldPlan::sampleImpureFields(const SampledBodies& bodies, const std::uint32_t* order,
                                   double time, const SamplingSpan& span) {
  const std::size_t doubles = 3 * bodies.count;
  for (const FieldOp& op : ops_) {
    if (!isImpure(op) || scalar::shareAt(op, time, span) == 0) continue;
    GatherScratch scratch;
    if (needsGather(op, order)) {
      gatheredRows_.resize(bodies.count);
      gathered_.resize(3 * doubles);
      double* room = gathered_.data();
      scratch = {gatheredRows_.data(), room, room + doubles, room + 2 * doubles};
    }
    double* values = impureValues_.data() + (op.values - impureValues_.data());
    sampleCustom(op, bodies, order, scalar::timeWithin(op, time), scratch, values);
  }
}

}  // namespace fieldstep::detail
