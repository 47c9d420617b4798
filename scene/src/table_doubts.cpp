#include "scene/src/table_doubts.h"

#include <algorithm>
#include <cmath>

#include "layouts/src/support/text.h"
#include "layouts/src/support/warn.h"

namespace fieldstep::detail {

bool isOtherLength(std::string_view text) {
  if (text.size() > 2 && (text.front() == '(' || text.front() == '[')) {
    text = text.substr(1, text.size() - 2);
  }
  constexpr std::string_view kUnits[] = {"nm", "um", "\u00B5m", "\u03BCm", "mm",
                                         "cm", "km", "inch",    "inches",  "ft"};
  return std::count(std::begin(kUnits), std::end(kUnits), text) != 0;
}

void warnOfOtherLengths(const std::filesystem::path& path, std::string_view preamble) {
  // A title may well speak of "5 mm grains".
  int mentions = 0;
  for (std::string_view previous; !preamble.empty();) {
    const std::size_t end = std::min(preamble.find_first_of(" \t\n#,;:=|.\"()[]"), preamble.size());
    const std::string_view word = preamble.substr(0, end);
    preamble.remove_prefix(std::min(end + 1, preamble.size()));
    if (isOtherLength(word) &&
        (++mentions == 3 || previous == "in" || toLower(previous).starts_with("unit"))) {
      return warn(path.string() + ": its heading names the unit " + quote(word) +
                  ", but lengths are taken as metres");
    }
    if (!word.empty()) previous = word;
  }
}

bool isPointCloudName(const std::filesystem::path& path) {
  const std::string extension = toLower(path.extension().string());
  return extension.starts_with(".xyz") || extension == ".pts" || extension == ".asc";
}

bool TripleWatch::see(const Cells& row) {
  double squares = 0;
  int seen = 0;
  for (auto cell = row.rbegin(); cell != row.rend() && seen < 3; ++cell) {
    if (cell->empty()) continue;
    const double value = parseCell(*cell).value_or(-2);
    areBytes_ &= value >= 0 && value <= 255 && value == std::floor(value);
    areShares_ &= value >= 0 && value <= 1;
    isBright_ |= value > 100;
    squares += value * value;
    ++seen;
  }
  areUnit_ &= squares == 0 || std::abs(squares - 1) < 0.03;
  anyNonZero_ |= squares != 0;
  return areBytes_ || areShares_ || areUnit_;
}

std::optional<std::string> TripleWatch::look() const {
  if (!anyNonZero_) return std::nullopt;
  if (areUnit_) return "normals";
  if (areShares_ || (areBytes_ && isBright_)) return "colours";
  return std::nullopt;
}

void IndexWatch::see(const Cells& row) {
  if (!counts_) return;
  counts_ = row.front() == std::to_string(rows_++);
  anyDecimals_ |= row.size() > 1 && row[1].find_first_of(".,") != std::string_view::npos;
}

void IndexWatch::warnIfSeen(const std::filesystem::path& path, std::string_view meaning) const {
  if (!counts_ || !anyDecimals_ || rows_ < 2) return;
  warn(path.string() + ": the first column, 0, 1, ..., is taken as " + std::string(meaning) +
       "; if it is the index that pandas writes, save with index=False");
}

}  // namespace fieldstep::detail
