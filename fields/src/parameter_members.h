#pragma once

#include <type_traits>
#include <variant>

#include "fieldstep/field_parameters.h"

namespace fieldstep::detail {

/// Calls `visit` once with every member of a FieldParameters, const or not. State hashes and stored
/// snapshots depend on the order.
template <class Parameters, class Visit>
void visitMembers(Parameters& parameters, Visit&& visit) {
  const auto visitKind = [&](auto& p) {
    using Kind = std::remove_cvref_t<decltype(p)>;
    if constexpr (std::is_same_v<Kind, UniformParameters>) {
      visit(p.acceleration);
    } else if constexpr (std::is_same_v<Kind, DragParameters>) {
      visit(p.coefficient);
    } else if constexpr (std::is_same_v<Kind, WindParameters>) {
      visit(p.wind, p.coefficient);
    } else if constexpr (std::is_same_v<Kind, RadialParameters>) {
      visit(p.center, p.strength, p.minDistance);
    } else if constexpr (std::is_same_v<Kind, VortexParameters>) {
      visit(p.center, p.axis, p.strength, p.minDistance);
    } else {
      static_assert(std::is_same_v<Kind, TurbulenceParameters>);
      visit(p.seed, p.frequency, p.amplitude, p.scroll);
    }
  };
  std::visit(visitKind, parameters);
}

}  // namespace fieldstep::detail
