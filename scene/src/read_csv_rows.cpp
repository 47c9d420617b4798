#include <algorithm>
#include <optional>

#include "layouts/src/checks.h"
#include "layouts/src/support/text.h"
#include "layouts/src/support/warn.h"
#include "scene/src/csv.h"
#include "scene/src/input_file.h"
#include "scene/src/particle_frames.h"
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
      : csv_(path, readTextFile(path)),
        path_(path),
        kind_(kind),
        frame_(findParticleFrame(path, csv_.text(), kind)) {
    const TableOptions& options = kind.advice.options;
    if (frame_) {
      placeFrame(*frame_);
    } else if (options.frame) {
      failIn(path, kFrameIsOutOfPlace);
    } else if (!options.columns.empty()) {
      placeListed();
    } else {
      placeByHeader();
    }
  }

  void read(const RowSink& sink) {
    const TableRow columns = columnsAt(places_);
    prepareForRows(path_, sink, columns, csv_.mostCellsLeft(places_.size()) / places_.size());
    bool more = nextRow();
    const std::string_view preamble = csv_.textSoFar();
    if (more && csv_.hasHeader() && (isRowOfUnits() || isCountOfRows())) more = nextRow();
    if (more && hasUnheadedIndex()) {
      places_.insert(places_.begin(), {Place::Use::Label});
      needsIndex_ = true;
    }
    const bool isIndexed = places_.front().use == Place::Use::Label;
    if (goesByPlaces_ && isIndexed && (!more || csv_.cells().front().empty())) {
      csv_.fail(
          "the first row may be a body, or the header that pandas gives unnamed columns; name the "
          "columns");
    }
    mayBeIndexedBodies_ = goesByPlaces_ && !isIndexed && columns.has(TableColumn::Qw);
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
      if (goesByPlaces_ && !isIndexed) index_.see(csv_.cells());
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
    if (doubt_) warn(path_.string() + ": " + *doubt_ + "; " + kColumnsRemedy);
  }

 private:
  bool nextRow() {
    while (csv_.nextRow(places_.front().use != Place::Use::Column)) {
      if (!frame_ || !frame_->hasInnerCounts || csv_.cells().size() != 1) return true;
    }
    return false;
  }

  void placeFrame(const ParticleFrame& frame) {
    csv_.confineTo(frame.begin, frame.end);
    // Shares of the box serve as places if there are no others, and the user has named none.
    Cells names(frame.names.begin(), frame.names.end());
    if (!namesPosition(names, kind_)) {
      for (const auto& [column, share] : frame.shares) names[column] = names[column].substr(0, 1);
    }
    places_ = placesOf(names, kind_, [&](const auto& fault) { csv_.fail(fault); });
    for (Place& place : places_) {
      if (place.use == Place::Use::Empty) place.use = Place::Use::Unknown;
    }
    for (const auto& [column, share] : frame.shares) {
      std::tie(places_[column].offset, places_[column].scale) = share;
    }
    if (frame.guessesElement && kind_.advice.options.columns.empty()) {
      doubt_ = "took the first column as the elements' numbers";
    }
  }

  /// The first row has numbers in most of the listed places.
  void placeListed() {
    const std::vector<std::string>& names = kind_.advice.options.columns;
    const auto isRow = [&](const Cells& cells) {
      int lead = 0;
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] != "skip") lead += i < cells.size() && parseCell(cells[i]) ? 1 : -1;
      }
      return lead > 0;
    };
    if (!csv_.findRow(isRow)) failIn(path_, "no line has numbers where 'columns' lists them");
    Cells cells = csv_.cells();
    while (cells.size() > names.size() && cells.back().empty()) cells.pop_back();
    places_ = listedPlaces(kind_, cells.size(), [&](const auto& fault) {
      csv_.nextRow(false);
      csv_.fail(fault);
    });
  }

  void placeByHeader() {
    const auto isKnown = [&](std::string_view name) {
      return isKnownName(name) || !kind_.attributeCalled(name).empty();
    };
    csv_.findHeader({isKnown, [&](const Cells& cells) { return namesPosition(cells, kind_); }});
    if (csv_.hasHeader()) {
      refuseDamagedFirstRow();
      places_ = placesOf(csv_.cells(), kind_, [&](const auto& fault) { csv_.failAtHeader(fault); });
    } else if (kind_.advice.options.headers.empty()) {
      assumeColumns();
    } else {
      failIn(path_, "'columns' goes by headers, but the table has none; list them in order");
    }
  }

  void refuseDamagedFirstRow() const {
    const Cells& cells = csv_.cells();
    const auto isNumber = [](std::string_view cell) { return parseCell(cell).has_value(); };
    const auto text = std::find_if(cells.begin(), cells.end(),
                                   [&](auto cell) { return !cell.empty() && !isNumber(cell); });
    if (text == cells.end() || namesPosition(cells, kind_) ||
        std::none_of(cells.begin(), cells.end(), isNumber)) {
      return;
    }
    csv_.failAtHeader(quote(*text) + " is not a number, and no header names x, y and z");
  }

  void assumeColumns() {
    goesByPlaces_ = true;
    const Cells cells = csv_.cells();
    const std::size_t count = cells.size() - std::count(cells.begin(), cells.end(), "");
    const TableColumns* order = kind_.orderOf(count);
    const bool isAsMeant = kind_.advice.reading == DataReading::AsMeant;
    const bool isCloud = isAsMeant && isPointCloudName(path_) && count >= 3;
    if (order == nullptr && !isCloud) {
      csv_.nextRow(false);
      csv_.fail("with no header, a row must be " + kind_.describeOrders() + ", but this one has " +
                std::to_string(count) + " numbers; add a header that names the columns, or " +
                kColumnsRemedy);
    }
    const std::optional<std::string> look =
        count == 6 && isAsMeant ? lookOfLastThree() : std::nullopt;
    if (isCloud && (order == nullptr || look)) {
      places_ = placesInOrder(kind_.orders.front());
      places_.resize(count, {look ? Place::Use::Label : Place::Use::Unknown});
      if (look) doubt_ = "skipped columns 4 to 6, which look like " + *look;
    } else {
      places_ = placesInOrder(*order);
      if (count == 6 && (look || isCloud)) {
        doubt_ =
            "took columns 4 to 6 as velocities" + (look ? ", though they look like " + *look : "");
      }
    }
    places_.insert(places_.begin(), emptyCellsAtStart(cells), Place{});
    if (cells.front().empty() && countsColumns(cells)) {
      // pandas heads unnamed columns so, and leaves the empty cell over its index.
      places_.front().use = Place::Use::Label;
      nextRow();
    }
  }

  std::optional<std::string> lookOfLastThree() {
    TripleWatch watch(isPointCloudName(path_));
    csv_.previewRows([&](const Cells& cells) { return watch.see(cells); });
    return watch.look();
  }

  /// CloudCompare can put it under the header.
  bool isCountOfRows() const {
    return csv_.cells().size() == 1 &&
           csv_.cells()[0].find_first_not_of("0123456789") == std::string_view::npos &&
           parseNumber(csv_.cells()[0]) >= 1 && csv_.textSoFar().starts_with("//");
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
    row_.attributes.clear();
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const Place& place = places_[i];
      if (!place.attribute.empty()) {
        if (i >= cells.size()) failAsShort(place.attribute);
        row_.attributes.push_back(place.attributeOf(csv_.number(i, place.attribute)));
      }
      if (place.use == Place::Use::Column) {
        if (i >= cells.size()) failAsShort(place.name);
        row_.set(place.column, place.valueOf(csv_.number(i, place.name)));
      } else if (i < cells.size()) {
        checkSkippedCell(i, place);
      }
    }
    for (std::size_t i = places_.size(); i < cells.size(); ++i) checkSkippedCell(i, {});
  }

  [[noreturn]] void failAsShort(std::string_view column) const {
    csv_.fail("column " + quote(column) + " is missing: the row ends after " +
              std::to_string(csv_.cells().size()) + " of " + std::to_string(places_.size()) +
              " cells");
  }

  void checkSkippedCell(std::size_t index, const Place& place) const {
    const std::string_view cell = csv_.cells()[index];
    if (namesSummary(cell)) {
      csv_.fail("the row is labelled " + quote(cell) +
                ", so it may sum up the others; remove it, or rename it if it is a body");
    }
    if (place.use == Place::Use::Slip) {
      const std::optional<double> value = parseCell(cell);
      if (value && isFinite(*value)) csv_.failAtHeader(describeSlip(place));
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
  std::optional<ParticleFrame> frame_;
  std::vector<Place> places_;
  bool goesByPlaces_ = false;  ///< Nothing names the columns.
  std::optional<std::string> doubt_;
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
