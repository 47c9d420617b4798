#include <algorithm>
#include <optional>

#include "layouts/src/checks.h"
#include "layouts/src/text.h"
#include "layouts/src/warn.h"
#include "scene/src/csv.h"
#include "scene/src/input_file.h"
#include "scene/src/suggest.h"
#include "scene/src/table_rows.h"

namespace fieldstep::detail {
namespace {

using enum TableColumn;

/// "Linear Damping" is linear_damping, and "X (m)" is x. Any other unit makes a name unknown.
std::optional<TableColumn> columnNamed(std::string_view cell) {
  constexpr std::array<std::string_view, kColumnNames.size()> kUnits{
      "m", "m", "m", "m/s", "m/s", "m/s", "kg", "1/s", "", "", "m", "", "", "", "", "", ""};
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

class TableReader {
 public:
  TableReader(const std::filesystem::path& path, const TableKind& kind)
      : csv_(path, {isName, namesPosition}), path_(path), kind_(kind) {
    if (csv_.hasHeader()) {
      readHeader();
    } else {
      assumeColumns();
    }
  }

  void read(const TakeRow& take) {
    while (csv_.nextRow(!places_.front().column)) {
      try {
        readRow();
        take(row_);
      } catch (const ParameterError& error) {
        csv_.fail(describeFault(error));
      }
    }
    csv_.checkUnambiguous();
    for (const Place& place : places_) {
      if (place.unknownName.empty()) continue;
      warn(path_.string() + ": skipped the unknown column " + quote(place.unknownName) +
           ", which holds no numbers");
    }
  }

 private:
  /// What one place in a row holds: a column, an index that is skipped, or else no number.
  struct Place {
    std::optional<TableColumn> column;
    bool isIndex = false;
    std::string_view unknownName;
  };

  [[noreturn]] void failAsUnknown(std::string_view name) const {
    std::vector<std::string_view> known;
    known.reserve(kind_.columns.size());
    for (const TableColumn column : kind_.columns) known.push_back(nameOf(column));
    csv_.failAtHeader("unknown column " + quote(name) + suggest(name, known));
  }

  void addColumn(TableColumn column) {
    if (row_.has(column)) csv_.fail("column " + quote(nameOf(column)) + " appears twice");
    row_.set(column, 0);
    places_.push_back({column});
  }

  void readHeader() {
    for (const std::string_view cell : csv_.cells()) {
      const std::optional<TableColumn> column = columnNamed(cell);
      if (column && std::count(kind_.columns.begin(), kind_.columns.end(), *column) != 0) {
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
    requireColumns({X, Y, Z});
    if (row_.hasAny({Qx, Qy, Qz, Qw})) requireColumns({Qx, Qy, Qz, Qw});
  }

  void requireColumns(std::initializer_list<TableColumn> columns) const {
    for (const TableColumn column : columns) {
      if (!row_.has(column)) csv_.fail("column " + quote(nameOf(column)) + " is missing");
    }
  }

  void assumeColumns() {
    const Cells& cells = csv_.cells();
    const std::size_t count = cells.size() - std::count(cells.begin(), cells.end(), "");
    const TableColumns* order = kind_.orderOf(count);
    if (order == nullptr) {
      csv_.nextRow(false);
      csv_.fail("with no header, a row must be " + kind_.describeOrders() + ", but this one has " +
                std::to_string(count) + " numbers; add a header that names the columns");
    }
    for (const TableColumn column : *order) addColumn(column);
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
    row_.set(column, checkedCell(column, csv_.number(place, nameOf(column))));
  }

  CsvReader csv_;
  std::filesystem::path path_;
  const TableKind& kind_;
  std::vector<Place> places_;
  TableRow row_;
};

}  // namespace

void readCsvRows(const std::filesystem::path& path, const TableKind& kind, const TakeRow& take) {
  TableReader(path, kind).read(take);
}

}  // namespace fieldstep::detail
