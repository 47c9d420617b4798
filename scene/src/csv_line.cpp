#include "scene/src/csv_line.h"

#include <algorithm>
#include <array>
#include <string>

#include "scene/src/input_file.h"

namespace fieldstep::detail {
namespace {

std::string_view unquote(std::string_view cell) {
  cell = trim(cell);
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return cell;
  return trim(cell.substr(1, cell.size() - 2));
}

/// In "1,2,3 #note", but not in "Probe #1,2,3" or "1,#N/A,3".
bool startsComment(std::string_view line, std::size_t at, char separator,
                   std::size_t lastSeparator) {
  if (line[at] != '#' || at == 0 || (line[at - 1] != ' ' && line[at - 1] != '\t')) return false;
  return separator == ' ' || line.substr(at + 1).starts_with(' ') ||
         lastSeparator == std::string_view::npos || lastSeparator < at;
}

/// What can be in a cell with no effect on where it starts or ends, unless it is the separator.
constexpr std::array<bool, 256> kIsPlain = [] {
  std::array<bool, 256> isPlain{};
  for (std::size_t letter = '!'; letter <= '~'; ++letter) isPlain[letter] = true;
  for (const unsigned char letter : {'"', '#', '(', '['}) isPlain[letter] = false;
  return isPlain;
}();

/// The quick way, for a line with no quotes, comments or padding. Returns false for any other.
bool splitPlainLine(std::string_view line, char separator, Cells& cells) {
  const char* const end = line.data() + line.size();
  for (const char* start = line.data();;) {
    const char* at = start;
    while (at != end && *at != separator && kIsPlain[static_cast<unsigned char>(*at)]) ++at;
    if (at != end && *at != separator) return false;
    if (at != start || separator != ' ') cells.emplace_back(start, at - start);
    if (at == end) return true;
    start = at + 1;
  }
}

}  // namespace

bool splitLine(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  if (splitPlainLine(line, separator, cells)) return true;
  cells.clear();
  const std::size_t lastSeparator = line.rfind(separator);
  const bool blanks = separator == ' ';
  const auto separates = [&](std::size_t at) {
    if (!blanks) return line[at] == separator;
    const bool unitFollows = at + 1 < line.size() && (line[at + 1] == '(' || line[at + 1] == '[');
    return (line[at] == ' ' || line[at] == '\t') && !unitFollows;
  };

  bool quoted = false;
  bool hasQuote = false;
  bool opensWithQuote = false;
  std::size_t start = 0;
  for (std::size_t at = 0;; ++at) {
    const bool ends =
        at == line.size() || (!quoted && startsComment(line, at, separator, lastSeparator));
    if (!ends) {
      // A quote within a bare cell, as in 5" pipe, is just a character.
      if (line[at] == '"') {
        if (!hasQuote) opensWithQuote = trim(line.substr(start, at - start)).empty();
        hasQuote = true;
        if (opensWithQuote) quoted = !quoted;
      }
      if (quoted || !separates(at)) continue;
    }
    if (!blanks || at != start) cells.push_back(unquote(line.substr(start, at - start)));
    if (ends) return !quoted;
    hasQuote = false;
    start = at + 1;
  }
}

std::optional<double> parseCell(std::string_view cell) {
  const std::size_t comma = cell.find(',');
  if (comma == std::string_view::npos) return parseNumber(cell);
  std::array<char, 128> text;
  if (cell.size() > text.size()) return std::nullopt;
  std::copy(cell.begin(), cell.end(), text.begin());
  text[comma] = '.';
  return parseNumber({text.data(), cell.size()});
}

bool isRowOfNumbers(const Cells& cells) {
  const auto isNumber = [](std::string_view cell) { return parseCell(cell).has_value(); };
  const auto numbers = std::count_if(cells.begin(), cells.end(), isNumber);
  return numbers >= 2 && numbers + std::count(cells.begin(), cells.end(), "") == std::ssize(cells);
}

std::size_t emptyCellsAtStart(const Cells& cells) {
  return std::find_if(cells.begin(), cells.end(), [](auto c) { return !c.empty(); }) -
         cells.begin();
}

bool countsColumns(const Cells& cells) {
  int next = 0;
  return std::all_of(cells.begin() + (cells.front().empty() ? 1 : 0), cells.end(),
                     [&](std::string_view cell) { return cell == std::to_string(next++); });
}

}  // namespace fieldstep::detail
