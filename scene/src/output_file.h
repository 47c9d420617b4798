#pragma once

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <type_traits>
#include <vector>

namespace fieldstep::detail {

/// Throws FileAccess, as all of this file does.
[[noreturn]] void failToWrite(const std::filesystem::path& path, const std::string& cause);

/// A hidden name in that folder, for something that is not yet whole.
std::filesystem::path temporaryIn(const std::filesystem::path& folder);

/// Waits until a file's bytes, or a folder's entries, are on the disk. Messages say `shownAs`.
void syncToDisk(const std::filesystem::path& path, const std::filesystem::path& shownAs);

/// Makes a new file, and fills it through a buffer.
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
  /// Without this, the last bytes are lost. It does nothing the second time.
  void close();

 protected:
  explicit FileWriter(std::filesystem::path shownAs);
  void create(const std::filesystem::path& path);
  void sync();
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
  ~OutputFile();

  /// Ends the writing. After this, a full disk cannot make `commit` fail.
  void seal();
  /// Seals it if need be. The new file then outlasts a loss of power.
  void commit();

 private:
  std::filesystem::path target_;  // Where the path's links lead.
  std::filesystem::path temporary_;
};

}  // namespace fieldstep::detail
