#pragma once

// A scene's text before the TOML parser sees it, and advice where the parser refuses it.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace fieldstep::detail {

struct PlainToml {
  std::string text;
  std::vector<std::size_t> breaks;  ///< Where a [[table]] of the top level starts, now and then.
};

/// The text without its comments, whose encoding then does not matter, and with plain spaces for
/// no-break ones. Throws InvalidFile past a limit, or at what a word processor has left there.
PlainToml plainToml(const std::filesystem::path& path, std::string_view text);

/// "; " and the likely remedy for a line that is not TOML, or else nothing.
std::string adviceOnLine(std::string_view line);

}  // namespace fieldstep::detail
