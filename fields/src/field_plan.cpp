#include "fields/src/field_plan.h"

#include <algorithm>
#include <utility>

#include "fields/src/custom_sampling.h"
#include "fields/src/field_entries.h"
#include "fields/src/field_kinds.h"
#include "fields/src/simd/formula_dispatch.h"
#include "fields/src/simd/volumes.h"

namespace fieldstep::detail {
namespace {

constexpr std::size_t kCostlyOp = 16;
constexpr std::size_t kColumnOps = 2;  // The pair forces, and the queued ones.

bool isImpure(const FieldOp& op) {
  return op.custom != nullptr && op.formula.kind == kPrecomputedKind;
}

std::size_t inputCountOf(const FieldList& fields) {
  std::size_t count = 0;
  for (const FieldEntry& entry : FieldListAccess::inside(fields).inOrder)
    count += entry.field.inputCount();
  return count;
}

std::size_t countWithVolumes(const FieldList& fields) {
  return static_cast<std::size_t>(
      std::ranges::count_if(FieldListAccess::inside(fields).inOrder,
                            [](const FieldEntry& entry) { return !entry.field.volumes.empty(); }));
}

std::size_t costOf(const FieldOp& op) {
  const CompiledFormula* formula = op.call.source;
  if (formula == nullptr) return op.formula.isCostly ? kCostlyOp : 1;
  return 1 + formula->force->cost() + (formula->heat ? kCostlyOp : 0);
}

/// `whole` is what the program would cost without its zones.
std::size_t culledCost(const FieldProgram& program, std::size_t whole) {
  if (program.zones == nullptr) return whole;
  const ZoneTable& zones = *program.zones;
  auto cost = static_cast<std::size_t>((1 + zones.candidates) * zones.candidateCost);
  for (const std::uint32_t* wide = zones.wide; *wide != zones.count; ++wide)
    cost += costOf(*program.passes[*wide].op);
  return std::min(cost + costOf(*program.passesEnd[-1].op), whole);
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

  const auto isRoutine = [](const FieldOp& op) { return op.formula.kind == kRoutineKind; };
  const auto readsMass = [&](const FieldOp& op) {
    return op.byMass || (isRoutine(op) && op.call.source->readsMass);
  };
  const FieldOp& first = *passes.front().op;
  return {.begin = ops.data(),
          .end = end,
          .passes = passes.data(),
          .passesEnd = passes.data() + passes.size(),
          .isOneLoop =
              passes.size() == 1 && !first.isLimited && !first.isColumn && !first.formula.readsTime,
          .gyrates = magnetic != 0,
          .readsMass = magnetic != 0 || std::ranges::any_of(ops, readsMass),
          .hasRoutines = std::ranges::any_of(ops, isRoutine)};
}

}  // namespace

FieldPlan::FieldPlan(std::pmr::memory_resource& memory)
    : gatheredInputs_(memory),
      gatheredIds_(memory),
      impureValues_(memory),
      gathered_(memory),
      gatheredRows_(memory),
      zoneRows_(memory) {}

void FieldPlan::reserve(const FieldList& fields, std::size_t bodies) {
  ops_.reserve(fields.size() + kColumnOps);
  passes_.reserve(ops_.capacity() + 1);
  if (program_.begin != ops_.data()) revision_ = 0;
  if (zones_.reserve(passes_.capacity(), countWithVolumes(fields))) revision_ = 0;
  std::size_t impure = 0;
  for (const FieldEntry& entry : FieldListAccess::inside(fields).inOrder)
    impure += entry.field.formula.kind == kPrecomputedKind ? 1 : 0;
  if (impure * 3 * bodies > impureValues_.capacity()) revision_ = 0;
  impureValues_.reserve(impure * 3 * bodies);
  if (zones_.hasRoom()) zoneRows_.reserve(passes_.capacity(), impure, bodies);
  if (inputCountOf(fields) > inputs_.capacity()) revision_ = 0;
  inputs_.reserve(inputCountOf(fields));
  gatheredInputs_.reserve(inputCountOf(fields) * bodies);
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
  ops_.reserve(fields.size() + kColumnOps);
  for (std::size_t at = 0; sides_ && at < std::size(kSides); ++at)
    ((*sides_).*kSides[at]).ops.clear();
  const FieldEntries& entries = FieldListAccess::inside(fields);
  stiffness_ = {entries, kAllGroups, firstTime, lastTime};
  noiseSeed_ = 0;
  hasFormulas_ = std::ranges::any_of(entries.inOrder, [](const FieldEntry& entry) {
    return entry.field.compiled && entry.options.enabled;
  });
  inputs_.resize(inputCountOf(fields));

  bool dependsOnTime = false;
  const Attribute* inputs = inputs_.data();
  for (const FieldEntry& entry : entries.inOrder) {
    const FieldOptions options = entry.effectiveOptions();
    FieldOp op = entry.field.magnetic && bodies.steps ? entry.field.opOf(*entry.field.magnetic)
                                                      : entry.field.op();
    op.entry = static_cast<std::uint32_t>(&entry - entries.inOrder.data());
    op.call.inputs = std::exchange(inputs, inputs + entry.field.inputCount());
    append(entry, op, firstTime, lastTime);
    constexpr std::uint64_t kOddFactor = 0x9E3779B97F4A7C15;
    if (entry.field.isThermal())
      noiseSeed_ = noiseSeed_ * kOddFactor + entry.field.compiled->parameters.seed;
    dependsOnTime |= options.startTime != FieldOptions{}.startTime ||
                     options.stopTime != FieldOptions{}.stopTime;
  }
  for (const double* column : {bodies.pairForces, bodies.queuedForces}) {
    if (column == nullptr) continue;
    ops_.push_back({.formula = {.kind = kPrecomputedKind, .isCostly = true},
                    .isColumn = true,
                    .values = column});
  }

  impureValues_.resize(impureCount_ * 3 * bodies.count);
  std::size_t column = 0;
  for (FieldOp& op : ops_) {
    if (isImpure(op)) op.values = impureValues_.data() + column++ * 3 * bodies.count;
  }

  program_ = groupIntoPasses(ops_, passes_);
  for (std::size_t at = 0; sides_ && at < std::size(kSides); ++at) {
    SideProgram& one = (*sides_).*kSides[at];
    one.program = groupIntoPasses(one.ops, one.passes);
  }
  cull(countWithVolumes(fields));
  if (!dependsOnTime) revision_ = FieldListAccess::revision(fields);
}

void FieldPlan::cull(std::size_t withVolumes) {
  samplesInZones_ = false;
  zones_.reserve(passes_.capacity(), withVolumes);
  if (!zones_.hasRoom()) return;
  zoneRows_.reserve(passes_.capacity(), impureCount_, bodies_.count);
  // With heat, a step may sample a tile at other places than those that impure fields were shown.
  zones_.cull(program_, bodies_.count, !stiffness_.hasHeat);
  cost_ = culledCost(program_, cost_);
  for (std::size_t at = 0; sides_ && at < std::size(kSides); ++at) {
    SideProgram& one = (*sides_).*kSides[at];
    one.zones.reserve(one.passes.capacity(), std::min(withVolumes, one.ops.capacity()));
    one.zones.cull(one.program, bodies_.count);
  }

  if (program_.zones == nullptr || impureCount_ == 0) return;
  const std::uint32_t* wide = program_.zones->wide;
  for (std::uint32_t zone = 0; zone < program_.zones->count; ++zone) {
    if (zone == *wide) {
      ++wide;
    } else if (isImpure(*passes_[zone].op)) {
      samplesInZones_ = ops_[passes_[zone].op - ops_.data()].isSampledInZone = true;
    }
  }
}

const FieldProgram* FieldPlan::pace() const {
  static constexpr FieldProgram kNothing;
  const FieldProgram* own = side(&SidePrograms::pace);
  return !hasVaryingPace() ? nullptr : own != nullptr ? own : &kNothing;
}

void FieldPlan::bind(const FormulaInputs& inputs, std::span<const std::uint32_t> rows) {
  if (inputs_.empty()) return;
  gatheredInputs_.resize(inputs_.size() * rows.size());
  std::size_t index = 0;
  for (const FieldEntry& entry : FieldListAccess::inside(*list_).inOrder) {
    for (std::size_t input = 0; input < entry.field.inputCount(); ++input, ++index) {
      if (!entry.options.enabled) continue;
      Attribute& column = inputs_[index] = inputs.columnFor(*entry.field.compiled, input);
      if (rows.empty() || column.perRow == nullptr) continue;
      double* const own = gatheredInputs_.data() + index * rows.size();
      std::ranges::transform(rows, own, [&](std::uint32_t row) { return column.perRow[row]; });
      column.perRow = own;
    }
  }
}

void FieldPlan::append(const FieldEntry& entry, FieldOp op, double firstTime, double lastTime) {
  const FieldOptions options = entry.effectiveOptions();
  const std::uint32_t presentGroups = bodies_.groupsVary ? kAllGroups : bodies_.sharedGroups;
  if (!options.enabled || (options.groups & presentGroups) == 0) return;
  if (lastTime < options.startTime || firstTime >= options.stopTime) return;

  op.call.isNonlinearForce = entry.field.compiled && entry.field.compiled->isNonlinearForce;
  op.call.isForce = entry.units == Units::Force;
  op.byMass = entry.units == Units::Acceleration && !bodies_.unitMass;
  op.skipsMassless = op.byMass && bodies_.mayHaveMassless;
  op.masked = bodies_.groupsVary && (options.groups != kAllGroups || bodies_.mayHaveUngrouped);
  op.gyrates = entry.field.magnetic && bodies_.steps;
  op.groups = options.groups;
  op.timed = firstTime < options.startTime || lastTime >= options.stopTime;
  op.isBrief = op.timed && options.stopTime - options.startTime <= bodies_.briefWindow;
  op.startTime = options.startTime;
  op.stopTime = options.stopTime;
  if (bodies_.periods != Vec3{}) wrapGrid(op.formula, bodies_.periods);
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

  if (bodies_.steps) appendToSides(entry, op);

  impureCount_ += isImpure(op) ? 1 : 0;
  cost_ += costOf(op);
  hasDrag_ |= op.formula.drag != 0;
  mayThrow_ |= entry.field.mayThrow;
}

FieldOp& FieldPlan::addTo(SideProgram SidePrograms::*which, const FieldOp& op) {
  if (!sides_) sides_ = std::make_unique<SidePrograms>();
  return ((*sides_).*which).ops.emplace_back(op);
}

void FieldPlan::appendToSides(const FieldEntry& entry, const FieldOp& op) {
  const FieldData& field = entry.field;
  if (op.formula.isQuadratic && op.formula.drag > 0 && field.air) {
    addTo(&SidePrograms::linearised, op).formula =
        compileFormula(WindParameters{field.air->linear.target, op.formula.drag});
  }
  if (field.isThermal()) {
    FieldOp& heat = addTo(&SidePrograms::heat, op);
    heat.call.routine = &field.compiled->heat->routine();
    heat.formula.drag = 0;
  }
  if (field.compiled) {
    FieldOp& pace = addTo(&SidePrograms::pace, op);
    pace.call.routine = &field.compiled->pace->routine();
    pace.gyrates = pace.timed = pace.isBrief = false;  // It counts in each step that it touches.
  } else if (hasVaryingPace() && op.formula.linear.form != Linear::Form::None &&
             op.formula.drag > 0) {
    addTo(&SidePrograms::pace, op).formula = {.drag = op.formula.drag,
                                              .linear = {Linear::Form::TowardVelocity}};
  }
  if (hasVaryingPace() && op.formula.springRate > 0) {
    addTo(&SidePrograms::pace, op).formula =
        compileFormula(UniformParameters{{op.formula.springRate, 0, 0}});
  }
}

void FieldPlan::sampleImpureFields(const SampledBodies& bodies, const std::uint32_t* order,
                                   double time, const SamplingSpan& span) {
  const std::size_t doubles = 3 * bodies.count;
  if (samplesInZones_) zoneRows_.find(program_, bodies, order);
  for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
    const FieldOp& op = *passes_[pass].op;
    if (!isImpure(op) || scalar::shareAt(op, time, span) == 0) continue;
    GatherScratch scratch;
    if (needsGather(op, order)) {
      gatheredRows_.resize(bodies.count);
      gathered_.resize(3 * doubles);
      gatheredIds_.resize(op.readsIds ? bodies.count : 0);
      double* room = gathered_.data();
      scratch = {gatheredRows_.data(), room, room + doubles, room + 2 * doubles,
                 gatheredIds_.data()};
    }
    double* values = impureValues_.data() + (op.values - impureValues_.data());
    const double at = scalar::timeWithin(op, time);
    if (op.isSampledInZone) {
      const std::span rows = zoneRows_.ofPass(pass);
      sampleCustomAmong(op, bodies, rows.data(), rows.size(), at, scratch, values);
    } else {
      sampleCustom(op, bodies, order, at, scratch, values);
    }
  }
}

}  // namespace fieldstep::detail
