#pragma once

#include <string_view>

namespace fieldstep::detail {

/// Hands a message to the warning sink. The caller must avoid repeating a warning.
void warn(std::string_view message);

}  // namespace fieldstep::detail
