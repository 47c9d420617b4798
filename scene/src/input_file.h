#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace fieldstep::detail {

/// A text file's contents in UTF-8, with no byte-order mark and with every line ended by \n.
std::string readTextFile(const std::filesystem::path& path);

/// A file's bytes, which must start with `magic`. `format` is for messages: "a .npy file".
std::string readBinaryFile(const std::filesystem::path& path, std::string_view magic,
                           const std::string& format);

/// Throws InvalidFile as "path: problem", for a file without lines.
[[noreturn]] void failIn(const std::filesystem::path& path, const std::string& problem);

/// Throws InvalidFile as "path:line: problem". Lines count from 1.
[[noreturn]] void failAt(const std::filesystem::path& path, std::size_t line,
                         const std::string& problem);

/// Warns in the same form.
void warnAt(const std::filesystem::path& path, std::size_t line, const std::string& problem);

/// Removes the first line from `text`, and returns it without its end.
std::string_view takeLine(std::string_view& text);

/// Removes the first word from `text`, and returns it: empty if only spaces and tabs were left.
std::string_view takeWord(std::string_view& text);

std::string_view trim(std::string_view text);

/// The double nearest to a decimal, if that is all the text holds and it is within range.
/// "nan" and "inf" are numbers here, so that a caller can refuse them by name.
std::optional<double> parseNumber(std::string_view text);

}  // namespace fieldstep::detail
