#pragma once

#include <span>
#include <string>
#include <string_view>

namespace fieldstep::detail {

/// The end of a message about an unknown word: "; did you mean 'x'? Known: x, y".
std::string suggest(std::string_view word, std::span<const std::string_view> known);

}  // namespace fieldstep::detail
