#include "scene/src/csv.h"

#include <algorithm>
#include <optional>

#include "layouts/src/text.h"
#include "scene/src/input_file.h"

namespace fieldstep::detail {
namespace {

/// In order of trust: a comma may be a decimal mark, and spaces may be padding.
constexpr char kSeparators[] = {';', '\t', '|', ',', ' '};

std::string_view unquote(std::string_view cell) {
  cell = trim(cell);
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return cell;
  return trim(cell.substr(1, cell.size() - 2));
}

/// Whether text that starts with # is a comment, and not a spreadsheet's #N/A, #DIV/0! or #### in
/// place of a number, whose row must not vanish.
bool isComment(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(",;|\t "));
  const bool isShouted =
      word.size() >= 3 && (word[1] == '#' || word[1] > '9') &&
      std::none_of(word.begin(), word.end(), [](char c) { return c >= 'a' && c <= 'z'; });
  if (!isShouted) return true;
  const std::string_view rest = text.substr(word.size());
  const bool amongNumbers =
      rest.size() > 1 && rest[0] != ' ' && rest.find_first_of("0123456789") != rest.npos;
  return !(amongNumbers || word == "#N/A" || word.back() == '!' || word.back() == '?');
}

/// A space as the separator means any run of spaces and tabs. A comment ends the line.
void split(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  const bool blanks = separator == ' ';
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    const bool ends =
        at == line.size() || (line[at] == '#' && !quoted && (at == start || line[at - 1] != '#') &&
                              isComment(line.substr(at)));
    if (!ends) {
      quoted ^= line[at] == '"';
      if (quoted || (line[at] != separator && !(blanks && line[at] == '\t'))) continue;
    }
    if (!blanks || at != start) cells.push_back(unquote(line.substr(start, at - start)));
    if (ends) return;
    start = at + 1;
  }
}

bool isBlank(const Cells& cells) {
  return std::all_of(cells.begin(), cells.end(), [](std::string_view c) { return c.empty(); });
}

std::optional<double> parseWithComma(std::string_view cell) {
  std::string text(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  return parseNumber(text);
}

bool isRowOfNumbers(const Cells& cells) {
  const auto isNumber = [](std::string_view cell) { return parseWithComma(cell).has_value(); };
  const auto numbers = std::count_if(cells.begin(), cells.end(), isNumber);
  return numbers >= 2 && numbers + std::count(cells.begin(), cells.end(), "") == std::ssize(cells);
}

/// Such as "12,345", which is twelve and a bit in some countries, and thousands in others.
bool couldGroupThousands(std::string_view cell) {
  const std::size_t start = cell.find_first_of("0123456789,");
  const std::size_t comma = cell.find(',');
  return cell[start] != '0' && comma > start && comma - start <= 3 && cell.size() - comma == 4 &&
         cell.find_first_of("eE") == std::string_view::npos;
}

}  // namespace

