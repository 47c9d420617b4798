#pragma once

// The text of a table of numbers, as people and programs save one. No column has a meaning here.

#include <filesystem>
#include <functional>
#include <string>

#include "scene/src/csv_line.h"

namespace fieldstep::detail {

/// How to tell a header from the titles and comments above it.
struct HeaderTests {
  std::function<bool(std::string_view word)> isName;
  std::function<bool(const Cells&)> hasRequiredNames;
};

class CsvReader {
 public:
  /// `text` is the file's. One of the next four comes first, and settles the separator.
  CsvReader(std::filesystem::path path, std::string text);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  void findHeader(const HeaderTests& tests);
  /// For columns that have no names. Reading starts at the top of the file.
  void findGrid();
  /// Passes over all that comes before the first such row. Returns false if there is none.
  bool findRow(const std::function<bool(const Cells&)>& isRow);
  /// To the whole lines between those offsets, with blanks between their cells.
  void confineTo(std::size_t begin, std::size_t end);

  std::string_view text() const { return text_; }

  /// Whether `cells()` starts as a row of names. If no line has the required names, that is the
  /// nearest thing to a header. Without one, it is the first row, not yet consumed.
  bool hasHeader() const { return headerLine_ != 0; }
  /// Whether spaces separate the cells, and also come before the header.
  bool hasIndentedHeader() const { return headerIsIndented_; }
  const Cells& cells() const { return cells_; }
  std::size_t line() const { return cursor_.line; }
  std::string_view textSoFar() const { return std::string_view(text_).substr(0, cursor_.offset); }

  /// The most cells that the rest of the file could hold, in rows of that width.
  std::size_t mostCellsLeft(std::size_t width) const;

  /// Moves to the next row that is not blank or a comment. Rows that may start with text may also
  /// start with #, which makes fewer lines certain to be comments.
  bool nextRow(bool mayStartWithText);

  /// Shows the rows that are left until `see` returns false, and stays where it is.
  void previewRows(const std::function<bool(const Cells&)>& see);

  /// One cell of the row, with a decimal point or comma. `name` is for messages.
  double number(std::size_t column, std::string_view name);

  /// Call after the last row: fails if its commas could as well separate thousands.
  void checkUnambiguous() const;

  [[noreturn]] void failAtHeader(const std::string& problem) const;
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  struct Cursor {
    std::size_t offset = 0;
    std::size_t line = 0;
  };

  struct Line {
    std::string_view text;
    Cursor after;
  };

  /// Where a way of writing numbers was first seen.
  struct Sighting {
    std::size_t line = 0;
    std::string description;
  };

  void searchForHeader(const HeaderTests& tests);
  void takeSeparatorOfRows();
  bool isTitle(std::string_view line, const HeaderTests& tests) const;
  void checkFirstRow(Cursor start);
  void takeAsHeader(const Line& line, const std::function<bool(const Cells&)>& test);
  Cells wordForEachCell(std::string_view comment) const;
  bool nextLine(std::string_view& line);
  bool splitsAs(std::string_view line, const std::function<bool(const Cells&)>& test);
  double numberWithAnyMark(std::string_view cell, std::string_view name);
  void note(Sighting& sighting, std::string_view cell, std::string_view name) const;

  std::filesystem::path path_;
  std::string text_;
  Cursor cursor_;
  char separator_ = ',';
  std::size_t headerLine_ = 0;
  bool headerIsIndented_ = false;
  bool headerIsInDoubt_ = false;  ///< It is a comment that only starts like one.
  Cells cells_;
  std::size_t width_ = 0;
  Sighting decimalPoint_;
  Sighting decimalComma_;
  bool commaIsCertain_ = false;
};

}  // namespace fieldstep::detail
