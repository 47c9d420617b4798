#pragma once

#include <span>
#include <string>
#include <string_view>

namespace fieldstep::detail {

/// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t editDistance(std::string_view a, std::string_view b);

/// The end of a message about an unknown word: "; did you mean 'mass'? Known: mass, radius". It
/// offers no name that is far from the word.
std::string suggest(std::string_view word, std::span<const std::string_view> known);

}  // namespace fieldstep::detail
