#include "fieldstep/grid_file.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/text.h"
#include "scene/src/csv_line.h"
#include "scene/src/grid_counts.h"
#include "scene/src/input_file.h"

namespace fieldstep {

using namespace detail;

namespace {

/// A file's numbers, one at a time, however they are spread over its lines.
class Numbers {
 public:
  explicit Numbers(const std::filesystem::path& path)
      : path_(path), text_(readTextFile(path)), rest_(text_) {}
  Numbers(const Numbers&) = delete;
  Numbers& operator=(const Numbers&) = delete;

  std::size_t fileBytes() const { return text_.size(); }
  /// That of the last number taken.
  std::size_t line() const { return lastLine_; }
  [[noreturn]] void fail(const std::string& problem) const { failAt(path_, lastLine_, problem); }

  std::optional<double> next() {
    while (taken_ == words_.size()) {
      if (rest_.empty()) return std::nullopt;
      splitNextLine();
    }
    lastLine_ = line_;
    const std::string_view word = words_[taken_++];
    const std::optional<double> value = parseNumber(word);
    if (!value || !isFinite(*value)) {
      fail(quote(word) +
           " must be a finite number; FGA has decimal points, and commas between numbers");
    }
    return value;
  }

  /// Nothing, if the file ends first.
  std::optional<Vec3> nextVector() {
    const std::optional<double> x = next();
    const std::optional<double> y = next();
    const std::optional<double> z = next();
    if (!x || !y || !z) return std::nullopt;
    return Vec3{*x, *y, *z};
  }

 private:
  void splitNextLine() {
    const std::string_view line = takeLine(rest_);
    ++line_;
    words_.clear();
    taken_ = 0;
    if (trim(line).starts_with('#')) return;
    splitLine(line, ',', cells_);
    bool afterGap = false;
    for (std::string_view cell : cells_) {
      if (afterGap && !cell.empty()) failAt(path_, line_, "a number is missing between two commas");
      afterGap = cell.empty() && !words_.empty();
      while (!cell.empty()) words_.push_back(takeWord(cell));
    }
  }

  std::filesystem::path path_;
  std::string text_;
  std::string_view rest_;
  Cells cells_;
  Cells words_;
  std::size_t taken_ = 0;
  std::size_t line_ = 0;
  std::size_t lastLine_ = 1;
};

Vec3 readHeading(Numbers& numbers, const std::string& what) {
  const std::optional<Vec3> vector = numbers.nextVector();
  if (!vector) numbers.fail("the file ends before " + what);
  return *vector;
}

std::vector<Vec3> readValues(Numbers& numbers, Vec3 counts) {
  const double total = counts.x * counts.y * counts.z;
  const std::string promised =
      "the " + toText(total) + " vectors that the counts " + toText(counts) + " call for";
  // Counts that the file is too short to live up to are a fault of their own.
  const double most = std::min(total, static_cast<double>(numbers.fileBytes()) / 6);
  if (const auto shortfall = memoryShortfall(most * kBytesPerGridSample)) {
    numbers.fail("a grid with " + promised + ' ' + *shortfall);
  }
  std::vector<Vec3> values;
  while (static_cast<double>(values.size()) < total) {
    const std::optional<Vec3> value = numbers.nextVector();
    if (!value) {
      numbers.fail("the file ends after " + std::to_string(values.size()) + " of " + promised);
    }
    values.push_back(*value);
  }
  if (numbers.next()) numbers.fail("there are more numbers after " + promised);
  return values;
}

}  // namespace

VectorGrid readVectorGrid(const std::filesystem::path& path, GridSamples samples) {
  return inStandardFloatMode([&] {
    Numbers numbers(path);
    std::size_t headingLine = 1;
    try {
      const Vec3 written = readHeading(numbers, "its three counts");
      headingLine = numbers.line();
      const std::array<std::size_t, 3> counts = gridCounts(written);
      const Vec3 min = readHeading(numbers, "its minimum corner");
      const Vec3 max = readHeading(numbers, "its maximum corner");
      headingLine = numbers.line();
      return VectorGrid(counts, min, max, readValues(numbers, written), samples);
    } catch (const ParameterError& error) {
      failAt(path, headingLine, std::string("the grid's ") + error.what());
    }
  });
}

}  // namespace fieldstep
