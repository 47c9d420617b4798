#pragma once

#include <type_traits>
#include <variant>

#include "fieldstep/field_parameters.h"

namespace fieldstep::detail {

/// Calls `visit` once with every member of a FieldParameters, const or not, but `visitGrid` with a
/// grid. State hashes and stored snapshots depend on the order.
template <class Parameters, class Visit, class VisitGrid>
void visitMembers(Parameters& parameters, Visit&& visit, VisitGrid visitGrid) {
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
    } else if constexpr (std::is_same_v<Kind, TurbulenceParameters>) {
      visit(p.seed, p.frequency, p.amplitude, p.scroll);
    } else if constexpr (std::is_same_v<Kind, QuadraticDragParameters>) {
      visit(p.coefficient, p.wind);
    } else if constexpr (std::is_same_v<Kind, SpringParameters>) {
      visit(p.center, p.stiffness, p.restLength);
    } else if constexpr (std::is_same_v<Kind, MagneticParameters>) {
      visit(p.field, p.charge);
    } else if constexpr (std::is_same_v<Kind, BuoyancyParameters>) {
      visit(p.point, p.normal, p.strength, p.depth, p.drag, p.flow);
    } else if constexpr (std::is_same_v<Kind, ExplosionParameters>) {
      visit(p.center, p.strength, p.radius, p.time, p.duration);
    } else if constexpr (std::is_same_v<Kind, GridParameters>) {
      visitGrid(p.grid);
      visit(p.scale);
    } else {
      static_assert(std::is_same_v<Kind, GridWindParameters>);
      visitGrid(p.grid);
      visit(p.coefficient, p.scale);
    }
  };
  std::visit(visitKind, parameters);
}

}  // namespace fieldstep::detail
