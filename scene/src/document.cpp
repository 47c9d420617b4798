#include "scene/src/document.h"

#include <algorithm>

#include "fieldstep/error.h"
#include "layouts/src/text.h"
#include "scene/src/input_file.h"
#include "scene/src/scene_text.h"

namespace fieldstep::detail {
namespace {

std::string_view lineOf(std::string_view text, std::size_t line) {
  for (; line > 1 && text.find('\n') != std::string_view::npos; --line) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return trim(text.substr(0, text.find('\n')));
}

}  // namespace

Document::Document(std::filesystem::path file, std::string_view text) : path(std::move(file)) {
  const std::string plain = plainToml(path, text);
  try {
    root = toml::parse(plain);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    const std::string_view written = lineOf(plain, line);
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
  return path.string() + ':' + std::to_string(std::max<std::size_t>(node.source().begin.line, 1));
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
