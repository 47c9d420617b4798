#include <algorithm>
#include <set>

#include "layouts/src/checks.h"
#include "layouts/src/support/text.h"
#include "scene/src/csv.h"
#include "scene/src/heights.h"
#include "scene/src/input_file.h"
#include "scene/src/table_doubts.h"

namespace fieldstep::detail {
namespace {

bool isNumber(std::string_view cell) { return parseCell(cell).has_value(); }

bool namesIndex(std::string_view cell) {
  const std::string name = toLower(cell);
  return name == "id" || name == "index" || name == "row" || name.starts_with("unnamed: 0");
}

class TerrainReader {
 public:
  TerrainReader(const std::filesystem::path& path, std::string text)
      : csv_(path, std::move(text)), path_(path) {
    csv_.findGrid();
  }

  Heights read(DataReading reading) {
    std::vector<Row> above;
    while (nextRow() && !isRowOfNumbers(row_.cells)) {
      if (above.size() == kMostTitleLines) {
        csv_.fail("the titles are past the limit of " + std::to_string(kMostTitleLines) + " lines");
      }
      above.push_back(row_);
    }
    if (row_.cells.size() > 2 && row_.cells.front().empty() && countsColumns(row_.cells)) {
      // With numbers under its empty cell, this is pandas' header over its index.
      const Row first = row_;
      hasLabels_ = nextRow() && !row_.cells.front().empty();
      if (!hasLabels_)
        failAt(path_, first.line, "the row may be heights or a header; remove the empty column");
    }
    if (reading == DataReading::AsMeant && above.empty() && isBarePandasHeader()) {
      warnAt(path_, row_.line, "skipped the row 0, 1, ..., as the header that pandas writes");
      nextRow();
    }
    margin_ = hasLabels_ ? 1 : emptyCellsAtStart(row_.cells);
    for (const Row& row : above) skipHeading(row);

    const Row first = row_;
    const std::size_t columns = first.cells.size() - std::min(margin_, first.cells.size());
    const std::size_t most = columns + csv_.mostCellsLeft(columns);
    requireRoomForHeights(path_, static_cast<double>(most));
    std::size_t rows = 0;
    bool rowsDiffer = false;
    const std::string_view preamble = csv_.textSoFar();
    IndexWatch index;
    do {
      readRow(first);
      if (margin_ == 0) index.see(row_.cells);
      rowsDiffer |= row_.cells != first.cells;
      ++rows;
    } while (nextRow());
    csv_.checkUnambiguous();

    if (rows < 2 || columns < 2) {
      failAt(path_, first.line,
             "a terrain needs at least 2 rows of 2 heights, but this has " + std::to_string(rows) +
                 " of " + std::to_string(columns));
    }
    if (rowsDiffer && margin_ == 0 && countsColumns(first.cells)) {
      warnAt(path_, first.line,
             "the row 0, 1, ... is taken as heights; if it is the header that pandas writes, "
             "remove it");
    }
    warnOfOtherLengths(path_, preamble);
    index.warnIfSeen(path_, "heights");
    return {columns, rows, std::move(heights_), {}, arePoints_};
  }

 private:
  struct Row {
    Cells cells;  ///< Without the empty ones at its end.
    std::size_t line = 0;
  };

  bool nextRow() {
    if (!csv_.nextRow(false)) return false;
    row_ = {csv_.cells(), csv_.line()};
    while (row_.cells.back().empty()) row_.cells.pop_back();
    return true;
  }

  /// 0,1,2 in whole numbers, over two or more rows that are all in decimals, as pandas writes them.
  bool isBarePandasHeader() {
    if (hasLabels_ || row_.cells.size() < 2 || row_.cells.front().empty() ||
        !countsColumns(row_.cells))
      return false;
    const auto isDecimal = [](std::string_view cell) {
      return cell.find_first_of(".,e") != std::string_view::npos;
    };
    int rows = 0;
    csv_.previewRows(
        [&](const Cells& cells) { return std::ranges::all_of(cells, isDecimal) && ++rows < 2; });
    return rows == 2;
  }

  /// A line above the first row of numbers: a title or a header, unless it could be a damaged row.
  void skipHeading(const Row& heading) {
    const Cells& cells = heading.cells;
    const auto fail = [&](const std::string& problem) { failAt(path_, heading.line, problem); };
    std::set<std::string> names;
    for (const std::string_view cell : cells) names.insert(toLower(cell));

    const bool fullWidth = cells.size() == row_.cells.size();
    std::string_view start = cells[emptyCellsAtStart(cells)];
    if (isNumber(takeWord(start)) ||
        (fullWidth && std::any_of(cells.begin(), cells.end(), isNumber))) {
      const auto text = std::find_if(cells.begin(), cells.end(),
                                     [](auto c) { return !c.empty() && !isNumber(c); });
      fail("the line may be a title or a damaged row of heights, at " +
           quote(text != cells.end() ? *text : cells.back()) + "; mend it, or start it with '# '");
    }
    if (!fullWidth) return;
    if (names.size() == 1) {
      fail("the row has no heights, only " + quote(cells.back()));
    }
    if (cells.size() == 3 && toLower(cells[0]).ends_with('x') && toLower(cells[1]) == "y" &&
        toLower(cells[2]) == "z") {
      arePoints_ = true;
      return;
    }
    if (names.contains("x") && (names.contains("y") || names.contains("z"))) {
      fail(
          "this is a list of points, but a terrain is a grid of heights, or has just the columns "
          "x, y and z");
    }
    if (margin_ == 0 && (cells.front().empty() || namesIndex(cells.front()))) {
      hasLabels_ = true;
      margin_ = 1;
    } else if (!hasLabels_) {
      warnAt(path_, heading.line, "skipped this header, and took every column as heights");
    }
  }

  void readRow(const Row& first) {
    const Cells& cells = row_.cells;
    if (cells.size() != first.cells.size()) {
      csv_.fail("the row has " + std::to_string(cells.size()) + " cells, but that on line " +
                std::to_string(first.line) + " has " + std::to_string(first.cells.size()));
    }
    if (!hasLabels_ && emptyCellsAtStart(cells) < margin_) {
      failAt(path_, first.line,
             "the row starts with an empty cell where line " + std::to_string(row_.line) +
                 " has a height");
    }
    for (std::size_t column = margin_; column < cells.size(); ++column) {
      const std::string name = std::to_string(column + 1);
      heights_.push_back(csv_.number(column, name));
      if (!isFinite(heights_.back())) {
        csv_.fail("column " + quote(name) + " must be finite, but is " + quote(cells[column]));
      }
    }
  }

  CsvReader csv_;
  std::filesystem::path path_;
  Row row_;
  std::size_t margin_ = 0;  ///< How many cells come before a row's heights.
  bool hasLabels_ = false;  ///< Whether they label the row, or are empty.
  bool arePoints_ = false;
  std::vector<double> heights_;
};

}  // namespace

Heights readHeightRows(const std::filesystem::path& path, std::string text, DataReading reading) {
  return TerrainReader(path, std::move(text)).read(reading);
}

}  // namespace fieldstep::detail
