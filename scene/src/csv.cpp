#include "scene/src/csv.h"

#include <algorithm>
#include <optional>

#include "layouts/src/support/text.h"
#include "layouts/src/support/warn.h"
#include "scene/src/input_file.h"
#include "scene/src/table_doubts.h"

namespace fieldstep::detail {
namespace {

/// In order of trust: a comma may be a decimal mark, and spaces may be padding.
constexpr char kSeparators[] = {';', '\t', '|', ',', ' '};

bool isBlank(const Cells& cells) {
  return std::all_of(cells.begin(), cells.end(), [](std::string_view c) { return c.empty(); });
}

/// Whether a line that starts with # could be a row instead: a spreadsheet's #N/A in place of a
/// number, or a label such as #12.
bool couldBeRow(const Cells& cells, bool mayStartWithText) {
  const std::string_view first = cells.front().substr(1);
  if (cells.size() < 3 || first.empty() || first.front() == ' ') return false;
  if (!mayStartWithText && parseCell(first)) return false;
  return std::any_of(cells.begin() + 1, cells.end(), [](std::string_view cell) {
    return parseCell(cell) || cell.starts_with('#');
  });
}

/// What follows the # and any label, as in "# columns: x y z".
std::string_view commentText(std::string_view comment) {
  comment.remove_prefix(std::min(comment.find_first_not_of('#'), comment.size()));
  const std::size_t colon = comment.find(':');
  return colon < comment.find_first_of(",;\t") ? comment.substr(colon + 1) : comment;
}

/// Such as "12,345", which is twelve and a bit in some countries, and thousands in others.
bool couldGroupThousands(std::string_view cell) {
  const std::size_t start = cell.find_first_of("0123456789,");
  const std::size_t comma = cell.find(',');
  return cell[start] != '0' && comma > start && comma - start <= 3 && cell.size() - comma == 4 &&
         cell.find_first_of("eE") == std::string_view::npos;
}

std::string adviceOnCell(std::string_view cell) {
  if (isOtherLength(cell)) return "; convert the lengths to metres";
  if (cell.starts_with("0x")) return "; write it in decimal";
  std::string digits(cell);
  std::erase_if(digits, [](char c) {
    return std::string_view(",. '\u00A0\u202F").find(c) != std::string_view::npos;
  });
  const bool hasSeparators = digits.size() + 1 < cell.size() && parseNumber(digits);
  return hasSeparators ? "; write one decimal mark, and no thousands separators" : "";
}

}  // namespace

CsvReader::CsvReader(std::filesystem::path path, std::string text)
    : path_(std::move(path)), text_(std::move(text)) {
  refuseUnreadFormat(path_, text_);
}

void CsvReader::findGrid() {
  for (std::string_view line; width_ == 0 && nextLine(line);) {
    if (splitsAs(line, isRowOfNumbers)) width_ = cells_.size();
  }
  if (width_ == 0) failAt(path_, 1, "no line is a row of two or more numbers and nothing else");
  cursor_ = {};
}

bool CsvReader::findRow(const std::function<bool(const Cells&)>& isRow) {
  for (std::string_view line;;) {
    const Cursor before = cursor_;
    if (cursor_.line > kMostTitleLines || !nextLine(line)) return false;
    if (trim(line).starts_with('#') || !splitsAs(line, isRow)) continue;
    checkFirstRow(before);
    width_ = cells_.size();
    cursor_ = before;
    return true;
  }
}

void CsvReader::confineTo(std::size_t begin, std::size_t end) {
  text_.resize(end);
  cursor_ = {begin, static_cast<std::size_t>(std::count(text_.data(), text_.data() + begin, '\n'))};
  separator_ = ' ';
}

void CsvReader::findHeader(const HeaderTests& tests) {
  searchForHeader(tests);
  width_ = cells_.size();
}

void CsvReader::searchForHeader(const HeaderTests& tests) {
  // Split at spaces, a title could mention the columns too, but most of its words are others.
  const auto isHeader = [&](const Cells& cells) {
    return tests.hasRequiredNames(cells) &&
           (separator_ != ' ' ||
            2 * std::count_if(cells.begin(), cells.end(), tests.isName) > std::ssize(cells));
  };
  const auto headsNextRow = [&](const Cells& cells) {
    std::string_view rest = std::string_view(text_).substr(std::min(cursor_.offset, text_.size()));
    if (!tests.hasRequiredNames(cells)) return false;
    if (cells.front().starts_with("//")) return true;  // CloudCompare may put a count under it.
    Cells row;
    splitLine(takeLine(rest), separator_, row);
    return row.size() == cells.size() &&
           std::ranges::count_if(row, [](auto cell) { return parseCell(cell).has_value(); }) >= 3;
  };
  const auto startsWithName = [&](std::string_view cell) {
    return tests.isName(cell.substr(0, cell.find_first_of(" ([_")));
  };
  const auto hasSeveral = [](const Cells& cells) { return cells.size() > 1; };
  const auto isBrokenRow = [&](const Cells& c) {
    return separator_ != ' ' && couldBeRow(c, false);
  };
  std::optional<Line> commentedHeader;  // numpy.savetxt writes its header as a comment.
  std::optional<Line> lastComment;
  std::vector<Line> texts;
  std::optional<Cursor> numbers;

  for (std::string_view line; !numbers;) {
    const Cursor before = cursor_;
    if (!nextLine(line)) break;
    const std::string_view content = trim(line);
    if (content.starts_with('#') && !splitsAs(content, isBrokenRow)) {
      lastComment = {commentText(content), cursor_};
      if (splitsAs(lastComment->text, isHeader)) commentedHeader = lastComment;
    } else if (splitsAs(line, isHeader) || splitsAs(line, headsNextRow)) {
      headerLine_ = cursor_.line;
      headerIsIndented_ = separator_ == ' ' && line.starts_with(' ');
      return takeSeparatorOfRows();
    } else if (splitsAs(line, isRowOfNumbers)) {
      numbers = before;
    } else if (content.find_first_not_of(",;\t|\" ") != std::string_view::npos) {
      texts.push_back({line, cursor_});
      if (texts.size() > kMostTitleLines) break;
    }
  }

  const char ofNumbers = separator_;
  const bool onlyTitles = numbers && std::all_of(texts.begin(), texts.end(), [&](const Line& text) {
                            return isTitle(text.text, tests);
                          });
  if (commentedHeader) {
    takeAsHeader(*commentedHeader, isHeader);
    if (numbers) separator_ = ofNumbers;
  } else if (!texts.empty() && !onlyTitles) {
    if (texts.size() > kMostTitleLines) {
      failAt(path_, texts.front().after.line,
             "none of the " + std::to_string(kMostTitleLines) + " lines from " +
                 quote(texts.front().text) +
                 " on is a row of numbers, or a header with x, y and z");
    }
    const Line& likeliest = numbers ? texts.back() : texts.front();
    if (parseCell(trim(likeliest.text))) {
      failAt(
          path_, likeliest.after.line,
          "the line has one number, but a row needs x, y and z; numpy.savetxt writes one body as "
          "a row if given [array]");
    }
    takeAsHeader(likeliest, hasSeveral);
  } else if (!numbers) {
    failAt(path_, 1, "the table is empty; it needs at least the header x,y,z");
  } else if (const Cells words = lastComment ? wordForEachCell(lastComment->text) : Cells();
             tests.hasRequiredNames(words) ||
             std::any_of(words.begin(), words.end(), startsWithName)) {
    takeAsHeader(*lastComment, hasSeveral);
    cells_ = words;
    headerIsInDoubt_ = true;
    separator_ = ofNumbers;
  } else {
    checkFirstRow(*numbers);
    if (!texts.empty()) {
      warnAt(path_, texts.back().after.line,
             "skipped the title " + quote(trim(texts.back().text)) +
                 ", and took the columns by their places");
    }
    if (!words.empty()) {
      warn(path_.string() + ": the comment " + quote(trim(lastComment->text)) +
           " names no known column, so the columns are taken by their places");
    }
    cursor_ = *numbers;
  }
}

/// numpy.savetxt writes a header as it was typed, whatever the rows' separator.
void CsvReader::takeSeparatorOfRows() {
  const Cursor start = cursor_;
  std::string_view row;
  while (nextLine(row) && (trim(row).empty() || trim(row).starts_with('#'))) row = {};
  cursor_ = start;

  Cells cells;
  splitLine(row, separator_, cells);
  if (isRowOfNumbers(cells)) return;
  for (const char separator : kSeparators) {
    splitLine(row, separator, cells);
    if (cells.size() != cells_.size() || !isRowOfNumbers(cells)) continue;
    separator_ = separator;
    return;
  }
}

/// Whether a line above rows that have no header is surely neither a header nor a damaged row.
bool CsvReader::isTitle(std::string_view line, const HeaderTests& tests) const {
  Cells words;
  splitLine(line, separator_, words);
  if (separator_ != ' ' && std::ssize(words) - std::count(words.begin(), words.end(), "") > 1) {
    return false;
  }
  for (const char separator : kSeparators) {
    splitLine(line, separator, words);
    std::erase(words, "");
    if (words.empty()) continue;
    if (words.size() == cells_.size() || parseCell(words.front()) ||
        std::any_of(words.begin(), words.end(), tests.isName)) {
      return false;
    }
  }
  return true;
}

/// Takes the first row of a table that seems to have no header, which starts at `start`.
void CsvReader::checkFirstRow(Cursor start) {
  // After an empty cell, the next row settles it.
  if (cells_.front().empty() || !countsColumns(cells_)) return;
  const std::string doubt = "0,1,2 may be a body, or the header that pandas gives unnamed columns";
  // Whole numbers between spaces are more likely to be from numpy.savetxt.
  if (separator_ != ' ' || text_.find('.', start.offset) != std::string::npos) {
    fail(doubt + "; name the columns");
  }
  warnAt(path_, cursor_.line, doubt + ", and is taken as a body");
}

void CsvReader::takeAsHeader(const Line& line, const std::function<bool(const Cells&)>& test) {
  splitsAs(line.text, test);
  cursor_ = line.after;
  headerLine_ = cursor_.line;
}

/// A comment's words if it has one for each of the row's cells, as a header would.
Cells CsvReader::wordForEachCell(std::string_view comment) const {
  Cells words;
  for (const char separator : kSeparators) {
    splitLine(comment, separator, words);
    if (words.size() == cells_.size()) return words;
  }
  constexpr std::string_view kYadeStart = "format ";  // As in "#format x_y_z_r".
  if (!comment.starts_with(kYadeStart)) return {};
  splitLine(comment.substr(kYadeStart.size()), '_', words);
  return words.size() == cells_.size() ? words : Cells();
}

bool CsvReader::nextLine(std::string_view& line) {
  if (cursor_.offset >= text_.size()) return false;
  const std::size_t end = std::min(text_.find('\n', cursor_.offset), text_.size());
  line = std::string_view(text_).substr(cursor_.offset, end - cursor_.offset);
  cursor_ = {end + 1, cursor_.line + 1};
  if (line.size() > kMostTableLineBytes) {
    fail("the line is past the limit of " + describeSize(kMostTableLineBytes));
  }
  return true;
}

std::size_t CsvReader::mostCellsLeft(std::size_t width) const {
  std::size_t lines = 0;
  for (std::size_t at = cursor_.offset; at < text_.size(); ++lines) {
    at = std::min(text_.find('\n', at), text_.size()) + 1;
  }
  return std::min(lines * width, text_.size() / 2 + 1);
}

bool CsvReader::splitsAs(std::string_view line, const std::function<bool(const Cells&)>& test) {
  return std::any_of(std::begin(kSeparators), std::end(kSeparators), [&](char separator) {
    separator_ = separator;
    splitLine(line, separator, cells_);
    return test(cells_);
  });
}

bool CsvReader::nextRow(bool mayStartWithText) {
  for (std::string_view line; nextLine(line);) {
    if (trim(line).starts_with('#')) {
      splitLine(trim(line), separator_, cells_);
      if (cells_.size() != width_ || !couldBeRow(cells_, mayStartWithText)) continue;
      fail("the line starts with " + quote(cells_.front()) +
           ", and may be a row or a comment; put that cell in quotes, or a space after the #");
    }
    if (!splitLine(line, separator_, cells_)) {
      fail("a quote is left open; a cell cannot run over several lines");
    }
    // A spreadsheet may put a comment in quotes, and fill its row with empty cells.
    if (!cells_.empty() && cells_.front().starts_with("# ")) {
      if (std::count(cells_.begin(), cells_.end(), "") + 1 == std::ssize(cells_)) continue;
    }
    if (!isBlank(cells_)) return true;
  }
  return false;
}

void CsvReader::previewRows(const std::function<bool(const Cells&)>& see) {
  const Cursor start = cursor_;
  const Cells cells = cells_;
  while (nextRow(false) && see(cells_)) {
  }
  cursor_ = start;
  cells_ = cells;
}

double CsvReader::number(std::size_t column, std::string_view name) {
  const std::string_view cell = cells_[column];
  // A whole number needs no more thought, and nor does a decimal once the file's mark is settled.
  if (decimalPoint_.line != 0 || cell.find('.') == std::string_view::npos) {
    if (const std::optional<double> value = parseNumber(cell)) return *value;
  }
  return numberWithAnyMark(cell, name);
}

double CsvReader::numberWithAnyMark(std::string_view cell, std::string_view name) {
  const bool hasComma = cell.find(',') != std::string_view::npos;
  const std::optional<double> value = parseCell(cell);
  if (!value) {
    fail("column " + quote(name) + " must be a number that a double can hold, but is " +
         (cell.empty() ? "empty" : quote(cell)) + adviceOnCell(cell));
  }
  if (hasComma) {
    note(decimalComma_, cell, name);
    commaIsCertain_ = commaIsCertain_ || !couldGroupThousands(cell);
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
  failAt(path_, hasHeader() ? headerLine_ : cursor_.line,
         problem + (headerIsInDoubt_ ? ". This comment was taken as the header" : ""));
}

void CsvReader::fail(const std::string& problem) const { failAt(path_, cursor_.line, problem); }

}  // namespace fieldstep::detail
