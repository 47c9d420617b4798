#pragma once

// The rows of a table of bodies or of poses, whatever the file's format.

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "fieldstep/body_table.h"
#include "layouts/src/checks.h"
#include "scene/src/data_reading.h"
#include "scene/src/table_columns.h"

namespace fieldstep::detail {

using TableColumns = std::vector<TableColumn>;

/// What a scene or a caller says of a file.
struct TableAdvice {
  TableOptions options{};
  DataReading reading = DataReading::AsMeant;
};

struct TableKind {
  TableAdvice advice;
  TableColumns columns;              ///< Those that a header may name.
  std::vector<TableColumns> orders;  ///< What a row may hold where there is no header.

  bool holds(TableColumn column) const { return std::ranges::count(columns, column) != 0; }
  /// The one of the options' attributes that has this name, in any case. Empty if there is none.
  std::string_view attributeCalled(std::string_view name) const;
  /// The order of that many columns, or null.
  const TableColumns* orderOf(std::size_t count) const;
  /// "x,y,z or x,y,z,vx,vy,vz"
  std::string describeOrders() const;
};

class TableRow {
 public:
  bool has(TableColumn column) const { return present_[static_cast<std::size_t>(column)]; }
  bool hasAny(std::initializer_list<TableColumn> columns) const {
    return std::any_of(columns.begin(), columns.end(), [&](auto column) { return has(column); });
  }
  double at(TableColumn column, double fallback = 0) const {
    return has(column) ? values_[static_cast<std::size_t>(column)] : fallback;
  }
  void set(TableColumn column, double value) {
    present_[static_cast<std::size_t>(column)] = true;
    values_[static_cast<std::size_t>(column)] = value;
  }

  std::vector<std::string_view> attributeNames;  ///< Only in the row that shows the columns.
  std::vector<double> attributes;                ///< In that order.

 private:
  std::array<bool, kColumnCount> present_{};
  std::array<double, kColumnCount> values_{};
};

/// `value`, unless it breaks the column's rule: that throws ParameterError.
double checkedCell(TableColumn column, double value);
/// What was wrong with a cell, or with a row as a whole.
std::string describeFault(const ParameterError& error);

struct RowSink {
  /// Called first, with a row that has the table's columns, and about how many rows there are.
  std::function<void(const TableRow& columns, std::size_t rows)> reserve;
  /// It may throw ParameterError, which is restated with the row's place in the file.
  std::function<void(const TableRow&)> take;
};

/// Lets the sink reserve its room, unless the bodies could not fit in memory.
void prepareForRows(const std::filesystem::path& path, const RowSink& sink, const TableRow& columns,
                    std::size_t rows);

// Call these in the standard floating-point mode.

/// Chooses between the next two by the file's extension. Throws ParameterError for bad options.
void readRows(const std::filesystem::path& path, const TableKind& kind, const RowSink& sink);
void readCsvRows(const std::filesystem::path& path, const TableKind& kind, const RowSink& sink);
void readNpyRows(const std::filesystem::path& path, const TableKind& kind, const RowSink& sink);

}  // namespace fieldstep::detail
