#include "scene/src/hidden_file.h"

#include <cerrno>
#include <cstring>
#include <random>
#include <sstream>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#if defined(__linux__)
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

#include "fieldstep/error.h"
#include "kernel/src/state/hash_bytes.h"

namespace fieldstep::detail {

namespace fs = std::filesystem;

namespace {

/// A hash, since the target's own name may already be as long as a name can be.
std::string hiddenPrefixOf(const fs::path& target) {
  const std::string name = target.filename();
  return ".fieldstep-" + std::to_string(hashBytes(std::as_bytes(std::span(name)))) + '-';
}

fs::path newHiddenPath(const fs::path& target) {
  return target.parent_path() / (hiddenPrefixOf(target) + std::to_string(std::random_device{}()));
}

/// On a file system without locks, none seems to be.
bool isInUse(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool isLocked =
      descriptor >= 0 && flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (descriptor >= 0) close(descriptor);
  return isLocked;
}

struct Leftover {
  KeptFile file;
  std::optional<std::uint64_t> sceneHash{};  ///< If it was kept.
};

std::vector<Leftover> leftoversOf(const fs::path& target) {
  const std::string prefix = hiddenPrefixOf(target);
  std::vector<Leftover> leftovers;
  std::error_code ignored;
  for (fs::directory_iterator entry(target.parent_path() / ".", ignored), end; entry != end;
       entry.increment(ignored)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix) || isInUse(entry->path())) continue;
    Leftover& leftover = leftovers.emplace_back(Leftover{{entry->path()}});
    std::istringstream numbers(name.substr(prefix.size()));
    std::uint64_t token = 0;
    std::uint64_t sceneHash = 0;
    char dash = 0;
    if (numbers >> token >> dash >> sceneHash >> dash >> leftover.file.step >> dash >>
        leftover.file.extent) {
      leftover.sceneHash = sceneHash;
    }
  }
  return leftovers;
}

}  // namespace

void failToWrite(const fs::path& path, const std::string& cause) {
  throw Error(ErrorCode::FileAccess, "cannot write " + path.string() + ": " + cause);
}

void syncToDisk(const fs::path& path, const fs::path& shownAs) {
  const int descriptor = open(path.empty() ? "." : path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  // A folder may be writable but not readable, and some file systems cannot sync one.
  if (error != 0 && error != EACCES && error != EINVAL) failToWrite(shownAs, std::strerror(error));
}

fs::path followLinks(const fs::path& path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path place = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks && fs::is_symlink(place, error); ++links) {
    place = place.parent_path() / fs::read_symlink(place, error);
  }
  place = fs::weakly_canonical(place, error);
  if (error) failToWrite(path, error.message());
  return place;
}

HiddenFile::HiddenFile(const fs::path& target, Kind kind, fs::path shownAs)
    : unkeptPath_(newHiddenPath(target)), path_(unkeptPath_), shownAs_(std::move(shownAs)) {
  if (kind == Kind::Folder) {
    std::error_code error;
    if (!fs::create_directory(path_, error)) failToWrite(shownAs_, error.message());
  } else {
    lock_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (lock_ < 0) failToWrite(shownAs_, std::strerror(errno));
  }
  lock();
}

HiddenFile::HiddenFile(const fs::path& target, const KeptFile& kept, fs::path shownAs)
    : unkeptPath_(newHiddenPath(target)),
      path_(kept.path),
      shownAs_(std::move(shownAs)),
      keptAt_({.step = kept.step}) {
  lock();
}

HiddenFile::~HiddenFile() {
  if (!keptAt_) remove();
  if (lock_ >= 0) close(lock_);
}

void HiddenFile::lock() {
  if (lock_ < 0) lock_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (lock_ >= 0) flock(lock_, LOCK_EX);
}

void HiddenFile::rename(const fs::path& place) {
  std::error_code error;
  fs::rename(path_, place, error);
  if (error) failToWrite(shownAs_, error.message());
  path_ = place;
}

void HiddenFile::keep(const RunPoint& point, std::uint64_t extent) {
  rename(unkeptPath_.string() + '-' + std::to_string(point.sceneHash) + '-' +
         std::to_string(point.step) + '-' + std::to_string(extent));
  keptAt_ = point;
  syncToDisk(path_.parent_path(), shownAs_);
}

bool HiddenFile::syncFileSystem() const {
#if defined(__linux__)
  struct statfs system {};
  if (fstatfs(lock_, &system) != 0) return false;
  switch (system.f_type) {
    // On some others, such as FUSE, syncfs succeeds without reaching the disk.
    case BTRFS_SUPER_MAGIC:
    case EXT4_SUPER_MAGIC:
    case F2FS_SUPER_MAGIC:
    case OVERLAYFS_SUPER_MAGIC:
    case TMPFS_MAGIC:
    case XFS_SUPER_MAGIC:
      return syncfs(lock_) == 0;  // It reports each failed write since `lock_` was opened.
    default: break;
  }
#endif
  return false;
}

void HiddenFile::moveTo(const fs::path& place) {
  rename(place);
  syncToDisk(release().parent_path(), shownAs_);
}

void HiddenFile::remove() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(release(), ignored);
}

fs::path HiddenFile::release() { return std::exchange(path_, {}); }

std::optional<KeptFile> findKept(const fs::path& target, const RunPoint& point) {
  std::optional<KeptFile> furthest;
  for (const auto& [file, sceneHash] : leftoversOf(target)) {
    if (sceneHash == point.sceneHash && file.step >= (furthest ? furthest->step : point.step)) {
      furthest = file;
    }
  }
  return furthest;
}

void clearLeftovers(const fs::path& target, Leftovers which) {
  std::error_code ignored;
  for (const Leftover& leftover : leftoversOf(target)) {
    if (which == Leftovers::All || !leftover.sceneHash) fs::remove_all(leftover.file.path, ignored);
  }
}

}  // namespace fieldstep::detail
