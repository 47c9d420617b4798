#pragma once

#include <memory>

#include "fields/src/expressions/assembler.h"
#include "fields/src/expressions/parser.h"
#include "fieldstep/formula.h"

namespace fieldstep::detail {

/// All the routines of one formula field. They take its constants when they run, so it is
/// immutable, and is shared by the field's copies.
class CompiledFormula {
 public:
  /// Throws ParameterError. Call it in the standard floating-point mode.
  explicit CompiledFormula(FormulaParameters given);
  CompiledFormula(const CompiledFormula&) = delete;
  CompiledFormula& operator=(const CompiledFormula&) = delete;

  /// Throws ParameterError if it has no such constant.
  std::size_t indexOfConstant(std::string_view name) const;
  /// Throws ParameterError, for an input that is not among those attributes.
  [[noreturn]] void refuseInput(std::size_t index, std::vector<std::string_view> attributes) const;
  /// For messages: its name, or its text.
  std::string description() const;

  const FormulaParameters parameters;  ///< With the constants as they first were.
  FormulaNames names;
  ExpressionGraph graph;

  // Those that it has no use for are null.

  std::unique_ptr<AssembledRoutine> force;  ///< The field's value, and a wind's coefficient.
  /// A wind's velocity, or the charge times a magnetic field.
  std::unique_ptr<AssembledRoutine> carrier;
  /// As x: twice the coefficient times kT, which is the variance that the noise adds to a body's
  /// momentum in a second.
  std::unique_ptr<AssembledRoutine> heat;
  /// How quickly it can change a body's motion. As x, the most by which the value changes for each
  /// metre. As y, the same for each m/s, where a step takes that explicitly. As z, the Inertia
  /// times the pace of its waves in time. It also has a wind's coefficient.
  std::unique_ptr<AssembledRoutine> pace;
  RoutineOutputs paceOutputs;  ///< Bounds on those.
  std::vector<NodeId> paceOrder;

  bool readsTime = false;
  bool readsMass = false;
  bool isNonlinearForce = false;    ///< Its slopes vary from place to place.
  bool hasFixedCoefficient = true;  ///< It depends on the constants alone.
  bool hasFixedHeat = true;
};

}  // namespace fieldstep::detail
