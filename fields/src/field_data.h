#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fields/src/expressions/compiled_formula.h"
#include "fields/src/field_op.h"

namespace fieldstep::detail {

/// A field as it was defined, and as its kernel wants it.
struct FieldData {
  Formula formula;
  std::optional<Formula> air;  ///< For a wind of any kind: its value is the velocity of the air.
  std::optional<Formula> magnetic;  ///< For a magnetic field: its value is the charge times that.
  FieldParameters parameters;       ///< Of a built-in field.
  std::shared_ptr<const CompiledFormula> compiled;  ///< Of a user's formula, as are the next two.
  std::vector<double> constants;
  double clockOffset = 0;  ///< As in a FormulaCall. It is not stored.
  std::shared_ptr<const CustomField> custom;
  bool mayThrow = false;
  bool readsIds = false;
  std::vector<Volume> volumes;  ///< Innermost first.

  /// Makes it that built-in field, or throws ParameterError and changes nothing.
  void setParameters(const FieldParameters& given);

  /// The same for a formula.
  void setFormula(const FormulaParameters& given);
  void setConstant(std::size_t index, double value);
  /// With its constants as they are now.
  FormulaParameters formulaParameters() const;
  std::size_t inputCount() const { return compiled ? compiled->names.inputs.size() : 0; }
  /// As a scene has it. It is not a custom field.
  std::string_view kindName() const;
  bool isThermal() const { return compiled && compiled->heat; }

  /// Also true in a snapshot, where `custom` is null.
  bool isCustom() const { return formula.kind >= kPureCustomKind; }

  // For one body, in the standard floating-point mode.
  bool mayGiveTorque() const { return custom && volumes.empty(); }
  Vec3 sampleTorque(Vec3 position, Vec3 velocity, Vec3 angularVelocity, double time) const;

  /// The field alone: for every body, at all times, unscaled. It points into this object.
  FieldOp op() const {
    return {.formula = formula,
            .volumes = volumes.data(),
            .volumeCount = volumes.size(),
            .call = compiled ? callOf(*compiled->force) : FormulaCall{},
            .custom = custom.get(),
            .readsIds = readsIds};
  }
  /// The same, for `air` or `magnetic`.
  FieldOp opOf(const Formula& carrier) const {
    FieldOp own = op();
    own.formula = carrier;
    if (compiled) own.call = callOf(*compiled->carrier);
    return own;
  }
  /// It has no inputs yet.
  FormulaCall callOf(const AssembledRoutine& routine) const {
    return {&routine.routine(), compiled.get(), constants.data(), nullptr, clockOffset};
  }
};

/// These throw ParameterError.
Formula compileFormula(const FieldParameters& parameters);
void checkVolume(const Volume& volume);

}  // namespace fieldstep::detail
