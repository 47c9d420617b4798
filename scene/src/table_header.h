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
    Label,    ///< An index or a name, which is skipped.
    Moment,   ///< A step or a time, which is skipped but must be the same in every row.
    Unknown,  ///< Remarks can be skipped; numbers cannot, since the name may be a slip.
  };

  Use use = Use::Empty;
  TableColumn column = TableColumn::X;
  std::string_view name{};
};

/// Whether it names a column, or something that is skipped.
bool isKnownName(std::string_view name);
bool namesPosition(const std::vector<std::string_view>& names);
/// Such as "m/s" or "(m/s)" for vx. A dash stands for no unit.
bool isUnitOf(TableColumn column, std::string_view text);

/// Calls `fail`, which must throw, if a column is missing or repeated.
std::vector<Place> placesOf(const std::vector<std::string_view>& names, const TableKind& kind,
                            const std::function<void(const std::string&)>& fail);

std::vector<Place> placesInOrder(const TableColumns& order);
/// A row that has each of those columns.
TableRow columnsAt(std::span<const Place> places);

// The words of the messages that both formats give.
std::string describeUnknownColumn(std::string_view name, const TableKind& kind);
std::string describeSeveralMoments(std::string_view name);
void warnOfSkippedColumns(const std::filesystem::path& path, std::span<const Place> places);

}  // namespace fieldstep::detail
