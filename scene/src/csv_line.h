#pragma once

// One line of a table, as cells.

#include <optional>
#include <string_view>
#include <vector>

namespace fieldstep::detail {

using Cells = std::vector<std::string_view>;

/// Trims and unquotes each cell, and drops a comment at the end. A space as the separator means any
/// run of spaces and tabs. Returns false if a quote is left open.
bool splitLine(std::string_view line, char separator, Cells& cells);

/// A number with a decimal point or a decimal comma.
std::optional<double> parseCell(std::string_view cell);

/// Two or more numbers, and otherwise only empty cells.
bool isRowOfNumbers(const Cells& cells);

std::size_t emptyCellsAtStart(const Cells& cells);

/// "0,1,2" and so on, perhaps after an empty cell for an index: how pandas heads unnamed columns.
bool countsColumns(const Cells& cells);

}  // namespace fieldstep::detail
