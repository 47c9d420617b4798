#pragma once

// Output that is not yet whole lies beside its place, under a hidden name. docs/output.md has the
// form of those names.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace fieldstep::detail {

/// Throws FileAccess, as all of this file does.
[[noreturn]] void failToWrite(const std::filesystem::path& path, const std::string& cause);

/// Waits until a file's bytes, or a folder's entries, are on the disk. Messages say `shownAs`.
void syncToDisk(const std::filesystem::path& path, const std::filesystem::path& shownAs);

/// Where writing to `path` leads, through links that may dangle.
std::filesystem::path followLinks(const std::filesystem::path& path);

/// The point of a run at which a checkpoint is saved.
struct RunPoint {
  std::uint64_t sceneHash = 0;
  std::uint64_t step = 0;
};

/// A hidden file that a run has left for its checkpoint.
struct KeptFile {
  std::filesystem::path path;
  std::uint64_t step = 0;    ///< It has all that was recorded before this one.
  std::uint64_t extent = 0;  ///< As given to HiddenFile::keep.
};

/// Is locked while this lives, and removed at its end unless it was kept or moved.
class HiddenFile {
 public:
  enum class Kind { File, Folder };

  /// A new one, for what is to become `target`. Messages say `shownAs`.
  HiddenFile(const std::filesystem::path& target, Kind kind, std::filesystem::path shownAs);
  /// Takes over one that findKept gave for `target`.
  HiddenFile(const std::filesystem::path& target, const KeptFile& kept,
             std::filesystem::path shownAs);
  ~HiddenFile();
  HiddenFile(const HiddenFile&) = delete;
  HiddenFile& operator=(const HiddenFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  const std::optional<RunPoint>& keptAt() const { return keptAt_; }

  /// Gives it a name by which a run that resumes at or before `point` finds it. Its contents must
  /// be on the disk. `extent` says how far they count.
  void keep(const RunPoint& point, std::uint64_t extent);
  /// Waits until all that was written to its file system is on the disk. Returns false if that is
  /// not sure, and each file must be synced by itself.
  bool syncFileSystem() const;
  void moveTo(const std::filesystem::path& place);
  /// Removes it, even if it was kept.
  void remove();
  /// Leaves it where it is.
  std::filesystem::path release();

 private:
  void lock();
  void rename(const std::filesystem::path& place);

  std::filesystem::path unkeptPath_;
  std::filesystem::path path_;
  std::filesystem::path shownAs_;
  std::optional<RunPoint> keptAt_;
  int lock_ = -1;
};

/// The one for `target` that goes furthest, if it reaches `point` and no live run has it.
std::optional<KeptFile> findKept(const std::filesystem::path& target, const RunPoint& point);

enum class Leftovers { Unkept, All };

/// Removes the hidden files for `target` that no live run has.
void clearLeftovers(const std::filesystem::path& target, Leftovers which);

}  // namespace fieldstep::detail
