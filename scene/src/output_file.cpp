#include "scene/src/output_file.h"

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include <unistd.h>

#include "fieldstep/error.h"

namespace fieldstep::detail {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  std::error_code error;
  target_ = fs::weakly_canonical(path, error);
  if (error) fail(error.message());
  const fs::file_status existing = fs::status(target_, error);
  if (fs::exists(existing) && !fs::is_regular_file(existing)) fail("it is not a regular file");

  temporary_ = target_.parent_path() / (".fieldstep-" + std::to_string(std::random_device{}()));
  file_ = std::fopen(temporary_.string().c_str(), "wbx");
  if (file_ == nullptr) fail(std::strerror(errno));
  if (fs::exists(existing)) fs::permissions(temporary_, existing.permissions(), error);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail(std::strerror(errno));
}

void OutputFile::commit() {
  // The bytes must be on disk before the name is, or a crash could leave an empty file.
  if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0 ||
      std::fclose(std::exchange(file_, nullptr)) != 0) {
    fail(std::strerror(errno));
  }
  std::error_code error;
  fs::rename(temporary_, target_, error);
  if (error) fail(error.message());
}

void OutputFile::fail(const std::string& cause) const {
  throw Error(ErrorCode::FileAccess, "cannot write " + path_.string() + ": " + cause);
}

}  // namespace fieldstep::detail
