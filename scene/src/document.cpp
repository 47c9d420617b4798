#include "scene/src/document.h"

#include <algorithm>

#include "fieldstep/error.h"
#include "layouts/src/support/text.h"
#include "scene/src/input_file.h"
#include "scene/src/scene_text.h"

namespace fieldstep::detail {
namespace {

std::string_view textOfLine(std::string_view text, std::size_t line) {
  for (; line > 1 && text.find('\n') != std::string_view::npos; --line) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return trim(text.substr(0, text.find('\n')));
}

/// Adds the tables of a later part. Returns false, with `root` spoilt, if the two overlap otherwise
/// than in lists of tables.
bool merge(toml::table& root, toml::table&& part) {
  for (auto&& [key, node] : part) {
    toml::array* tables = root.get_as<toml::array>(key);
    if (!root.contains(key)) {
      root.insert(key, std::move(node));
    } else if (tables != nullptr && !tables->empty() && tables->front().is_table() &&
               node.is_array_of_tables()) {
      for (toml::node& table : *node.as_array()) tables->push_back(std::move(table));
    } else {
      return false;
    }
  }
  return true;
}

/// The parser searches all earlier tables at each dotted key, so a long scene goes to it in parts.
/// Each part's "path" is the count of lines before it.
toml::table parseInParts(const PlainToml& plain) {
  toml::table root;
  std::size_t linesBefore = 0;
  for (std::size_t i = 0, start = 0; i <= plain.breaks.size(); ++i) {
    const std::size_t end = i < plain.breaks.size() ? plain.breaks[i] : plain.text.size();
    const std::string_view part = std::string_view(plain.text).substr(start, end - start);
    if (!merge(root, toml::parse(part, std::to_string(linesBefore))))
      return toml::parse(plain.text);
    linesBefore += std::count(part.begin(), part.end(), '\n');
    start = end;
  }
  return root;
}

}  // namespace

std::size_t lineOf(const toml::source_region& place) {
  return (place.path ? std::stoull(*place.path) : 0) + place.begin.line;
}

Document::Document(std::filesystem::path file, std::string_view text) : path(std::move(file)) {
  const PlainToml plain = plainToml(path, text);
  try {
    root = parseInParts(plain);
  } catch (const toml::parse_error& error) {
    const std::size_t line = lineOf(error.source());
    const std::string_view written = textOfLine(plain.text, line);
    failAt(path, line,
           "not valid TOML at " + quote(written) + ": " + std::string(error.description()) +
               adviceOnLine(written));
  }
}

std::filesystem::path Document::pathOf(std::string name) const {
  std::error_code ignored;
  if (!std::filesystem::exists(path.parent_path() / name, ignored)) {
    std::replace(name.begin(), name.end(), '\\', '/');
  }
  return path.parent_path() / name;
}

std::string Document::locate(const toml::node& node) const {
  if (const auto origin = origins.find(&node); origin != origins.end()) return origin->second;
  return path.string() + ':' + std::to_string(std::max<std::size_t>(lineOf(node.source()), 1));
}

std::optional<SettingValue> parseValue(std::string_view text) {
  try {
    const Document line({}, "value = " + std::string(text));
    if (line.root.size() != 1) return std::nullopt;
    SettingValue value;
    value.holder.push_back(*line.root.get("value"));
    return value;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string kindOf(const toml::node& node) {
  if (const auto* text = node.as_string()) return "the string " + quote(text->get());
  if (const auto* array = node.as_array()) {
    return "an array of " + std::to_string(array->size()) + " items";
  }
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return toText(real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  return node.is_table() ? "a table" : "a date or time";
}

std::optional<double> numberIn(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  if (const auto* real = node.as_floating_point()) return real->get();
  return std::nullopt;
}

}  // namespace fieldstep::detail
