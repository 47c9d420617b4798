#include "scene/src/csv_line.h"

#include <algorithm>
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
bool startsComment(std::string_view line, std::size_t at, char separator) {
  if (line[at] != '#' || at == 0 || (line[at - 1] != ' ' && line[at - 1] != '\t')) return false;
  const std::string_view rest = line.substr(at + 1);
  return separator == ' ' || rest.starts_with(' ') ||
         rest.find(separator) == std::string_view::npos;
}

}  // namespace

bool splitLine(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  const bool blanks = separator == ' ';
  const auto separates = [&](std::size_t at) {
    if (!blanks) return line[at] == separator;
    const bool unitFollows = at + 1 < line.size() && (line[at + 1] == '(' || line[at + 1] == '[');
    return (line[at] == ' ' || line[at] == '\t') && !unitFollows;
  };

  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0;; ++at) {
    const bool ends = at == line.size() || (!quoted && startsComment(line, at, separator));
    if (!ends) {
      // A quote within a bare cell, as in 5" pipe, is just a character.
      if (line[at] == '"' && trim(line.substr(start)).starts_with('"')) quoted = !quoted;
      if (quoted || !separates(at)) continue;
    }
    if (!blanks || at != start) cells.push_back(unquote(line.substr(start, at - start)));
    if (ends) return !quoted;
    start = at + 1;
  }
}

std::optional<double> parseCell(std::string_view cell) {
  if (cell.find(',') == std::string_view::npos) return parseNumber(cell);
  std::string text(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  return parseNumber(text);
}

bool isRowOfNumbers(const Cells& cells) {
  const auto isNumber = [](std::string_view cell) { return parseCell(cell).has_value(); };
  const auto numbers = std::count_if(cells.begin(), cells.end(), isNumber);
  return numbers >= 2 && numbers + std::count(cells.begin(), cells.end(), "") == std::ssize(cells);
}

bool countsColumns(const Cells& cells) {
  int next = 0;
  return std::all_of(cells.begin() + (cells.front().empty() ? 1 : 0), cells.end(),
                     [&](std::string_view cell) { return cell == std::to_string(next++); });
}

}  // namespace fieldstep::detail
