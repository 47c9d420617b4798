#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "scene/src/input_limits.h"

namespace fieldstep::detail {

/// A file or a pipe, read from its start. Its calls throw FileAccess.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  /// Nothing for a pipe or a device.
  std::optional<std::uint64_t> bytesLeft() const;
  /// Fewer only if the file ends.
  std::string read(std::size_t count);
  /// Appends up to `count` bytes, and returns how many.
  std::size_t appendTo(std::string& bytes, std::size_t count);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Close> file_;
  std::optional<std::uint64_t> size_;
  std::uint64_t taken_ = 0;
};

/// A text file's contents in UTF-8, with no byte-order mark and with every line ended by \n.
std::string readTextFile(const std::filesystem::path& path,
                         std::uint64_t mostBytes = kMostTextBytes);

/// A file's bytes, which must start with `magic`. `format` is for messages: "a .npy file".
std::string readBinaryFile(const std::filesystem::path& path, std::string_view magic,
                           const std::string& format);

/// For a file that starts as an archive, an array or the like: what it is, and what to do. The text
/// follows on from "this is not ...".
std::optional<std::string> adviceOnFormat(std::string_view start);

/// Throws InvalidFile if the text starts as one of the common formats that are not read.
void refuseUnreadFormat(const std::filesystem::path& path, std::string_view text);

/// A limit in whole MiB or GiB.
std::string describeSize(std::uint64_t bytes);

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

/// Drops spaces, tabs and no-break spaces from both ends.
std::string_view trim(std::string_view text);

/// The double nearest to a decimal, if that is all the text holds and it is within range.
/// "nan" and "inf" are numbers here, so that a caller can refuse them by name.
std::optional<double> parseNumber(std::string_view text);

}  // namespace fieldstep::detail
