#pragma once

#include <map>
#include <memory>

#include "fields/src/expressions/assembler.h"
#include "fields/src/expressions/pair_input.h"
#include "fields/src/expressions/parser.h"

namespace fieldstep::detail {

/// The force between two bodies, as a routine whose rows are pairs. It takes its constants when it
/// runs, so it is immutable.
class PairFormula {
 public:
  /// Throws ParameterError. Call it in the standard floating-point mode.
  PairFormula(std::string given, const FormulaConstants& constants);
  PairFormula(const PairFormula&) = delete;
  PairFormula& operator=(const PairFormula&) = delete;

  /// Whether it was compiled from that text, with constants of those names.
  bool isOf(std::string_view other, const FormulaConstants& constants) const;
  bool reads(PairInput::Source source) const;
  /// Throws ParameterError, for one of `numbers` that is not among those attributes.
  [[noreturn]] void refuseNumber(std::size_t index, std::span<const std::string> attributes) const;

  const std::string text;
  FormulaNames names;
  ExpressionGraph graph;
  std::vector<PairInput> inputs;     ///< For each of `names.inputs`.
  std::vector<std::string> numbers;  ///< What it reads of each body: "mass", "radius", attributes.

  /// As x, the force over the distance. As y and z, bounds on how it changes for each metre and
  /// for each m/s.
  std::unique_ptr<AssembledRoutine> withSlopes;
  /// As x, the force.
  std::unique_ptr<AssembledRoutine> plain;

 private:
  PairInput inputFor(const FormulaNames::Input& input);

  std::vector<std::string> constantNames_;
};

}  // namespace fieldstep::detail
