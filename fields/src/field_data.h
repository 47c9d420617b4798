#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fields/src/field_op.h"

namespace fieldstep::detail {

/// A field as it was defined, and as its kernel wants it.
struct FieldData {
  Formula formula;
  std::optional<Formula> air;  ///< For a wind of any kind: its value is the velocity of the air.
  FieldParameters parameters;  ///< Unused if there is a custom field.
  std::shared_ptr<const CustomField> custom;
  bool mayThrow = false;
  std::vector<Volume> volumes;  ///< Innermost first.

  /// Makes it that built-in field, or throws ParameterError and changes nothing.
  void setParameters(const FieldParameters& given);

  /// Also true in a snapshot, where `custom` is null.
  bool isCustom() const { return formula.kind >= kBuiltInKinds; }

  // For one body, in the standard floating-point mode.
  Vec3 sample(Vec3 position, Vec3 velocity, double time) const;
  bool mayGiveTorque() const { return custom && volumes.empty(); }
  Vec3 sampleTorque(Vec3 position, Vec3 velocity, Vec3 angularVelocity, double time) const;

  /// The field alone: for every body, at all times, unscaled. It points into this object.
  FieldOp op() const {
    return {.formula = formula,
            .volumes = volumes.data(),
            .volumeCount = volumes.size(),
            .custom = custom.get()};
  }
};

/// These throw ParameterError.
Formula compileFormula(const FieldParameters& parameters);
void checkVolume(const Volume& volume);

}  // namespace fieldstep::detail
