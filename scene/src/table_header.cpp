#include "scene/src/table_header.h"

#include "layouts/src/text.h"
#include "layouts/src/warn.h"
#include "scene/src/input_file.h"
#include "scene/src/suggest.h"

namespace fieldstep::detail {
namespace {

using enum TableColumn;

constexpr std::array<std::string_view, kColumnNames.size()> kColumnUnits{
    "m", "m", "m", "m/s", "m/s", "m/s", "kg", "1/s", "", "", "m", "", "", "", "", "", ""};

/// "Linear Damping" is linear_damping, and "X (m)" is x. Any other unit makes a name unknown.
std::optional<TableColumn> columnNamed(std::string_view cell) {
  std::string name = toLower(cell);
  std::string unit;
  const std::size_t bracket = name.find_first_of("([");
  if (bracket != std::string::npos && (name.back() == ')' || name.back() == ']')) {
    unit = name.substr(bracket + 1, name.size() - bracket - 2);
    name = trim(std::string_view(name).substr(0, bracket));
  }
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == ' ' || c == '-'; }, '_');
  for (std::size_t i = 0; i < kColumnNames.size(); ++i) {
    if (name == kColumnNames[i] && (unit.empty() || unit == kColumnUnits[i])) return TableColumn(i);
  }
  return std::nullopt;
}

bool isLabelName(std::string_view cell) {
  const std::string name = toLower(cell);
  return name == "id" || name == "index" || name == "name" || name == "instance" ||
         name.starts_with("unnamed: 0");
}

/// What people call a first column that numbers the rows.
bool isCounterName(std::string_view cell) {
  constexpr std::string_view kNames[] = {"#",   "i",   "idx",    "n",    "no",       "no.",    "nr",
                                         "nr.", "row", "number", "body", "particle", "level_0"};
  const std::string name = toLower(cell);
  return std::count(std::begin(kNames), std::end(kNames), name) != 0 || name.ends_with("_id") ||
         name.ends_with(" id");
}

bool isMomentName(std::string_view cell) {
  const std::string name = toLower(cell);
  return name == "step" || name == "time";
}

}  // namespace

bool isKnownName(std::string_view name) {
  return isLabelName(name) || isMomentName(name) || toLower(name) == "group" || columnNamed(name);
}

bool namesPosition(const std::vector<std::string_view>& names) {
  const auto has = [&](TableColumn column) {
    return std::any_of(names.begin(), names.end(),
                       [&](auto name) { return columnNamed(name) == column; });
  };
  return has(X) && has(Y) && has(Z);
}

bool isUnitOf(TableColumn column, std::string_view text) {
  if (text.size() >= 2 && (text.front() == '(' || text.front() == '[')) {
    text = text.substr(1, text.size() - 2);
  }
  return text.find_first_not_of('-') == std::string_view::npos ||
         text == kColumnUnits[static_cast<std::size_t>(column)];
}

std::vector<Place> placesOf(const std::vector<std::string_view>& names, const TableKind& kind,
                            const std::function<void(const std::string&)>& fail) {
  const bool hasPosition = namesPosition(names);
  // A run writes the two together. Alone, group may be a slip for groups.
  const bool hasInstance =
      std::any_of(names.begin(), names.end(), [](auto n) { return toLower(n) == "instance"; });
  std::vector<Place> places;
  TableRow seen;
  bool anyNamed = false;  // pandas leaves its index, the first columns, unnamed.
  for (const std::string_view name : names) {
    Place& place = places.emplace_back(Place{.name = name});
    const std::optional<TableColumn> column = columnNamed(name);
    anyNamed |= !name.empty();
    if (column && std::count(kind.columns.begin(), kind.columns.end(), *column) != 0) {
      if (seen.has(*column)) fail("column " + quote(nameOf(*column)) + " appears twice");
      seen.set(*column, 0);
      place = {Place::Use::Column, *column, nameOf(*column)};
    } else if (!anyNamed || isLabelName(name) || (places.size() == 1 && isCounterName(name)) ||
               (hasInstance && toLower(name) == "group")) {
      place.use = Place::Use::Label;
    } else if (isMomentName(name)) {
      place.use = Place::Use::Moment;
    } else if (!name.empty()) {
      if (!hasPosition) fail(describeUnknownColumn(name, kind));
      place.use = Place::Use::Unknown;
    }
  }
  const auto require = [&](std::initializer_list<TableColumn> columns) {
    for (const TableColumn column : columns) {
      if (!seen.has(column)) fail("column " + quote(nameOf(column)) + " is missing");
    }
  };
  require({X, Y, Z});
  if (seen.hasAny({Qx, Qy, Qz, Qw})) require({Qx, Qy, Qz, Qw});
  return places;
}

std::vector<Place> placesInOrder(const TableColumns& order) {
  std::vector<Place> places;
  places.reserve(order.size());
  for (const TableColumn column : order) {
    places.push_back({Place::Use::Column, column, nameOf(column)});
  }
  return places;
}

TableRow columnsAt(std::span<const Place> places) {
  TableRow row;
  for (const Place& place : places) {
    if (place.use == Place::Use::Column) row.set(place.column, 0);
  }
  return row;
}

std::string describeUnknownColumn(std::string_view name, const TableKind& kind) {
  const std::size_t bracket = name.find_first_of("([");
  if (const auto column = columnNamed(trim(name.substr(0, bracket)));
      column && bracket != std::string_view::npos) {
    const std::string unit(kColumnUnits[static_cast<std::size_t>(*column)]);
    return "column " + quote(name) +
           (unit.empty() ? " takes no unit" : " must be in " + unit + "; convert its values");
  }
  std::vector<std::string_view> known;
  known.reserve(kind.columns.size());
  for (const TableColumn column : kind.columns) known.push_back(nameOf(column));
  return "unknown column " + quote(name) + suggest(name, known);
}

std::string describeSeveralMoments(std::string_view name) {
  return "column " + quote(name) +
         " changes, so this is a trajectory of several steps; keep the rows of one step, or write "
         "the final state alone by leaving out --every";
}

void warnOfSkippedColumns(const std::filesystem::path& path, std::span<const Place> places) {
  for (const Place& place : places) {
    if (place.use != Place::Use::Unknown) continue;
    warn(path.string() + ": skipped the unknown column " + quote(place.name) +
         ", which holds no numbers");
  }
}

}  // namespace fieldstep::detail
