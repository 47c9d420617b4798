#include <algorithm>
#include <optional>

#include "fieldstep/body_table.h"
#include "layouts/src/ball.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/text.h"
#include "layouts/src/warn.h"
#include "scene/src/csv.h"
#include "scene/src/input_file.h"
#include "scene/src/suggest.h"
#include "scene/src/table_columns.h"

namespace fieldstep {

using namespace detail;
using enum TableColumn;

namespace {

/// "Linear Damping" is linear_damping, and "X (m)" is x. Any other unit makes a name unknown.
std::optional<TableColumn> columnNamed(std::string_view cell) {
  constexpr std::array<std::string_view, kColumnNames.size()> kUnits{
      "m", "m", "m", "m/s", "m/s", "m/s", "kg", "1/s", "", "", "m", "", ""};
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
    if (name == kColumnNames[i] && (unit.empty() || unit == kUnits[i])) return TableColumn(i);
  }
  return std::nullopt;
}

bool isIndexName(std::string_view cell) {
  const std::string name = toLower(cell);
  return name == "id" || name == "index" || name == "name" || name.starts_with("unnamed: 0");
}

bool isName(std::string_view cell) { return isIndexName(cell) || columnNamed(cell); }

bool namesPosition(const Cells& cells) {
  const auto names = [&](TableColumn column) {
    return std::any_of(cells.begin(), cells.end(),
                       [&](auto c) { return columnNamed(c) == column; });
  };
  return names(X) && names(Y) && names(Z);
}

void checkValue(TableColumn column, double value) {
  const char* name = nameOf(column).data();
  switch (column) {
    case Mass: return checkMass(value);
    case LinearDamping: return requireNonNegative(name, value);
    case Radius: return checkRadius(value);
    case Friction: return checkContact({.friction = value});
    case Restitution: return checkContact({.restitution = value});
    case Groups:
      if (value >= 0 && value <= kAllGroups && value == std::floor(value)) return;
      refuse(name, "a whole number from 0 to 4294967295", value);
    default: return requireFinite(name, value);
  }
}

class TableReader {
 public:
  TableReader(const std::filesystem::path& path, Vec3 velocity)
      : csv_(path, {isName, namesPosition}), path_(path) {
    at(Vx) = velocity.x;
    at(Vy) = velocity.y;
    at(Vz) = velocity.z;
    if (csv_.hasHeader()) {
      readHeader();
    } else {
      assumeColumns();
    }
  }

  BodyTable read() {
    BodyTable table;
    while (csv_.nextRow(!places_.front().column)) {
      readRow();
      table.positions.push_back({at(X), at(Y), at(Z)});
      if (has(Vx) || has(Vy) || has(Vz)) table.velocities.push_back({at(Vx), at(Vy), at(Vz)});
      if (has(Mass)) table.masses.push_back(at(Mass));
      if (has(LinearDamping)) table.linearDampings.push_back(at(LinearDamping));
      if (has(GravityScale)) table.gravityScales.push_back(at(GravityScale));
      if (has(Groups)) table.groups.push_back(static_cast<std::uint32_t>(at(Groups)));
      if (has(Radius)) table.radii.push_back(at(Radius));
      if (has(Friction)) table.frictions.push_back(at(Friction));
      if (has(Restitution)) table.restitutions.push_back(at(Restitution));
    }
    csv_.checkUnambiguous();
    for (const Place& place : places_) {
      if (place.unknownName.empty()) continue;
      warn(path_.string() + ": skipped the unknown column " + quote(place.unknownName) +
           ", which holds no numbers");
    }
    return table;
  }

 private:
  /// What one place in a row holds: a column, an index that is skipped, or else no number.
  struct Place {
    std::optional<TableColumn> column;
    bool isIndex = false;
    std::string_view unknownName;
  };

  [[noreturn]] void failAsUnknown(std::string_view name) const {
    csv_.failAtHeader("unknown column " + quote(name) + suggest(name, kColumnNames));
  }

  double& at(TableColumn column) { return row_[static_cast<std::size_t>(column)]; }
  bool& has(TableColumn column) { return present_[static_cast<std::size_t>(column)]; }

  void addColumn(TableColumn column) {
    if (has(column)) csv_.fail("column " + quote(nameOf(column)) + " appears twice");
    has(column) = true;
    places_.push_back({column});
  }

  void readHeader() {
    for (const std::string_view cell : csv_.cells()) {
      if (const std::optional<TableColumn> column = columnNamed(cell)) {
        addColumn(*column);
      } else if (cell.empty() || isIndexName(cell)) {
        // pandas leaves its index, the first column, unnamed.
        places_.push_back({.isIndex = !cell.empty() || places_.empty()});
      } else {
        // Remarks can be skipped; numbers cannot, since the name may be a slip.
        if (!namesPosition(csv_.cells())) failAsUnknown(cell);
        places_.push_back({.unknownName = cell});
      }
    }
    for (const TableColumn column : {X, Y, Z}) {
      if (!has(column)) csv_.fail("column " + quote(nameOf(column)) + " is missing");
    }
  }

  void assumeColumns() {
    const Cells& cells = csv_.cells();
    const std::size_t count = cells.size() - std::count(cells.begin(), cells.end(), "");
    if (count != 3 && count != 6) {
      csv_.nextRow(false);
      csv_.fail("with no header, a row must be x,y,z or x,y,z,vx,vy,vz, but this one has " +
                std::to_string(count) + " numbers; add a header that names the columns");
    }
    for (std::size_t i = 0; i < count; ++i) addColumn(TableColumn(i));
  }

  void readRow() {
    const Cells& cells = csv_.cells();
    for (std::size_t i = 0; i < std::max(cells.size(), places_.size()); ++i) {
      const Place place = i < places_.size() ? places_[i] : Place{};
      if (place.column) {
        readCell(i, *place.column);
      } else if (!place.unknownName.empty()) {
        const std::optional<double> value = i < cells.size() ? parseCell(cells[i]) : std::nullopt;
        if (value && isFinite(*value)) failAsUnknown(place.unknownName);
      } else if (!place.isIndex && i < cells.size() && !cells[i].empty()) {
        csv_.fail("cell " + std::to_string(i + 1) + ", " + quote(cells[i]) +
                  ", is under no column's name");
      }
    }
  }

  void readCell(std::size_t place, TableColumn column) {
    if (place >= csv_.cells().size()) {
      csv_.fail("column " + quote(nameOf(column)) + " is missing: the row ends after " +
                std::to_string(csv_.cells().size()) + " of " + std::to_string(places_.size()) +
                " cells");
    }
    at(column) = csv_.number(place, nameOf(column));
    try {
      checkValue(column, at(column));
    } catch (const ParameterError& error) {
      csv_.fail("column " + quote(error.name()) + ' ' + std::string(error.problem()));
    }
  }

  CsvReader csv_;
  std::filesystem::path path_;
  std::vector<Place> places_;
  std::array<bool, kColumnNames.size()> present_{};
  std::array<double, kColumnNames.size()> row_{};
};

}  // namespace

BodyTable readBodyTable(const std::filesystem::path& path, Vec3 velocity) {
  if (toLower(path.extension().string()) == ".npy") {
    failAt(path, 1, "this version reads tables as CSV only; numpy.savetxt writes one");
  }
  return inStandardFloatMode([&] { return TableReader(path, velocity).read(); });
}

}  // namespace fieldstep
