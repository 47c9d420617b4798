#pragma once

// A resumed run keeps the steps before its first from the output that is already there.

#include <fstream>

#include "scene/src/record/recorder.h"

namespace fieldstep::detail {

/// Whether the run is resumed, and the file has anything in it.
bool continuesFile(const std::filesystem::path& path, const Schedule& schedule);

/// Throws FileAccess.
std::ifstream openOlder(const std::filesystem::path& path);

[[noreturn]] void refuseToContinue(const std::filesystem::path& path, const std::string& reason);

/// For an output that has the checkpoint's step, but not its state.
[[noreturn]] void refuseAnotherRun(const std::filesystem::path& path, const Schedule& schedule);

/// For a resumed run without --every, which may have been forgotten.
void warnOfLostTrajectory(const std::filesystem::path& path);

/// For a trajectory with no older output, as when the run that saved the checkpoint was killed.
void warnOfLateStart(const std::filesystem::path& path, const Schedule& schedule);

/// Warns if steps are missing before this run, or if some beyond its end are dropped.
void warnOfBadJoin(const std::filesystem::path& path, std::uint64_t lastOlderStep,
                   const Schedule& schedule);

/// Reads the digits that `text` starts with.
std::optional<std::uint64_t> leadingCount(std::string_view text);

}  // namespace fieldstep::detail
