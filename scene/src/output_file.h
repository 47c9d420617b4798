#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace fieldstep::detail {

/// Writes beside a file, and takes its place only on `commit`. Errors are FileAccess.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path path_;
  std::filesystem::path target_;  // Where the path's links lead.
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

}  // namespace fieldstep::detail
