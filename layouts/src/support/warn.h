#pragma once

#include <string_view>

namespace fieldstep::detail {

/// Hands a message to the warning sink. The caller sees to it that each is given once.
void warn(std::string_view message);

}  // namespace fieldstep::detail
