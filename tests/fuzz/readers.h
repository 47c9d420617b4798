#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace fieldstep::test {

/// Gives any bytes to the reader of one format.
class ReaderTrial {
 public:
  /// `extension` is as ".toml". The trial fills `folder` with the files that scenes may name.
  ReaderTrial(const std::string& extension, const std::filesystem::path& folder);

  /// True if the bytes were accepted, and false if they were properly refused. Throws otherwise.
  bool run(std::string_view bytes) const;

 private:
  std::filesystem::path file_;
};

}  // namespace fieldstep::test
