#include "fieldstep/field_list.h"

#include <optional>
#include <string>

#include "fields/src/field_entries.h"
#include "fields/src/field_plan.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

void checkTimeWindow(double startTime, double stopTime) {
  inStandardFloatMode([&] {
    if (std::isnan(startTime)) refuse("startTime", "a number", startTime);
    if (!(stopTime >= startTime)) refuse("stopTime", "no earlier than the start time", stopTime);
  });
}

FieldData& builtIn(FieldEntry& entry) {
  if (entry.field.custom)
    throw ParameterError("entry", "is a custom field, which has no parameters");
  if (entry.field.compiled)
    throw ParameterError("entry", "is a formula, which has constants in place of parameters");
  return entry.field;
}

Volume& volumeAt(FieldEntry& entry, std::size_t level) {
  std::vector<Volume>& volumes = entry.field.volumes;
  if (level >= volumes.size()) {
    throw ParameterError("level", "is " + std::to_string(level) + ", but the field has " +
                                      std::to_string(volumes.size()) + " volumes");
  }
  return volumes[level];
}

}  // namespace

std::vector<std::string> FieldEntries::attributeNames() const {
  std::vector<std::string> names;
  for (const FieldEntry& entry : inOrder) {
    for (std::size_t input = 0; input < entry.field.inputCount(); ++input) {
      const std::string& name = entry.field.compiled->names.inputs[input].name;
      if (isFreeName(name) && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

void detail::checkEntry(Units units, const FieldOptions& options) {
  if (units != Units::Force && units != Units::Acceleration) {
    throw ParameterError("units", "must be Force or Acceleration");
  }
  checkTimeWindow(options.startTime, options.stopTime);
}

FieldList::FieldList() : entries_(std::make_unique<FieldEntries>()) {}

FieldList::FieldList(const FieldList& other)
    : entries_(std::make_unique<FieldEntries>(*other.entries_)) {}

FieldList& FieldList::operator=(const FieldList& other) {
  if (this == &other) return *this;
  edit();
  entries_ = std::make_unique<FieldEntries>(*other.entries_);
  return *this;
}

FieldList::~FieldList() = default;

FieldEntries& FieldList::edit() {
  if (beingStepped_) {
    throw Error(ErrorCode::InvalidState, "a world's fields cannot change while it is stepping");
  }
  ++revision_;
  return *entries_;
}

FieldHandle FieldList::add(const ForceField& field, Units units, const FieldOptions& options) {
  checkEntry(units, options);
  auto& [inOrder, slots] = edit();
  slots.reserveMore(1);
  inOrder.push_back({*field.data_, units, options, 0});
  inOrder.back().slot = slots.acquire(inOrder.size() - 1);
  return handleAt(inOrder.size() - 1);
}

void FieldList::remove(FieldHandle entry) {
  const std::size_t index = entries_->indexOf(entry);
  auto& [inOrder, slots] = edit();
  eraseInOrder(inOrder, slots, index);
}

std::size_t FieldList::size() const { return entries_->inOrder.size(); }

bool FieldList::contains(FieldHandle entry) const { return entries_->slots.contains(entry); }

FieldHandle FieldList::handleAt(std::size_t index) const {
  checkIndex("index", index, size());
  return entries_->slots.handleAt<FieldHandle>(entries_->inOrder[index].slot);
}

Units FieldList::units(FieldHandle entry) const { return entries_->at(entry).units; }

FieldParameters FieldList::parameters(FieldHandle entry) const {
  return builtIn(entries_->at(entry)).parameters;
}

void FieldList::setParameters(FieldHandle entry, const FieldParameters& parameters) {
  builtIn(edit().at(entry)).setParameters(parameters);
}

bool FieldList::isFormula(FieldHandle entry) const {
  return entries_->at(entry).field.compiled != nullptr;
}

FormulaParameters FieldList::formula(FieldHandle entry) const {
  return formulaIn(entries_->at(entry)).formulaParameters();
}

void FieldList::setFormula(FieldHandle entry, const FormulaParameters& formula) {
  formulaIn(edit().at(entry)).setFormula(formula);
}

double FieldList::constant(FieldHandle entry, std::string_view name) const {
  const FieldData& field = formulaIn(entries_->at(entry));
  return field.constants[field.compiled->indexOfConstant(name)];
}

void FieldList::setConstant(FieldHandle entry, std::string_view name, double value) {
  FieldData& field = formulaIn(edit().at(entry));
  field.setConstant(field.compiled->indexOfConstant(name), value);
}

Volume FieldList::volume(FieldHandle entry, std::size_t level) const {
  return volumeAt(entries_->at(entry), level);
}

void FieldList::setVolume(FieldHandle entry, const Volume& volume, std::size_t level) {
  checkVolume(volume);
  volumeAt(edit().at(entry), level) = volume;
}

FieldOptions FieldList::options(FieldHandle entry) const { return entries_->at(entry).options; }

void FieldList::setEnabled(FieldHandle entry, bool enabled) {
  edit().at(entry).options.enabled = enabled;
}

void FieldList::setGroups(FieldHandle entry, std::uint32_t groups) {
  edit().at(entry).options.groups = groups;
}

void FieldList::setTimeWindow(FieldHandle entry, double startTime, double stopTime) {
  checkTimeWindow(startTime, stopTime);
  FieldOptions& options = edit().at(entry).options;
  options.startTime = startTime;
  options.stopTime = stopTime;
}

void FieldList::sumForces(const BodyArrays& bodies, double time, MutableVec3View forces) const {
  const std::size_t count = bodies.positions.size();
  checkLengths(bodies);
  if (forces.size() != count) {
    throw ParameterError("forces", "has room for " + std::to_string(forces.size()) +
                                       ", but there are " + std::to_string(count) + " bodies");
  }
  for (const auto input :
       {numbersOf(bodies.positions), numbersOf(bodies.velocities), bodies.masses}) {
    checkOutput("forces", forces, input);
  }
  requireFinite("time", time);
  if (count == 0) return;

  const std::vector<double> atRest(bodies.velocities.empty() ? 3 * count : 0);
  const SampledBodies sampled{
      .positions = bodies.positions.data(),
      .velocities = bodies.velocities.empty() ? atRest.data() : bodies.velocities.data(),
      .groups = bodies.groups.empty() ? nullptr : bodies.groups.data(),
      .count = count};
  const Attribute masses{bodies.masses.empty() ? nullptr : bodies.masses.data(), BodyDef{}.mass};

  // A custom field might change the list under the kernel, but cannot change a copy.
  std::optional<FieldList> copy;
  if (std::ranges::any_of(entries_->inOrder,
                          [](const FieldEntry& entry) { return entry.field.isCustom(); })) {
    copy.emplace(*this);
  }
  const FieldList& fields = copy ? *copy : *this;
  inStandardFloatMode([&] {
    FieldPlan plan(defaultArenaMemory());
    plan.update(fields,
                {.count = count,
                 .unitMass = masses.perRow == nullptr,
                 .groupsVary = sampled.groups != nullptr,
                 .mayHaveUngrouped = true},
                time, time);
    plan.bind(
        ArrayInputs({bodies.radii.empty() ? nullptr : bodies.radii.data()}, bodies.attributes));
    plan.sampleImpureFields(sampled, nullptr, time);
    activeFieldKernels().sumForces(plan.program(), sampled, 0, masses, time, 0, forces.data());
  });
}

}  // namespace fieldstep
