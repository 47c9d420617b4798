#include "scene/src/sweep.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "fieldstep/error.h"
#include "kernel/src/state/hash_bytes.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/suggest.h"
#include "layouts/src/support/text.h"
#include "scene/src/document.h"
#include "scene/src/input_file.h"

namespace fieldstep::detail {
namespace {

constexpr std::string_view kSweepPrefix = "sweep.";
constexpr std::string_view kRangeKeys[] = {"from", "to", "step", "count"};

/// A line of a [sweep], before its values are listed.
struct SweepLine {
  std::string key;
  std::string origin;
  const toml::node* values;

  [[noreturn]] void fail(const std::string& problem) const {
    throw Error(ErrorCode::InvalidFile, origin + ": " + quote(key) + " in [sweep] " + problem);
  }
};

/// Keeps a name such as "v1.2" in one piece.
std::string asOnePart(std::string_view name) {
  if (name.find_first_of(".[]'\"") == std::string_view::npos) return std::string(name);
  const char mark = name.find('"') == std::string_view::npos ? '"' : '\'';
  return mark + std::string(name) + mark;
}

/// A table of numbers is a range, and any other holds the later parts of dotted keys.
void collectLines(const Document& document, const toml::table& table, const std::string& prefix,
                  std::vector<SweepLine>& lines) {
  for (const auto& [part, node] : table) {
    const std::string text(part.str());
    const toml::table* inner = node.as_table();
    if (inner != nullptr && !inner->empty() && !inner->contains("from") &&
        !(inner->is_inline() && inner->cbegin()->second.is_number())) {
      collectLines(document, *inner, prefix + (prefix.empty() ? text : asOnePart(text)) + '.',
                   lines);
    } else {
      lines.push_back({prefix + text, document.locate(node), &node});
    }
  }
}

/// Drops the noise of the sum, so that a range holds 0.3 and not 0.30000000000000004. That noise
/// goes by the largest number in it, `scale`.
double tidied(double value, double scale) {
  constexpr int kDigits = 15;
  char text[400];
  const auto exponentOf = [&](double number) {
    char* end = std::to_chars(text, std::end(text), number, std::chars_format::scientific).ptr;
    return std::stoi(std::string(std::find(text, end, 'e') + 1, end));
  };
  const int decimals = kDigits - 1 - exponentOf(scale);
  if (decimals < 0) return value;
  const char* end =
      std::to_chars(text, std::end(text), value, std::chars_format::fixed, decimals).ptr;
  return parseNumber({text, end}).value_or(value) + 0.0;
}

double numberOfRange(const SweepLine& line, const char* key) {
  const toml::node* node = line.values->as_table()->get(key);
  const std::optional<double> number = node != nullptr ? numberIn(*node) : std::nullopt;
  if (number && std::isfinite(*number)) return *number;
  line.fail("is a range, whose " + quote(key) + " must be a finite number, but is " +
            (node != nullptr ? kindOf(*node) : "missing"));
}

void checkValueCount(const SweepLine& line, double count) {
  if (count < 1) line.fail("has no values");
  if (!(count <= kMaxSweepValues)) {
    line.fail("has " + toText(count) + " values, but the limit is " +
              std::to_string(kMaxSweepValues));
  }
}

[[noreturn]] void refuseEndlessRange(const SweepLine& line) {
  line.fail("never gets from 'from' to 'to' by its 'step'");
}

/// Seeds may be larger than a double holds exactly.
toml::array listWholeRange(const SweepLine& line, std::int64_t from, std::int64_t to,
                           std::int64_t step) {
  if (from != to && (from < to) != (step > 0)) refuseEndlessRange(line);
  const auto distance = [](std::uint64_t a, std::uint64_t b, bool isUp) {
    return isUp ? b - a : a - b;
  };
  const std::uint64_t steps = distance(from, to, from < to) / distance(0, step, step > 0);
  checkValueCount(line, static_cast<double>(steps) + 1);
  toml::array list;
  for (std::uint64_t i = 0; i <= steps; ++i)
    list.push_back(static_cast<std::int64_t>(from + i * step));
  return list;
}

toml::array listRange(const SweepLine& line, const toml::table& range) {
  for (const auto& [key, node] : range) {
    if (std::count(std::begin(kRangeKeys), std::end(kRangeKeys), key.str()) != 0) continue;
    line.fail("is a range, with the unknown key " + quote(key.str()) +
              suggest(key.str(), kRangeKeys));
  }
  const double from = numberOfRange(line, "from");
  const double to = numberOfRange(line, "to");
  if (!std::isfinite(to - from)) line.fail("is a range whose ends are too far apart");
  double step = 0;
  double count = 0;
  if (range.contains("count")) {
    if (range.contains("step")) line.fail("is a range, which takes 'step' or 'count' but not both");
    count = numberOfRange(line, "count");
    if (count != std::floor(count) || count < 2) line.fail("needs a whole 'count' of 2 or more");
    step = (to - from) / (count - 1);
  } else {
    const bool isWhole = range["from"].is_integer() && range["to"].is_integer();
    if (!isWhole && !range.contains("step")) line.fail("needs a 'step' or a 'count'");
    step = range.contains("step") ? numberOfRange(line, "step") : 1;
    if (step == 0 || (to - from) / step < 0) refuseEndlessRange(line);
    if (isWhole && !range["step"].is_floating_point()) {
      const auto whole = [&](const char* key) { return range[key].value_or(std::int64_t{1}); };
      return listWholeRange(line, whole("from"), whole("to"), whole("step"));
    }
    count = std::floor((to - from) / step + 1e-9) + 1;  // Rounding must not lose the last one.
  }
  checkValueCount(line, count);
  toml::array list{from};
  const double scale = std::max(std::abs(from), std::abs(to));
  for (int i = 1; i < count; ++i) {
    const double value = from + i * step;
    list.push_back(std::abs(value - to) <= 1e-9 * std::abs(step) ? to : tidied(value, scale));
  }
  return list;
}

Sweep::Axis axisOf(const SweepLine& line) {
  SettingValue values;
  if (const toml::array* list = line.values->as_array()) {
    checkValueCount(line, static_cast<double>(list->size()));
    values.holder.push_back(*list);
  } else if (const toml::table* range = line.values->as_table()) {
    values.holder.push_back(inStandardFloatMode([&] { return listRange(line, *range); }));
  } else {
    line.fail(
        "must be a list, or a range such as { from = 1, to = 8 }, but is " + kindOf(*line.values) +
        (line.values->is_string() ? ". Within a list, strings and fractions need quotes" : ""));
  }
  const std::size_t count = values.node().as_array()->size();
  return {.typedKey = line.key,
          .setting = {line.key, line.origin, std::make_shared<SettingValue>(std::move(values))},
          .count = count};
}

std::vector<Sweep::Axis> axesOf(const Document& document) {
  const toml::node* sweep = document.root.get("sweep");
  if (sweep == nullptr) return {};
  if (!sweep->is_table()) {
    throw Error(ErrorCode::InvalidFile,
                document.locate(*sweep) + ": 'sweep' must be one table, but is " + kindOf(*sweep));
  }
  std::vector<SweepLine> lines;
  collectLines(document, *sweep->as_table(), "", lines);
  std::sort(lines.begin(), lines.end(), [](const SweepLine& a, const SweepLine& b) {
    const auto placeOf = [](const toml::source_region& at) {
      return std::pair(lineOf(at), at.begin.column);
    };
    return placeOf(a.values->source()) < placeOf(b.values->source());
  });
  std::vector<Sweep::Axis> axes;
  std::transform(lines.begin(), lines.end(), std::back_inserter(axes), axisOf);
  return axes;
}

const toml::node& valueIn(const Sweep::Axis& axis, std::uint64_t world) {
  return (*axis.setting.value->node().as_array())[world / axis.stride % axis.count];
}

Setting settingIn(const Sweep::Axis& axis, std::uint64_t world) {
  auto value = std::make_shared<SettingValue>();
  value->holder.push_back(valueIn(axis, world));
  return {axis.setting.key, axis.setting.origin, std::move(value)};
}

/// Whether the first is the second or a part of it. Both are in their full spelling.
bool isWithin(const Setting& inner, const Setting& outer) {
  return (inner.key + '.').starts_with(outer.key + '.');
}

std::string cellOf(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  std::string items;
  const auto add = [&](const std::string& item) { items += (items.empty() ? "" : ", ") + item; };
  if (const auto* list = node.as_array()) {
    for (const toml::node& item : *list) add(cellOf(item));
    return '[' + items + ']';
  }
  if (const auto* table = node.as_table()) {
    for (const auto& [key, item] : *table) add(std::string(key.str()) + " = " + cellOf(item));
    return '{' + items + '}';
  }
  return kindOf(node);
}

}  // namespace

Sweep::Sweep(const SceneFile& file, std::span<const Setting> settings) {
  // Each key is kept in its full spelling, which still holds after a setting has changed a name.
  SceneFile trial = file.fresh();
  const auto dropAxesWithin = [&](const Setting& setting) {
    std::erase_if(axes_, [&](const Axis& axis) { return isWithin(axis.setting, setting); });
  };
  for (Axis& axis : axesOf(file.document())) {
    axis.setting.key = trial.set(settingIn(axis, 0));
    for (const Axis& earlier : axes_) {
      if (!isWithin(earlier.setting, axis.setting)) continue;
      SweepLine{axis.typedKey, axis.setting.origin}.fail("would overwrite " +
                                                         quote(earlier.typedKey));
    }
    axes_.push_back(std::move(axis));
  }
  for (const Setting& setting : settings) {
    if (!setting.key.starts_with(kSweepPrefix)) {
      fixed_.push_back({trial.set(setting), setting.origin, setting.value});
      dropAxesWithin(fixed_.back());
      continue;
    }
    Axis axis =
        axisOf({setting.key.substr(kSweepPrefix.size()), setting.origin, &setting.value->node()});
    axis.setting.key = trial.set(settingIn(axis, 0));
    const auto same = std::find_if(axes_.begin(), axes_.end(), [&](const Axis& other) {
      return other.setting.key == axis.setting.key;
    });
    if (same != axes_.end()) {
      *same = std::move(axis);
    } else {
      dropAxesWithin(axis.setting);
      axes_.push_back(std::move(axis));
    }
  }
  for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
    axis->stride = worldCount_;
    worldCount_ *= axis->count;
    if (worldCount_ <= kMaxSweepWorlds) continue;
    SweepLine{axis->typedKey, axis->setting.origin}.fail(
        "takes it past the limit of " + std::to_string(kMaxSweepWorlds) + " worlds");
  }
}

