#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fieldstep/formula.h"
#include "layouts/src/checks.h"
#include "scene/src/data_reading.h"
#include "scene/src/shared_files.h"

namespace fieldstep::detail {

using Keys = std::vector<std::string_view>;

struct Document;

/// Is a slip in the scene, whatever values it is given.
class UnknownKey : public Error {
 public:
  explicit UnknownKey(const std::string& message) : Error(ErrorCode::InvalidFile, message) {}
};

/// One table of a scene file, with typed reads that fail with the file, line and key. A read with
/// no fallback requires its key.
class Section {
 public:
  /// The file's top level, for one load.
  static Section of(const std::shared_ptr<const Document>& document, DataReading reading);

  DataReading dataReading() const;
  std::vector<std::string> keys() const;

  /// Fails on the first key in the file that is not one of these, and suggests the nearest.
  void allowOnly(const Keys& keys) const;
  bool has(std::string_view key) const;
  bool hasTable(std::string_view key) const;
  bool hasList(std::string_view key) const;
  /// One table, or a list of one or more.
  bool hasTables(std::string_view key) const;

  double number(std::string_view key, std::optional<double> fallback = {}) const;
  /// A number, or a string such as "1/60".
  double fraction(std::string_view key, double fallback) const;
  std::int64_t integer(std::string_view key, std::int64_t least, std::int64_t most,
                       std::optional<std::int64_t> fallback = {}) const;
  /// A list of whole numbers.
  std::vector<std::int64_t> integers(std::string_view key, std::int64_t least,
                                     std::int64_t most) const;
  bool boolean(std::string_view key, bool fallback) const;
  std::string text(std::string_view key) const;
  /// A list of strings.
  std::vector<std::string> texts(std::string_view key) const;
  /// A number, or a formula's text.
  Expression expression(std::string_view key, const std::optional<Expression>& fallback = {}) const;
  /// Three of those.
  std::array<Expression, 3> expressions(std::string_view key) const;
  Vec3 vector(std::string_view key, std::optional<Vec3> fallback = {}) const;
  /// [x, y, z, w], as written. If absent, it turns nothing.
  Quat rotation(std::string_view key) const;
  /// A list of [x, y, z].
  std::vector<Vec3> vectors(std::string_view key) const;
  /// A list of lists of `width` numbers, row after row. `form` shows one, for messages.
  std::vector<double> rows(std::string_view key, std::size_t width, const std::string& form) const;
  /// The index of the key's value among `names`.
  std::size_t choice(std::string_view key, const Keys& names,
                     std::optional<std::size_t> fallback = {}) const;
  /// Resolved from the scene file's folder. Backslashes may separate folders, as on Windows.
  std::filesystem::path path(std::string_view key) const;

  /// An absent table reads as an empty one.
  Section table(std::string_view key) const;
  /// An array of tables, or one table, or none.
  std::vector<Section> tables(std::string_view key) const;

  /// "path:line: 'key' in [table]", for a message that is finished later.
  std::string describe(std::string_view key) const;
  /// `problem` completes a sentence that starts with the key.
  [[noreturn]] void fail(std::string_view key, const std::string& problem) const;
  void warn(std::string_view key, const std::string& problem) const;

  /// Calls `read` with the key's path, and restates a file that cannot be opened as that key.
  /// `what` is the kind of file: "a table".
  template <class Read>
  auto readFile(std::string_view key, const std::string& what, Read read) const {
    try {
      return read(path(key));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::FileAccess) throw;
      fail(key, "names " + what + ", but fieldstep " + error.what());
    }
  }

  /// As readFile, but the worlds of a sweep share the result. SharedFiles::get has the rules.
  template <class Read>
  auto readSharedFile(std::string_view key, const std::string& what, Read read,
                      const std::string& manner = {}) const {
    return readFile(key, what, [&](const std::filesystem::path& file) {
      SharedFiles* shared = sharedFiles();
      return shared != nullptr ? shared->get(file, manner, read) : read(file);
    });
  }

  /// Runs library calls, and restates a refused parameter as this table's key.
  template <class Work>
  auto restating(Work work) const {
    try {
      return work();
    } catch (const ParameterError& error) {
      restate(error);
    }
  }

 private:
  struct Place;

  explicit Section(std::shared_ptr<const Place> place) : place_(std::move(place)) {}
  SharedFiles* sharedFiles() const;
  [[noreturn]] void restate(const ParameterError& error) const;

  std::shared_ptr<const Place> place_;
};

}  // namespace fieldstep::detail
