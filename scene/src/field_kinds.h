#pragma once

#include <string_view>

#include "fieldstep/field_parameters.h"

namespace fieldstep::detail {

/// The `kind` by which a scene asks for such a field.
std::string_view kindNameOf(const FieldParameters& parameters);

}  // namespace fieldstep::detail
