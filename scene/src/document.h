#pragma once

// A parsed scene file. Only the files that include this see the TOML parser.

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>

#include "scene/src/shared_files.h"
#include "scene/src/toml_library.h"

namespace fieldstep::detail {

struct Document {
  /// Throws InvalidFile unless the text is TOML.
  Document(std::filesystem::path file, std::string_view text);

  /// "path:line", or the setting that put the node there.
  std::string locate(const toml::node& node) const;

  /// A file that the scene names, from its folder. A backslash is a slash, unless a file has it.
  std::filesystem::path pathOf(std::string name) const;

  std::filesystem::path path;
  toml::table root;
  std::unordered_map<const toml::node*, std::string> origins;
  mutable std::optional<SharedFiles> sharedFiles;
};

/// In the file, from 1; or 0 for what is not from there.
std::size_t lineOf(const toml::source_region& place);

/// The value of a Setting, as the one item of a list.
struct SettingValue {
  toml::array holder;

  const toml::node& node() const { return holder[0]; }
};

/// Nothing unless the text is one TOML value.
std::optional<SettingValue> parseValue(std::string_view text);

/// For messages: "an array of 2 items".
std::string kindOf(const toml::node& node);
std::optional<double> numberIn(const toml::node& node);

}  // namespace fieldstep::detail
