#pragma once

#include "cli/src/commands.h"
#include "scene/src/record/recorder.h"

namespace fieldstep::cli {

/// All that a run is asked to write. A series of frames is one name, with a *.
std::vector<std::string> filesToWrite(const RunOptions& options);

/// Finds out now, and not after a long run, whether they can be written, and spare the inputs.
void checkOutputs(const RunOptions& options, const std::vector<std::filesystem::path>& dataFiles);

/// Removes the hidden files that earlier runs left for them.
void clearLeftovers(const RunOptions& options, detail::Leftovers which);

/// Whether a run that saved a checkpoint at `point` was killed before it had finished its outputs.
bool hasUnfinishedOutput(const RunOptions& options, const detail::RunPoint& point);

/// The name for what there is of an output when a run ends early: run.partial.csv for run.csv.
std::filesystem::path partialNameOf(const std::filesystem::path& out, const RunOptions& options,
                                    const std::vector<std::filesystem::path>& dataFiles);

struct Output {
  std::filesystem::path path;
  std::unique_ptr<detail::Recorder> recorder;
};

std::vector<Output> openOutputs(const RunOptions& options, const detail::Schedule& schedule,
                                detail::Rows& rows);

bool isCsv(const std::filesystem::path& path);

}  // namespace fieldstep::cli
