#pragma once

// What the names of a table's columns mean, in a CSV header or a structured array.

#include <span>

#include "scene/src/table_rows.h"

namespace fieldstep::detail {

/// What one place in a row holds.
struct Place {
  enum class Use {
    Empty,    ///< It has no name, so it must hold nothing.
    Column,   ///< `column`
    Label,    ///< An index, a name, an attribute or what the user has said to skip.
    Moment,   ///< A step or a time, which is skipped but must be the same in every row.
    Unknown,  ///< Is skipped with a warning.
    Slip,     ///< Nearly has the name of `column`, so it must hold no numbers.
  };

  /// The column's value, from the number in its cell.
  double valueOf(double cell) const {
    return checkedCell(column, scale == 1 && offset == 0 ? cell : cell * scale + offset);
  }
  double attributeOf(double cell) const;

  Use use = Use::Empty;
  TableColumn column = TableColumn::X;
  std::string_view name{};
  double scale = 1;
  double offset = 0;
  std::string_view attribute{};  ///< The name of one that it holds, whatever else it is used for.
};

/// Whether it is our own name for a column, or for something that is skipped.
bool isKnownName(std::string_view name);
bool namesPosition(const std::vector<std::string_view>& names, const TableKind& kind);
/// Such as "m/s" or "(m/s)" for vx. A dash stands for no unit.
bool isUnitOf(TableColumn column, std::string_view text);

using FailWith = std::function<void(const std::string&)>;

/// Calls `fail`, which must throw, if a column is missing or repeated.
std::vector<Place> placesOf(const std::vector<std::string_view>& names, const TableKind& kind,
                            const FailWith& fail);
/// Those that the options list, of a row that has `width`.
std::vector<Place> listedPlaces(const TableKind& kind, std::size_t width, const FailWith& fail);
std::vector<Place> placesInOrder(const TableColumns& order);
/// A row that has each of those columns.
TableRow columnsAt(std::span<const Place> places);

// The words of the messages that both formats give.
inline constexpr const char* kColumnsRemedy = "a scene can say what they hold with 'columns'";
inline constexpr const char* kFrameIsOutOfPlace = "'frame' is only for XYZ files and LAMMPS dumps";
std::string describeSlip(const Place& place);
std::string describeSeveralMoments(std::string_view name);
void warnOfSkippedColumns(const std::filesystem::path& path, std::span<const Place> places);

}  // namespace fieldstep::detail
