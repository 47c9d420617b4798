#include "scene/src/section.h"

#include <algorithm>
#include <cmath>

#include "layouts/src/support/suggest.h"
#include "layouts/src/support/text.h"
#include "layouts/src/support/warn.h"
#include "scene/src/csv_line.h"
#include "scene/src/document.h"
#include "scene/src/input_file.h"

namespace fieldstep::detail {
namespace {

std::optional<std::int64_t> integerIn(const toml::node& node, std::int64_t least,
                                      std::int64_t most) {
  std::optional<std::int64_t> whole = node.value_exact<std::int64_t>();
  const std::optional<double> real = node.value_exact<double>();
  if (real && std::abs(*real) <= 0x1p53 && *real == std::floor(*real)) {
    whole = static_cast<std::int64_t>(*real);  // TOML counts 1e6 as a float.
  }
  return whole && *whole >= least && *whole <= most ? whole : std::nullopt;
}

std::string describeRange(std::int64_t least, std::int64_t most) {
  return "from " + std::to_string(least) + " to " + std::to_string(most);
}

std::optional<Expression> expressionIn(const toml::node& node) {
  if (const auto* text = node.as_string()) return Expression(text->get());
  const std::optional<double> number = numberIn(node);
  return number && isFinite(*number) ? std::optional<Expression>(*number) : std::nullopt;
}

/// For a value that is TOML, but not what its key takes.
std::string adviceOnValue(const toml::node& node) {
  if (const auto* text = node.as_string(); text != nullptr && parseCell(text->get())) {
    return "; write a number without quotes, and with a point for decimals";
  }
  // With decimal commas, [0, -9,81, 0] is four whole numbers.
  const toml::array* array = node.as_array();
  if (array != nullptr && array->size() > 3 && array->is_homogeneous<std::int64_t>()) {
    return "; if some commas mark decimals, write points instead";
  }
  return {};
}

}  // namespace

struct Section::Place {
  std::shared_ptr<const Document> document;
  const toml::table* table;
  std::string label;  // " in [world]", or empty at the top level.
  DataReading reading;

  const toml::node& nodeOf(std::string_view key) const {
    const toml::node* node = table->get(key);
    return node != nullptr ? *node : *table;
  }

  std::string subject(std::string_view key, const toml::node& at) const {
    return document->locate(at) + ": " + quote(key) + label;
  }

  std::string sentence(std::string_view key, const toml::node& at,
                       const std::string& problem) const {
    return subject(key, at) + ' ' + problem;
  }

  [[noreturn]] void fail(std::string_view key, const std::string& problem) const {
    failWithin(key, nodeOf(key), problem);
  }

  /// Appends the items of `node`, if it is an array of `count`.
  bool appendNumbers(std::string_view key, const toml::node& node, std::size_t count,
                     std::vector<double>& numbers) const {
    const toml::array* array = node.as_array();
    if (array == nullptr || array->size() != count) return false;
    for (const toml::node& item : *array) {
      const std::optional<double> value = numberIn(item);
      if (!value) failWithin(key, item, "must hold numbers, but holds " + kindOf(item));
      numbers.push_back(*value);
    }
    return true;
  }

  /// At the line of one item, since a list may run over many.
  [[noreturn]] void failWithin(std::string_view key, const toml::node& item,
                               const std::string& problem) const {
    throw Error(ErrorCode::InvalidFile, sentence(key, item, problem));
  }

  /// `convert` returns nothing if the value is not `expected`.
  template <class Value, class Convert>
  Value read(std::string_view key, const std::optional<Value>& fallback,
             const std::string& expected, Convert convert) const {
    const toml::node* node = table->get(key);
    if (node == nullptr) {
      if (!fallback) fail(key, "is missing: it must be " + expected);
      return *fallback;
    }
    const std::optional<Value> value = convert(*node);
    if (!value)
      fail(key, "must be " + expected + ", but is " + kindOf(*node) + adviceOnValue(*node));
    return *value;
  }

