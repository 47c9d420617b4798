#include <algorithm>
#include <optional>

#include "layouts/src/checks.h"
#include "layouts/src/text.h"
#include "scene/src/csv.h"
#include "scene/src/table_doubts.h"
#include "scene/src/table_header.h"

namespace fieldstep::detail {
namespace {

/// The label of a row that a spreadsheet has worked out from the others.
bool namesSummary(std::string_view cell) {
  if (cell.empty() || cell.front() <= '9') return false;  // Most labels are numbers.
  if (cell.back() == ':') cell.remove_suffix(1);
  constexpr std::string_view kLabels[] = {"total", "totals", "subtotal", "grand total",
                                          "sum",   "mean",   "average"};
  return std::count(std::begin(kLabels), std::end(kLabels), toLower(cell)) != 0;
}

class TableReader {
 public:
  TableReader(const std::filesystem::path& path, const TableKind& kind)
      : csv_(path, {isKnownName, namesPosition}), path_(path), kind_(kind) {
    if (csv_.hasHeader()) {
      refuseDamagedFirstRow();
      places_ = placesOf(csv_.cells(), kind, [&](const auto& fault) { csv_.failAtHeader(fault); });
    } else {
      assumeColumns();
    }
  }

  void read(const RowSink& sink) {
    const TableRow columns = columnsAt(places_);
    prepareForRows(path_, sink, columns, csv_.mostCellsLeft(places_.size()) / places_.size());
    bool more = nextRow();
    const std::string_view preamble = csv_.textSoFar();
    if (more && csv_.hasHeader() && isRowOfUnits()) more = nextRow();
    if (more && hasUnheadedIndex()) {
      places_.insert(places_.begin(), {Place::Use::Label});
      needsIndex_ = true;
    }
    const bool isIndexed = places_.front().use == Place::Use::Label;
    if (!csv_.hasHeader() && isIndexed && (!more || csv_.cells().front().empty())) {
      csv_.fail(
          "the first row may be a body, or the header that pandas gives unnamed columns; name the "
          "columns");
    }
    mayBeIndexedBodies_ = !csv_.hasHeader() && !isIndexed && columns.has(TableColumn::Qw);
    if (more) firstRow_ = csv_.cells();
    firstRow_.resize(places_.size());

    for (; more; more = nextRow(), ++rows_) {
      try {
        readRow();
        sink.take(row_);
      } catch (const ParameterError& error) {
        csv_.fail(describeFault(error));
      }
      if (needsIndex_ || mayBeIndexedBodies_) followIndex();
      if (!csv_.hasHeader() && !isIndexed) index_.see(csv_.cells());
    }
    if (mayBeIndexedBodies_ && anyOddRotation_ && rows_ > 1) {
      csv_.fail(
          "the first column counts the rows, and the last ones are not unit quaternions, so it may "
          "be an index; add a header that names the columns");
    }
    csv_.checkUnambiguous();
    warnOfSkippedColumns(path_, places_);
    warnOfOtherLengths(path_, preamble);
    index_.warnIfSeen(path_, "x");
  }

 private:
  bool nextRow() { return csv_.nextRow(places_.front().use != Place::Use::Column); }

  void refuseDamagedFirstRow() const {
    const Cells& cells = csv_.cells();
    const auto isNumber = [](std::string_view cell) { return parseCell(cell).has_value(); };
    const auto text = std::find_if(cells.begin(), cells.end(),
                                   [&](auto cell) { return !cell.empty() && !isNumber(cell); });
    if (text == cells.end() || namesPosition(cells) ||
        std::none_of(cells.begin(), cells.end(), isNumber)) {
      return;
    }
    csv_.failAtHeader(quote(*text) + " is not a number, and no header names x, y and z");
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
    places_ = placesInOrder(*order);
    places_.insert(places_.begin(), emptyCellsAtStart(cells), Place{});
    if (cells.front().empty() && countsColumns(cells)) {
      // pandas heads unnamed columns so, and leaves the empty cell over its index.
      places_.front().use = Place::Use::Label;
      nextRow();
    }
  }

  bool isRowOfUnits() const {
    const Cells& cells = csv_.cells();
    bool hasMetres = false;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      if (places_[i].use != Place::Use::Column) continue;
      if (i >= cells.size() || !isUnitOf(places_[i].column, cells[i])) return false;
      hasMetres |= cells[i].find('m') != std::string_view::npos;
    }
    return hasMetres;
  }

  /// Between spaces, the empty name of pandas' index leaves only an indent.
  bool hasUnheadedIndex() const {
    return csv_.hasIndentedHeader() && csv_.cells().size() == places_.size() + 1 &&
           csv_.cells().front() == "0";
  }

  void followIndex() {
    const bool counts = csv_.cells().front() == std::to_string(rows_);
    if (needsIndex_ && !counts) {
      csv_.fail(
          "the rows have one more cell than the header, and it is not an index that counts "
          "them; name every column");
    }
    double squares = 0;
    for (const TableColumn part : kRotationColumns) squares += row_.at(part) * row_.at(part);
    anyOddRotation_ |= std::abs(squares - 1) > 0.05;
    mayBeIndexedBodies_ &= counts;
  }

  void readRow() {
    const Cells& cells = csv_.cells();
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const Place& place = places_[i];
      if (place.use == Place::Use::Column) {
        if (i >= cells.size()) failAsShort(place);
        row_.set(place.column, checkedCell(place.column, csv_.number(i, place.name)));
      } else if (i < cells.size()) {
        checkSkippedCell(i, place);
      }
    }
    for (std::size_t i = places_.size(); i < cells.size(); ++i) checkSkippedCell(i, {});
  }

  [[noreturn]] void failAsShort(const Place& place) const {
    csv_.fail("column " + quote(place.name) + " is missing: the row ends after " +
              std::to_string(csv_.cells().size()) + " of " + std::to_string(places_.size()) +
              " cells");
  }

  void checkSkippedCell(std::size_t index, const Place& place) const {
    const std::string_view cell = csv_.cells()[index];
    if (namesSummary(cell)) {
      csv_.fail("the row is labelled " + quote(cell) +
                ", so it may sum up the others; remove it, or rename it if it is a body");
    }
    if (place.use == Place::Use::Unknown) {
      const std::optional<double> value = parseCell(cell);
      if (value && isFinite(*value)) csv_.failAtHeader(describeUnknownColumn(place.name, kind_));
    } else if (place.use == Place::Use::Moment) {
      if (cell != firstRow_[index] && parseCell(cell) != parseCell(firstRow_[index])) {
        csv_.fail(describeSeveralMoments(place.name));
      }
    } else if (place.use == Place::Use::Empty && !cell.empty()) {
      csv_.fail("cell " + std::to_string(index + 1) + ", " + quote(cell) +
                ", is under no column's name");
    }
  }

  static constexpr std::array kRotationColumns{TableColumn::Qx, TableColumn::Qy, TableColumn::Qz,
                                               TableColumn::Qw};

  CsvReader csv_;
  std::filesystem::path path_;
  const TableKind& kind_;
  std::vector<Place> places_;
  Cells firstRow_;
  TableRow row_;
  IndexWatch index_;
  std::size_t rows_ = 0;
  bool needsIndex_ = false;
  /// Without a header, an index with positions and velocities is as wide as a pose.
  bool mayBeIndexedBodies_ = false;
  bool anyOddRotation_ = false;
};

}  // namespace

void readCsvRows(const std::filesystem::path& path, const TableKind& kind, const RowSink& sink) {
  TableReader(path, kind).read(sink);
}

}  // namespace fieldstep::detail
