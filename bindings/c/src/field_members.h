#pragma once

// Written by bindings/generate.py: do not edit.

#include <cstddef>
#include <string_view>
#include <utility>

#include "fieldstep/fieldstep_c.h"

namespace fieldstep::c {

/// Where each parameter of a built-in field lies in fieldstep_field_def.
inline constexpr std::pair<std::string_view, std::size_t> kFieldMembers[] = {
    {"acceleration", offsetof(fieldstep_field_def, acceleration)},
    {"coefficient", offsetof(fieldstep_field_def, coefficient)},
    {"wind", offsetof(fieldstep_field_def, wind)},
    {"center", offsetof(fieldstep_field_def, center)},
    {"strength", offsetof(fieldstep_field_def, strength)},
    {"minDistance", offsetof(fieldstep_field_def, min_distance)},
    {"axis", offsetof(fieldstep_field_def, axis)},
    {"seed", offsetof(fieldstep_field_def, seed)},
    {"frequency", offsetof(fieldstep_field_def, frequency)},
    {"amplitude", offsetof(fieldstep_field_def, amplitude)},
    {"scroll", offsetof(fieldstep_field_def, scroll)},
    {"stiffness", offsetof(fieldstep_field_def, stiffness)},
    {"restLength", offsetof(fieldstep_field_def, rest_length)},
    {"field", offsetof(fieldstep_field_def, field)},
    {"charge", offsetof(fieldstep_field_def, charge)},
    {"point", offsetof(fieldstep_field_def, point)},
    {"normal", offsetof(fieldstep_field_def, normal)},
    {"depth", offsetof(fieldstep_field_def, depth)},
    {"drag", offsetof(fieldstep_field_def, drag)},
    {"flow", offsetof(fieldstep_field_def, flow)},
    {"radius", offsetof(fieldstep_field_def, radius)},
    {"time", offsetof(fieldstep_field_def, time)},
    {"duration", offsetof(fieldstep_field_def, duration)},
    {"scale", offsetof(fieldstep_field_def, scale)},
};

}  // namespace fieldstep::c