  Section child(const toml::table* inner, std::string_view key, bool repeated) const {
    const std::string name(key);
    const std::string topLabel = repeated ? " in [[" + name + "]]" : " in [" + name + ']';
    return Section(std::make_shared<Place>(
        Place{document, inner, label.empty() ? topLabel : " of " + name + label, reading}));
  }
};

Section Section::of(const std::shared_ptr<const Document>& document, DataReading reading) {
  if (document->sharedFiles) document->sharedFiles->beginLoad();
  return Section(std::make_shared<Place>(Place{document, &document->root, "", reading}));
}

DataReading Section::dataReading() const { return place_->reading; }

SharedFiles* Section::sharedFiles() const {
  std::optional<SharedFiles>& shared = place_->document->sharedFiles;
  return shared && dataReading() == DataReading::AsMeant ? &*shared : nullptr;
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> names;
  for (const auto& [key, value] : *place_->table) names.emplace_back(key.str());
  return names;
}

void Section::allowOnly(const Keys& keys) const {
  const auto line = [&](std::string_view key) { return lineOf(place_->nodeOf(key).source()); };
  std::optional<std::string_view> first;
  for (const auto& [key, value] : *place_->table) {
    if (std::find(keys.begin(), keys.end(), key.str()) != keys.end()) continue;
    if (!first || line(key.str()) < line(*first)) first = key.str();
  }
  if (!first) return;
  throw UnknownKey(place_->document->locate(place_->nodeOf(*first)) + ": unknown key " +
                   quote(*first) + place_->label + suggest(*first, keys));
}

bool Section::has(std::string_view key) const { return place_->table->contains(key); }

bool Section::hasTable(std::string_view key) const { return (*place_->table)[key].is_table(); }

bool Section::hasList(std::string_view key) const { return (*place_->table)[key].is_array(); }

bool Section::hasTables(std::string_view key) const {
  return hasTable(key) || (*place_->table)[key].is_array_of_tables();
}

double Section::number(std::string_view key, std::optional<double> fallback) const {
  return place_->read(key, fallback, "a number", numberIn);
}

double Section::fraction(std::string_view key, double fallback) const {
  const auto convert = [](const toml::node& node) -> std::optional<double> {
    if (!node.is_string()) return numberIn(node);
    const std::string_view text = node.as_string()->get();
    const std::size_t slash = text.find('/');
    const std::optional<double> top = parseNumber(trim(text.substr(0, slash)));
    if (slash == std::string_view::npos) return top;
    const std::optional<double> bottom = parseNumber(trim(text.substr(slash + 1)));
    if (!top || !bottom) return std::nullopt;
    return *top / *bottom;
  };
  return place_->read<double>(key, fallback, "a number, or a fraction such as \"1/60\"", convert);
}

std::int64_t Section::integer(std::string_view key, std::int64_t least, std::int64_t most,
                              std::optional<std::int64_t> fallback) const {
  return place_->read(key, fallback, "a whole number " + describeRange(least, most),
                      [&](const toml::node& node) { return integerIn(node, least, most); });
}

std::vector<std::int64_t> Section::integers(std::string_view key, std::int64_t least,
                                            std::int64_t most) const {
  const std::string expected = "a list of whole numbers " + describeRange(least, most);
  const auto convert = [&](const toml::node& node) -> std::optional<std::vector<std::int64_t>> {
    if (!node.is_array()) return std::nullopt;
    std::vector<std::int64_t> list;
    for (const toml::node& item : *node.as_array()) {
      const std::optional<std::int64_t> whole = integerIn(item, least, most);
      if (!whole)
        place_->failWithin(key, item, "must be " + expected + ", but holds " + kindOf(item));
      list.push_back(*whole);
    }
    return list;
  };
  return place_->read<std::vector<std::int64_t>>(key, {}, expected, convert);
}

bool Section::boolean(std::string_view key, bool fallback) const {
  return place_->read<bool>(key, fallback, "true or false",
                            [](const toml::node& node) { return node.value_exact<bool>(); });
}

std::string Section::text(std::string_view key) const {
  return place_->read<std::string>(
      key, {}, "a string", [](const toml::node& node) { return node.value_exact<std::string>(); });
}

std::vector<std::string> Section::texts(std::string_view key) const {
  const auto convert = [](const toml::node& node) -> std::optional<std::vector<std::string>> {
    if (!node.is_array() || !node.is_homogeneous<std::string>()) return std::nullopt;
    std::vector<std::string> list;
    for (const toml::node& item : *node.as_array()) list.push_back(item.as_string()->get());
    return list;
  };
  return place_->read<std::vector<std::string>>(key, {}, "a list of strings", convert);
}

Expression Section::expression(std::string_view key,
                               const std::optional<Expression>& fallback) const {
  return place_->read(key, fallback, "a finite number, or a formula in quotes", expressionIn);
}

std::array<Expression, 3> Section::expressions(std::string_view key) const {
  using Three = std::array<Expression, 3>;
  const auto convert = [&](const toml::node& node) -> std::optional<Three> {
    if (!node.is_array() || node.as_array()->size() != 3) return std::nullopt;
    const auto at = [&](std::size_t index) {
      const toml::node& item = (*node.as_array())[index];
      const std::optional<Expression> own = expressionIn(item);
      if (!own)
        place_->failWithin(key, item,
                           "must hold formulas or finite numbers, but holds " + kindOf(item));
      return *own;
    };
    return Three{at(0), at(1), at(2)};
  };
  return place_->read<Three>(key, {}, R"(three formulas or numbers, such as ["-y", "x", 0])",
                             convert);
}

Vec3 Section::vector(std::string_view key, std::optional<Vec3> fallback) const {
  const auto convert = [&](const toml::node& node) -> std::optional<Vec3> {
    std::vector<double> parts;
    if (!place_->appendNumbers(key, node, 3, parts)) return std::nullopt;
    return Vec3{parts[0], parts[1], parts[2]};
  };
  return place_->read(key, fallback, "three numbers, [x, y, z]", convert);
}

Quat Section::rotation(std::string_view key) const {
  const auto convert = [&](const toml::node& node) -> std::optional<Quat> {
    std::vector<double> parts;
    if (!place_->appendNumbers(key, node, 4, parts)) return std::nullopt;
    return Quat{parts[0], parts[1], parts[2], parts[3]};
  };
  return place_->read<Quat>(key, Quat{}, "a quaternion, [x, y, z, w]", convert);
}

std::vector<Vec3> Section::vectors(std::string_view key) const {
  const std::vector<double> numbers = rows(key, 3, "[x, y, z]");
  std::vector<Vec3> list;
  list.reserve(numbers.size() / 3);
  for (std::size_t at = 0; at < numbers.size(); at += 3) {
    list.push_back({numbers[at], numbers[at + 1], numbers[at + 2]});
  }
  return list;
}

std::vector<double> Section::rows(std::string_view key, std::size_t width,
                                  const std::string& form) const {
  const std::string expected = "a list, [" + form + ", ...]";
  const auto convert = [&](const toml::node& node) -> std::optional<std::vector<double>> {
    if (!node.is_array()) return std::nullopt;
    std::vector<double> numbers;
    for (const toml::node& row : *node.as_array()) {
      if (place_->appendNumbers(key, row, width, numbers)) continue;
      place_->failWithin(key, row,
                         "must be " + expected + ", but holds " + kindOf(row) + adviceOnValue(row));
    }
    return numbers;
  };
  return place_->read<std::vector<double>>(key, {}, expected, convert);
}

std::size_t Section::choice(std::string_view key, const Keys& names,
                            std::optional<std::size_t> fallback) const {
  const auto convert = [&](const toml::node& node) -> std::optional<std::size_t> {
    if (!node.is_string()) return std::nullopt;
    const std::string_view name = node.as_string()->get();
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) fail(key, "cannot be " + quote(name) + suggest(name, names));
    return static_cast<std::size_t>(found - names.begin());
  };
  std::string expected;
  for (const std::string_view name : names) {
    expected.append(expected.empty() ? "\"" : " or \"").append(name).append("\"");
  }
  return place_->read(key, fallback, expected, convert);
}

