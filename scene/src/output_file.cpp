#include "scene/src/output_file.h"

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "fieldstep/error.h"

namespace fieldstep::detail {

namespace fs = std::filesystem;

void failToWrite(const fs::path& path, const std::string& cause) {
  throw Error(ErrorCode::FileAccess, "cannot write " + path.string() + ": " + cause);
}

fs::path temporaryIn(const fs::path& folder) {
  return folder / (".fieldstep-" + std::to_string(std::random_device{}()));
}

void syncToDisk(const fs::path& path, const fs::path& shownAs) {
  const int descriptor = open(path.empty() ? "." : path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  // A folder may be writable but not readable, and some file systems cannot sync one.
  if (error != 0 && error != EACCES && error != EINVAL) failToWrite(shownAs, std::strerror(error));
}

FileWriter::FileWriter(fs::path shownAs) : shownAs_(std::move(shownAs)), buffer_(1 << 16) {}

FileWriter::FileWriter(const fs::path& path, fs::path shownAs) : FileWriter(std::move(shownAs)) {
  create(path);
}

FileWriter::~FileWriter() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void FileWriter::create(const fs::path& path) {
  descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) failToWrite(shownAs_, std::strerror(errno));
}

void FileWriter::flush(std::string_view more) {
  const auto put = [&](std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) failToWrite(shownAs_, std::strerror(errno));
      if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
  };
  put({buffer_.data(), std::exchange(used_, 0)});
  if (more.size() >= buffer_.size()) return put(more);
  used_ = more.copy(buffer_.data(), more.size());
}

void FileWriter::rewind() {
  flush();
  if (lseek(descriptor_, 0, SEEK_SET) != 0) failToWrite(shownAs_, std::strerror(errno));
}

void FileWriter::sync() {
  flush();
  if (descriptor_ >= 0 && fsync(descriptor_) != 0) failToWrite(shownAs_, std::strerror(errno));
}

void FileWriter::close() {
  flush();
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) {
    failToWrite(shownAs_, std::strerror(errno));
  }
}

OutputFile::OutputFile(const fs::path& path) : FileWriter(path) {
  std::error_code error;
  target_ = fs::weakly_canonical(path, error);
  if (error) failToWrite(path, error.message());
  const fs::file_status existing = fs::status(target_, error);
  if (fs::exists(existing) && !fs::is_regular_file(existing)) {
    failToWrite(path, "it is not a regular file");
  }
  temporary_ = temporaryIn(target_.parent_path());
  create(temporary_);
  if (fs::exists(existing)) fs::permissions(temporary_, existing.permissions(), error);
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void OutputFile::seal() {
  sync();  // The bytes must be on disk before the name is, or a crash could leave an empty file.
  close();
}

void OutputFile::commit() {
  seal();
  std::error_code error;
  fs::rename(temporary_, target_, error);
  if (error) failToWrite(shownAs(), error.message());
  syncToDisk(target_.parent_path(), shownAs());
}

}  // namespace fieldstep::detail
