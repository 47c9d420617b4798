#include "scene/src/output_file.h"

#include <cerrno>
#include <cstring>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

namespace fieldstep::detail {

namespace fs = std::filesystem;

fs::path replaceableTarget(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!fs::exists(status)) return followLinks(path);
  if (!fs::is_regular_file(status)) failToWrite(path, "it is not a regular file");
  // Root may write any file, but should not.
  constexpr auto kWritable =
      fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if ((status.permissions() & kWritable) == fs::perms::none || access(path.c_str(), W_OK) != 0) {
    failToWrite(path, "it is read-only");
  }
  return followLinks(path);
}

void linkOrCopy(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::remove(to, error);
  fs::create_hard_link(from, to, error);
  if (error) fs::copy_file(from, to, error);
  if (error) failToWrite(to, error.message());
}

FileWriter::FileWriter(fs::path shownAs) : shownAs_(std::move(shownAs)), buffer_(1 << 16) {}

FileWriter::FileWriter(const fs::path& path, fs::path shownAs) : FileWriter(std::move(shownAs)) {
  open(path);
}

FileWriter::~FileWriter() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void FileWriter::open(const fs::path& path) {
  descriptor_ = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0 || lseek(descriptor_, 0, SEEK_END) < 0) {
    failToWrite(shownAs_, std::strerror(errno));
  }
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

OutputFile::OutputFile(const fs::path& path)
    : FileWriter(path),
      target_(replaceableTarget(path)),
      hidden_(target_, HiddenFile::Kind::File, path) {
  open(hidden_.path());
  std::error_code absent;
  const fs::file_status existing = fs::status(target_, absent);
  if (!absent) fs::permissions(hidden_.path(), existing.permissions(), absent);
}

void OutputFile::keep(const RunPoint& point) {
  sync();
  std::error_code error;
  const std::uint64_t bytes = fs::file_size(hidden_.path(), error);
  if (error) failToWrite(shownAs(), error.message());
  hidden_.keep(point, bytes);
}

void OutputFile::seal() {
  sync();  // The bytes must be on disk before the name is, or a crash could leave an empty file.
  close();
}

void OutputFile::commit() {
  seal();
  hidden_.moveTo(target_);
}

void OutputFile::commitAs(const fs::path& path) {
  seal();
  linkOrCopy(hidden_.path(), replaceableTarget(path));
}

}  // namespace fieldstep::detail