std::filesystem::path Section::path(std::string_view key) const {
  const std::string name = text(key);
  if (name.empty() || name.find('\0') != std::string::npos) fail(key, "must name a file");
  std::filesystem::path file = place_->document->pathOf(name);
  std::error_code ignored;
  if (std::filesystem::exists(file, ignored)) return file;

  if (name.find_first_of("\b\f\n\r\t") != std::string::npos) {
    fail(key, "is " + quote(name) +
                  ", since a backslash between double quotes starts an escape; write / instead");
  }
  if (name.find(":/") == 1 || name.find(":\\") == 1) {
    fail(key, "starts with a Windows drive; give the path from the scene's folder");
  }
  return file;
}

Section Section::table(std::string_view key) const {
  static const toml::table kEmpty;
  const toml::node* node = place_->table->get(key);
  if (node != nullptr && !node->is_table()) fail(key, "must be one table, but is " + kindOf(*node));
  return place_->child(node != nullptr ? node->as_table() : &kEmpty, key, false);
}

std::vector<Section> Section::tables(std::string_view key) const {
  const toml::node* node = place_->table->get(key);
  if (node == nullptr) return {};
  if (node->is_table()) return {table(key)};
  if (!node->is_array()) fail(key, "must be a table or a list of them, but is " + kindOf(*node));
  std::vector<Section> sections;
  for (const toml::node& item : *node->as_array()) {
    if (!item.is_table()) fail(key, "must hold tables, but holds " + kindOf(item));
    sections.push_back(place_->child(item.as_table(), key, true));
  }
  return sections;
}

std::string Section::describe(std::string_view key) const {
  return place_->subject(key, place_->nodeOf(key));
}

void Section::fail(std::string_view key, const std::string& problem) const {
  place_->fail(key, problem);
}

void Section::warn(std::string_view key, const std::string& problem) const {
  detail::warn(place_->sentence(key, place_->nodeOf(key), problem));
}

void Section::restate(const ParameterError& error) const {
  fail(toSnakeCase(error.name()), std::string(error.problem()));
}

}  // namespace fieldstep::detail
