#pragma once

// A resumed run keeps the steps before its first from the output that is already there.

#include <fstream>

#include "scene/src/record/recorder.h"

namespace fieldstep::detail {

/// What a resumed run adds to. Its calls throw FileAccess.
class OlderOutput {
 public:
  /// The hidden file that a killed run kept for `path`, or else the file itself. Nothing if the run
  /// is not resumed, or that is missing or empty.
  static std::optional<OlderOutput> find(const std::filesystem::path& path,
                                         const Schedule& schedule);
  /// The file itself, or `kept` in its place.
  static std::optional<OlderOutput> open(const std::filesystem::path& path,
                                         const std::optional<KeptFile>& kept = {});

  bool wasKept() const { return wasKept_; }
  std::uint64_t bytesLeft() const { return bytesLeft_; }

  // These return false at the end.
  bool read(void* bytes, std::size_t count);
  bool readLine(std::string& line);

  /// Warns if steps are missing before this run, or if some beyond its end are dropped.
  void checkJoin(std::uint64_t lastStep, const Schedule& schedule) const;

 private:
  std::filesystem::path shownAs_;
  std::ifstream file_;
  std::uint64_t bytesLeft_ = 0;  // A kept file may go on past what reached the disk.
  bool wasKept_ = false;
};

std::ifstream openOlder(const std::filesystem::path& path);

[[noreturn]] void refuseToContinue(const std::filesystem::path& path, const std::string& reason);

/// For an output that has the checkpoint's step, but not its state.
[[noreturn]] void refuseAnotherRun(const std::filesystem::path& path, const Schedule& schedule);

/// For a resumed run without --every, which may have been forgotten.
void warnOfLostTrajectory(const std::filesystem::path& path);

/// For a trajectory with no older output.
void warnOfLateStart(const std::filesystem::path& path, const Schedule& schedule);

/// As OlderOutput::checkJoin.
void warnOfBadJoin(const std::filesystem::path& path, std::uint64_t lastOlderStep,
                   const Schedule& schedule);

/// Reads the digits that `text` starts with.
std::optional<std::uint64_t> leadingCount(std::string_view text);

}  // namespace fieldstep::detail
