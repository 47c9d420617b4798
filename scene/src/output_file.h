#pragma once

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <type_traits>
#include <vector>

#include "scene/src/hidden_file.h"

namespace fieldstep::detail {

/// Where its links lead. Throws FileAccess, as all of this file does, if what is there is read-only
/// or is not a file.
std::filesystem::path replaceableTarget(const std::filesystem::path& path);

/// Gives a finished file a second name, in place of any file that has it.
void linkOrCopy(const std::filesystem::path& from, const std::filesystem::path& to);

/// Adds to the end of a file, which it makes if need be, through a buffer.
class FileWriter {
 public:
  /// Messages say `shownAs`.
  FileWriter(const std::filesystem::path& path, std::filesystem::path shownAs);
  ~FileWriter();
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;

  void write(std::string_view bytes) {
    if (bytes.size() >= buffer_.size() - used_) return flush(bytes);
    std::copy(bytes.begin(), bytes.end(), buffer_.data() + used_);
    used_ += bytes.size();
  }

  /// As it lies in memory.
  template <class Value>
  void writeBinary(const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    write({reinterpret_cast<const char*>(&value), sizeof value});
  }

  /// Goes back to the first byte, to write over a header.
  void rewind();
  /// Waits until all that was written is on the disk.
  void sync();
  /// Without this, the last bytes are lost. It does nothing the second time.
  void close();

 protected:
  explicit FileWriter(std::filesystem::path shownAs);
  void open(const std::filesystem::path& path);
  const std::filesystem::path& shownAs() const { return shownAs_; }

 private:
  /// Writes the buffer, and then `more`.
  void flush(std::string_view more = {});

  std::filesystem::path shownAs_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
  int descriptor_ = -1;
};

/// Writes beside a file, and takes its place only on `commit`.
class OutputFile : public FileWriter {
 public:
  explicit OutputFile(const std::filesystem::path& path);

  /// From now on, what has been written outlasts this object and a loss of power, for findKept.
  void keep(const RunPoint& point);
  /// Ends the writing. After this, a full disk cannot make `commit` fail.
  void seal();
  /// Seals it if need be. The new file then outlasts a loss of power.
  void commit();
  /// The same under another name, which leaves the file at its own alone.
  void commitAs(const std::filesystem::path& path);

 private:
  std::filesystem::path target_;  // Where the path's links lead.
  HiddenFile hidden_;
};

}  // namespace fieldstep::detail