std::vector<std::string> Sweep::keys() const {
  std::vector<std::string> keys;
  keys.reserve(axes_.size());
  for (const Axis& axis : axes_) keys.push_back(axis.typedKey);
  return keys;
}

std::vector<std::string> Sweep::valuesOf(std::uint64_t world) const {
  std::vector<std::string> cells;
  cells.reserve(axes_.size());
  for (const Axis& axis : axes_) cells.push_back(cellOf(valueIn(axis, world)));
  return cells;
}

void Sweep::choose(std::uint64_t world, SceneFile& file) const {
  // A setting may make the vector of which a part is swept, or set a part of a swept one.
  chooseNone(file);
  for (const Axis& axis : axes_) file.set(settingIn(axis, world));
  for (const Setting& setting : fixed_) {
    if (isPartOfAnAxis(setting)) file.set(setting);
  }
}

void Sweep::chooseNone(SceneFile& file) const {
  for (const Setting& setting : fixed_) {
    if (!isPartOfAnAxis(setting)) file.set(setting);
  }
}

std::uint64_t Sweep::valueHash(const SceneFile& file) const {
  std::string text;
  for (const auto& [key, node] : file.document().root) {
    if (key != "sweep") text.append(key.str()).append("=").append(cellOf(node)).append("\n");
  }
  for (const Axis& axis : axes_)
    text += axis.setting.key + '=' + cellOf(axis.setting.value->node()) + '\n';
  for (const Setting& setting : fixed_) {
    if (isPartOfAnAxis(setting)) text += setting.key + '=' + cellOf(setting.value->node()) + '\n';
  }
  return hashBytes(std::as_bytes(std::span(text)));
}

bool Sweep::isBlamedIn(std::string_view message) const {
  return std::any_of(axes_.begin(), axes_.end(), [&](const Axis& axis) {
    return message.starts_with(axis.setting.origin + ':');
  });
}

bool Sweep::isPartOfAnAxis(const Setting& setting) const {
  return std::any_of(axes_.begin(), axes_.end(), [&](const Axis& axis) {
    return setting.key != axis.setting.key && isWithin(setting, axis.setting);
  });
}

}  // namespace fieldstep::detail
