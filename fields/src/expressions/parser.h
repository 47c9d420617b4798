#pragma once

// Reads the language of docs/formulas.md.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "fields/src/expressions/graph.h"

namespace fieldstep::detail {

inline constexpr std::size_t kMostFormulaCharacters = 4096;
inline constexpr std::size_t kMostFormulaNesting = 64;
inline constexpr std::size_t kMostFormulaNames = 256;  ///< Of constants, and of attributes.

// The inputs that every body has. That of the age gives the time of birth.
inline constexpr std::string_view kMassInput = "mass";  ///< Of a pair alone.
inline constexpr std::string_view kRadiusInput = "radius";
inline constexpr std::string_view kAgeInput = "age";

using FormulaConstants = std::map<std::string, double, std::less<>>;

/// One of a formula's texts.
struct FormulaText {
  const char* key;        ///< A string literal: the parameter that holds it.
  std::string_view part;  ///< "for x ", or nothing.
  std::string_view text;

  /// Throws ParameterError. `problem` completes "has", and `advice` follows the place.
  [[noreturn]] void refuseAt(std::size_t place, const std::string& problem,
                             const std::string& advice = "") const;
};

/// The names that a formula's texts share.
struct FormulaNames {
  struct Input {
    std::string name;
    FormulaText source;  ///< Where it is first read.
    std::size_t place = 0;
  };

  std::vector<std::string_view> constants{};
  std::vector<Input> inputs{};
  bool isOfPair = false;  ///< Then every variable but `t` and `pi` is an input.
};

/// Throws ParameterError.
NodeId parseExpression(const FormulaText& source, FormulaNames& names, ExpressionGraph& graph);

std::vector<std::string_view> builtInVariables();
/// Whether a constant or an attribute may be called so.
bool isFreeName(std::string_view name);
/// Throws ParameterError for `key` if it is not.
void requireFreeName(const char* key, std::string_view name);
[[noreturn]] void refuseTakenName(const char* key, std::string_view name);
/// Throws ParameterError.
void checkConstants(const FormulaConstants& constants);

}  // namespace fieldstep::detail