CsvReader::CsvReader(std::filesystem::path path,
                     const std::function<bool(std::string_view)>& isName,
                     const std::function<bool(const Cells&)>& hasNames)
    : path_(std::move(path)), text_(readTextFile(path_)) {
  // Split at spaces, a title could mention the columns too, but most of its words are others.
  const auto isHeader = [&](const Cells& cells) {
    return hasNames(cells) &&
           (separator_ != ' ' ||
            2 * std::count_if(cells.begin(), cells.end(), isName) > std::ssize(cells));
  };
  struct Line {
    std::string_view text;
    Cursor after;
  };
  std::optional<Line> commentedHeader;  // numpy.savetxt writes its header as a comment.
  std::optional<Line> lastText;

  Cursor before = cursor_;
  bool foundNumbers = false;
  for (std::string_view line; nextLine(line);) {
    const std::string_view content = trim(line);
    if (content.starts_with('#') && isComment(content)) {
      const std::string_view comment =
          content.substr(std::min(content.find_first_not_of('#'), content.size()));
      if (splitsAs(comment, isHeader)) commentedHeader = {comment, cursor_};
    } else if (splitsAs(line, isHeader)) {
      headerLine_ = cursor_.line;
      return;
    } else if (splitsAs(line, isRowOfNumbers)) {
      foundNumbers = true;
      break;
    } else if (content.find_first_not_of(",;\t|\" ") != std::string_view::npos) {
      lastText = {line, cursor_};
    }
    before = cursor_;
  }

  if (commentedHeader) {
    const char ofNumbers = separator_;
    splitsAs(commentedHeader->text, isHeader);
    if (foundNumbers) separator_ = ofNumbers;
    cursor_ = commentedHeader->after;
    headerLine_ = cursor_.line;
  } else if (lastText) {
    splitsAs(lastText->text, [](const Cells& cells) { return cells.size() > 1; });
    cursor_ = lastText->after;
    headerLine_ = cursor_.line;
  } else if (foundNumbers) {
    cursor_ = before;
  } else {
    failAt(path_, 1, "the table is empty; it needs at least the header x,y,z");
  }
}

bool CsvReader::nextLine(std::string_view& line) {
  if (cursor_.offset >= text_.size()) return false;
  const std::size_t end = std::min(text_.find('\n', cursor_.offset), text_.size());
  line = std::string_view(text_).substr(cursor_.offset, end - cursor_.offset);
  cursor_ = {end + 1, cursor_.line + 1};
  return true;
}

bool CsvReader::splitsAs(std::string_view line, const std::function<bool(const Cells&)>& test) {
  return std::any_of(std::begin(kSeparators), std::end(kSeparators), [&](char separator) {
    separator_ = separator;
    split(line, separator, cells_);
    return test(cells_);
  });
}

bool CsvReader::nextRow() {
  for (std::string_view line; nextLine(line);) {
    split(line, separator_, cells_);
    if (!isBlank(cells_)) return true;
  }
  return false;
}

double CsvReader::number(std::size_t column, std::string_view name) {
  const std::string_view cell = cells_[column];
  const bool hasComma = cell.find(',') != std::string_view::npos;
  const std::optional<double> value = hasComma ? parseWithComma(cell) : parseNumber(cell);
  if (!value) {
    fail("column " + quote(name) + " must be a number that a double can hold, but is " +
         (cell.empty() ? "empty" : quote(cell)));
  }
  if (hasComma) {
    note(decimalComma_, cell, name);
    commaIsCertain_ |= !couldGroupThousands(cell);
  } else if (cell.find('.') != std::string_view::npos) {
    note(decimalPoint_, cell, name);
  }
  if (decimalComma_.line != 0 && decimalPoint_.line != 0) {
    const Sighting& earlier = hasComma ? decimalPoint_ : decimalComma_;
    fail("column " + quote(name) + " has " + quote(cell) + ", but on line " +
         std::to_string(earlier.line) + ' ' + earlier.description +
         "; use one decimal mark, and no thousands separators");
  }
  return *value;
}

void CsvReader::note(Sighting& sighting, std::string_view cell, std::string_view name) const {
  if (sighting.line == 0)
    sighting = {cursor_.line, "column " + quote(name) + " has " + quote(cell)};
}

void CsvReader::checkUnambiguous() const {
  if (decimalComma_.line == 0 || commaIsCertain_) return;
  failAt(path_, decimalComma_.line,
         decimalComma_.description +
             ", whose comma may mark decimals or thousands; use decimal points, and no thousands "
             "separators");
}

void CsvReader::failAtHeader(const std::string& problem) const {
  failAt(path_, headerLine_, problem);
}

bool CsvReader::isNumber(std::size_t column) const {
  return parseWithComma(cells_[column]).has_value();
}

void CsvReader::fail(const std::string& problem) const { failAt(path_, cursor_.line, problem); }

}  // namespace fieldstep::detail
