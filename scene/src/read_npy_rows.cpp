#include "layouts/src/support/text.h"
#include "scene/src/npy_header.h"
#include "scene/src/record/npy_recorder.h"
#include "scene/src/table_header.h"

namespace fieldstep::detail {
namespace {

class NpyReader {
 public:
  NpyReader(const std::filesystem::path& path, const TableKind& kind)
      : file_(path), header_(readNpyHeader(file_)), kind_(kind) {
    if (kind.advice.options.frame) fail(kFrameIsOutOfPlace);
    if (header_.isStructured) {
      placeFields();
    } else {
      placeColumns();
    }
  }

  void read(const RowSink& sink) {
    const std::string items = readNpyItems(file_, header_);
    prepareForRows(file_.path(), sink, columnsAt(places_), rows_);

    for (std::size_t row = 0; row < rows_; ++row) {
      try {
        readRow(items.data(), row);
        sink.take(row_);
      } catch (const ParameterError& error) {
        fail("row " + std::to_string(row) + ": " + describeFault(error));
      }
    }
    warnOfSkippedColumns(file_.path(), places_);
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const { failIn(file_.path(), problem); }

  [[noreturn]] void failAtShape(const std::string& rule, const std::string& remedy) const {
    fail(rule + ", but the array's shape is " + header_.describeShape() + remedy);
  }

  void placeFields() {
    const std::vector<std::uint64_t>& shape = header_.shape;
    if (shape.size() > 2 || (shape.size() == 2 && shape[1] != 1)) {
      failAtShape("a structured array must have one item for each row", kPickFrame);
    }
    rows_ = shape.empty() ? 1 : shape[0];
    rowStride_ = header_.itemBytes;

    std::vector<std::string_view> names;
    for (const NpyField& field : header_.fields) {
      if (field.name.empty()) continue;
      names.push_back(trim(field.name));
      cells_.push_back(field);
    }
    places_ = placesOf(names, kind_, [&](const std::string& fault) { fail(fault); });
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const bool isNumber = cells_[i].type.isNumber();
      if (places_[i].use == Place::Use::Slip && isNumber) fail(describeSlip(places_[i]));
      if ((places_[i].use == Place::Use::Column || !places_[i].attribute.empty()) && !isNumber) {
        fail("field " + quote(names[i]) + " must hold floats or integers");
      }
    }
  }

  void placeColumns() {
    const std::vector<std::uint64_t>& shape = header_.shape;
    if (shape.empty() || shape.size() > 2) {
      failAtShape("a table has rows and columns", shape.size() == 3 ? kPickFrame : "");
    }
    rows_ = shape.size() == 2 ? shape[0] : 1;
    const TableColumns* order = kind_.orderOf(shape.back());
    const TableOptions& options = kind_.advice.options;
    if (!options.headers.empty())
      fail("'columns' goes by headers, but the array has none; list them in order");
    if (options.columns.empty() ? order == nullptr : shape.back() > kMostTableLineBytes) {
      failAtShape("a row must be " + kind_.describeOrders(),
                  shape.size() == 1 ? "; reshape it to have a row for each body"
                  : kind_.orderOf(rows_) != nullptr
                      ? "; if it is transposed, save array.T"
                      : "; for other columns, name them in a structured array, or with the scene's "
                        "'columns'");
    }
    if (npyHoldsSeveralSteps(file_.path(), rows_)) {
      fail(
          "the .rows.npy file beside it shows a trajectory of several steps; save the rows of one "
          "step, or write the final state alone by leaving out --every");
    }
    places_ =
        options.columns.empty()
            ? placesInOrder(*order)
            : listedPlaces(kind_, shape.back(), [&](const std::string& fault) { fail(fault); });
    rowStride_ = header_.itemBytes * (header_.byColumns ? 1 : places_.size());
    const std::size_t columnStride = header_.itemBytes * (header_.byColumns ? rows_ : 1);
    for (std::size_t column = 0; column < places_.size(); ++column) {
      cells_.push_back({{}, header_.fields.front().type, column * columnStride});
    }
  }

  void readRow(const char* items, std::size_t row) {
    row_.attributes.clear();
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const Place& place = places_[i];
      const NpyType& type = cells_[i].type;
      const char* first = items + cells_[i].offset;
      const char* cell = first + row * rowStride_;
      if (!place.attribute.empty())
        row_.attributes.push_back(place.attributeOf(type.valueAt(cell)));
      if (place.use == Place::Use::Column) {
        row_.set(place.column, place.valueOf(type.valueAt(cell)));
      } else if (place.use == Place::Use::Moment && !std::equal(cell, cell + type.bytes, first)) {
        fail("row " + std::to_string(row) + ": " + describeSeveralMoments(place.name));
      }
    }
  }

  static constexpr const char* kPickFrame =
      "; if it is a trajectory, save one of its frames, such as array[-1]";

  InputFile file_;
  NpyHeader header_;
  const TableKind& kind_;
  std::vector<Place> places_;
  std::vector<NpyField> cells_;  ///< For each place, its type and where it is in the first row.
  std::size_t rows_ = 0;
  std::size_t rowStride_ = 0;
  TableRow row_;
};

}  // namespace

void readNpyRows(const std::filesystem::path& path, const TableKind& kind, const RowSink& sink) {
  NpyReader(path, kind).read(sink);
}

}  // namespace fieldstep::detail
