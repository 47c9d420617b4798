#pragma once

// Reads the descriptions of the built-in fields, which are in simd/formulas.h.

#include <optional>
#include <string_view>
#include <type_traits>
#include <variant>

#include "fields/src/simd/formulas.h"

namespace fieldstep::detail {

template <class Parameters>
using BuiltInOf = scalar::BuiltIn<std::remove_cvref_t<Parameters>>;

/// Calls `visit(name, value, need, sign)` for each parameter of a FieldParameters, const or not. A
/// value is a double, a Vec3 or a VectorGrid.
template <class Parameters, class Visit>
void forEachParameter(Parameters& parameters, Visit visit) {
  const auto parameter = [&](const char* name, auto& value, Need need, Sign sign = Sign::Any) {
    visit(name, value, need, sign);
  };
  std::visit([&](auto& kind) { BuiltInOf<decltype(kind)>::describe(kind, parameter); }, parameters);
}

/// The same with the values alone, where a grid goes to `visitGrid`.
template <class Parameters, class Visit, class VisitGrid>
void visitMembers(Parameters& parameters, Visit&& visit, VisitGrid visitGrid) {
  forEachParameter(parameters, [&]<class Value>(const char*, Value& value, Need, Sign) {
    if constexpr (std::is_same_v<const Value, const VectorGrid>) {
      visitGrid(value);
    } else {
      visit(value);
    }
  });
}

/// `kind` is below kBuiltInKinds.
FieldParameters defaultParameters(std::size_t kind);

/// The `kind` by which a scene asks for such a field.
std::string_view kindNameOf(const FieldParameters& parameters);

inline constexpr std::string_view kFormulaKindName = "formula";
inline constexpr std::string_view kThermalKindName = "thermal";

/// For a wind of any kind, the field whose value is the velocity of its air.
std::optional<FieldParameters> airOf(const FieldParameters& parameters);
/// For a magnetic field of any kind, the field whose value is the charge times it.
std::optional<FieldParameters> carrierOf(const FieldParameters& parameters);

/// If it is a grid, joins its ends along the axes on which it fills a period. 0 is no period.
void wrapGrid(Formula& formula, Vec3 periods);

}  // namespace fieldstep::detail
