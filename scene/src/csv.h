#pragma once

// The text of a table of numbers, as people and programs save one. No column has a meaning here.

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace fieldstep::detail {

using Cells = std::vector<std::string_view>;

class CsvReader {
 public:
  /// Reads the file, and finds the separator and the header: the first line that `hasNames`
  /// accepts. `isName` says whether one word is a column's name.
  CsvReader(std::filesystem::path path, const std::function<bool(std::string_view)>& isName,
            const std::function<bool(const Cells&)>& hasNames);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  /// Whether `cells()` starts as a row of names. If no line passed `hasNames`, that is the last
  /// line of text above the numbers. If there is none, it is the first row, not yet consumed.
  bool hasHeader() const { return headerLine_ != 0; }
  const Cells& cells() const { return cells_; }

  /// Moves to the next row that is not blank or a comment.
  bool nextRow();

  bool isNumber(std::size_t column) const;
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

  /// Where a way of writing numbers was first seen.
  struct Sighting {
    std::size_t line = 0;
    std::string description;
  };

  bool nextLine(std::string_view& line);
  bool splitsAs(std::string_view line, const std::function<bool(const Cells&)>& test);
  void note(Sighting& sighting, std::string_view cell, std::string_view name) const;

  std::filesystem::path path_;
  std::string text_;
  Cursor cursor_;
  char separator_ = ',';
  std::size_t headerLine_ = 0;
  Cells cells_;
  Sighting decimalPoint_;
  Sighting decimalComma_;
  bool commaIsCertain_ = false;
};

}  // namespace fieldstep::detail
