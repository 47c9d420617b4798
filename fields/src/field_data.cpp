#include "fields/src/field_data.h"

#include "fields/src/field_kinds.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::detail {

void FieldData::setParameters(const FieldParameters& given) {
  formula = compileFormula(given);
  const std::optional<FieldParameters> wind = airOf(given);
  air = wind ? std::optional(compileFormula(*wind)) : std::nullopt;
  const std::optional<FieldParameters> carrier = carrierOf(given);
  magnetic = carrier ? std::optional(compileFormula(*carrier)) : std::nullopt;
  parameters = given;
}

namespace {

/// Finds the formula's `drag`. Throws ParameterError if its heat is known to be negative.
double dragOf(const FieldData& field) {
  const CompiledFormula& compiled = *field.compiled;
  if (compiled.parameters.actsAs != ActsAs::Wind) return 0;
  if (!compiled.hasFixedCoefficient) return std::numeric_limits<double>::infinity();
  static constexpr Attribute kNoInputs[kMostFormulaNames];
  const auto run = [&](const AssembledRoutine& routine) {
    FormulaCall call = field.callOf(routine);
    call.inputs = kNoInputs;
    return activeFieldKernels().runOnce(call, {}, {}, 1, 0);
  };
  const double coefficient = run(*compiled.force).rate;
  requireFinite("coefficient", coefficient);
  if (compiled.heat) requireNonNegative("coefficient", coefficient);
  if (compiled.heat && compiled.hasFixedHeat && coefficient != 0)
    requireNonNegative("kt", run(*compiled.heat).vector.x / (2 * coefficient));
  return coefficient;
}

}  // namespace

void FieldData::setFormula(const FormulaParameters& given) {
  inStandardFloatMode([&] {
    FieldData fresh{.compiled = std::make_shared<const CompiledFormula>(given)};
    for (const auto& constant : given.constants) fresh.constants.push_back(constant.second);
    const Formula plain{
        .kind = kRoutineKind, .isCostly = true, .readsTime = fresh.compiled->readsTime};
    fresh.formula = plain;
    fresh.formula.drag = dragOf(fresh);
    if (given.actsAs == ActsAs::Wind) fresh.air = plain;
    if (given.actsAs == ActsAs::Magnetic) fresh.magnetic = plain;
    fresh.volumes = std::move(volumes);
    *this = std::move(fresh);
  });
}

void FieldData::setConstant(std::size_t index, double value) {
  requireFinite("value", value);
  const double before = std::exchange(constants[index], value);
  try {
    formula.drag = inStandardFloatMode([&] { return dragOf(*this); });
  } catch (const ParameterError&) {
    constants[index] = before;
    throw;
  }
}

std::string_view FieldData::kindName() const {
  if (!compiled) return kindNameOf(parameters);
  return isThermal() && compiled->parameters.value == FormulaParameters{}.value ? kThermalKindName
                                                                                : kFormulaKindName;
}

FormulaParameters FieldData::formulaParameters() const {
  FormulaParameters own = compiled->parameters;
  auto value = constants.begin();
  for (auto& constant : own.constants) constant.second = *value++;
  return own;
}

void checkVolume(const Volume& volume) {
  inStandardFloatMode([&] {
    requireFinite("center", volume.center);
    if (volume.shape == VolumeShape::Sphere) {
      requirePositive("radius", volume.radius);
    } else if (volume.shape == VolumeShape::Box) {
      const Vec3 extents = volume.extents;
      requireFinite("extents", extents);
      if (extents.x <= 0 || extents.y <= 0 || extents.z <= 0) {
        refuse("extents", "greater than 0 on every axis", extents);
      }
    } else {
      throw ParameterError("shape", "must be Sphere or Box");
    }
    requireNonNegative("falloff", volume.falloff);
  });
}

}  // namespace fieldstep::detail
