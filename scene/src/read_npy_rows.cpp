// NumPy's format: a magic string, a version, the length of a header, the header as a Python dict,
// and then the numbers.

#include <bit>
#include <charconv>
#include <cstdint>

#include "layouts/src/text.h"
#include "scene/src/input_file.h"
#include "scene/src/table_rows.h"

namespace fieldstep::detail {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

std::uint64_t unsignedIn(std::string_view bytes, bool bigEndian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[bigEndian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

/// A two-dimensional array of numbers, which borrows the file's bytes.
class NpyArray {
 public:
  NpyArray(std::filesystem::path path, std::string_view bytes)
      : path_(std::move(path)), rest_(bytes) {
    const char version = takeBytes(kNpyMagic.size() + 2)[kNpyMagic.size()];
    if (version < 1 || version > 3) failIn(path_, "only .npy versions 1 to 3 can be read");
    header_ = takeBytes(unsignedIn(takeBytes(version == 1 ? 2 : 4), false));
    readType();
    readShape();
    byColumns_ = entry("fortran_order").starts_with("True");
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }

  double at(std::size_t row, std::size_t column) const {
    const std::size_t index = byColumns_ ? column * rows_ + row : row * columns_ + column;
    const std::uint64_t bits = unsignedIn(rest_.substr(index * itemBytes_, itemBytes_), bigEndian_);
    if (itemBytes_ == 8) {
      return isFloat_ ? std::bit_cast<double>(bits)
                      : static_cast<double>(static_cast<std::int64_t>(bits));
    }
    const auto low = static_cast<std::uint32_t>(bits);
    return isFloat_ ? static_cast<double>(std::bit_cast<float>(low))
                    : static_cast<double>(static_cast<std::int32_t>(low));
  }

 private:
  std::string_view takeBytes(std::size_t count) {
    if (count > rest_.size()) failIn(path_, "the file ends within its header");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  /// The header from that key's value on.
  std::string_view entry(std::string_view key) const {
    const std::size_t colon = header_.find(':', header_.find(key));
    if (colon == std::string_view::npos) failIn(path_, "the header has no " + quote(key));
    return trim(header_.substr(colon + 1));
  }

  void readType() {
    const std::string_view type = entry("descr").substr(0, 5);  // With its quotes: '<f8'
    const auto holds = [&](std::size_t at, std::string_view letters) {
      return at < type.size() && letters.find(type[at]) != std::string_view::npos;
    };
    if (!holds(1, "<>") || !holds(2, "fi") || !holds(3, "48") || !holds(4, "'\"")) {
      failIn(path_,
             "the array must hold float64, float32, int64 or int32; astype(float) makes one");
    }
    bigEndian_ = type[1] == '>';
    isFloat_ = type[2] == 'f';
    itemBytes_ = type[3] == '8' ? 8 : 4;
  }

  void readShape() {
    std::string_view shape = entry("shape");
    shape = shape.substr(0, shape.find(')') + 1);
    std::vector<std::size_t> counts;
    for (const char* at = shape.data(); at < shape.data() + shape.size(); ++at) {
      std::size_t count = 0;
      const auto [end, error] = std::from_chars(at, shape.data() + shape.size() - 1, count);
      if (error == std::errc{}) counts.push_back(count);
      at = end;
    }
    if (counts.size() != 2 || counts[1] == 0) {
      failIn(path_, "the array must have rows and columns, but its shape is " + quote(shape));
    }
    rows_ = counts[0];
    columns_ = counts[1];
    if (rows_ > rest_.size() / itemBytes_ / columns_) {
      failIn(path_, "the file ends before the last row of its shape, " + quote(shape));
    }
    if (rows_ * columns_ * itemBytes_ != rest_.size()) {
      failIn(path_, "the file goes on after its array; save one array to a file");
    }
  }

  std::filesystem::path path_;
  std::string_view rest_;
  std::string_view header_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t itemBytes_ = 8;
  bool isFloat_ = true;
  bool bigEndian_ = false;
  bool byColumns_ = false;
};

}  // namespace

void readNpyRows(const std::filesystem::path& path, const TableKind& kind, const TakeRow& take) {
  const std::string bytes = readBinaryFile(path, kNpyMagic, "a .npy file; numpy.save writes one");
  const NpyArray array(path, bytes);
  const TableColumns* order = kind.orderOf(array.columns());
  if (order == nullptr) {
    failIn(path, "a row must be " + kind.describeOrders() + ", but the array has " +
                     std::to_string(array.columns()) + " columns");
  }
  TableRow cells;
  for (std::size_t row = 0; row < array.rows(); ++row) {
    try {
      for (std::size_t i = 0; i < order->size(); ++i) {
        cells.set((*order)[i], checkedCell((*order)[i], array.at(row, i)));
      }
      take(cells);
    } catch (const ParameterError& error) {
      failIn(path, "row " + std::to_string(row) + ": " + describeFault(error));
    }
  }
}

}  // namespace fieldstep::detail
