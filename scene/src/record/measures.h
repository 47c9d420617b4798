#pragma once

#include <array>
#include <string_view>

#include "scene/src/record/rows.h"

namespace fieldstep::detail {

/// In SI units. The temperature is times Boltzmann's constant, in joules.
inline constexpr std::array<std::string_view, 15> kMeasureNames{
    "energy",        "kinetic_energy", "potential_energy", "momentum_x",  "momentum_y",
    "momentum_z",    "top_speed",      "center_x",         "center_y",    "center_z",
    "worst_overlap", "substeps",       "worst_strain",     "temperature", "pressure"};

using Measures = std::array<double, kMeasureNames.size()>;

/// Sums in id order, so it gives the same bits everywhere.
Measures measure(Rows& rows);

}  // namespace fieldstep::detail
