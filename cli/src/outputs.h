#pragma once

#include "cli/src/commands.h"
#include "scene/src/record/recorder.h"

namespace fieldstep::cli {

/// All that a run is asked to write. A series of frames is one name, with a *.
std::vector<std::string> filesToWrite(const RunOptions& options);

/// Finds out now, and not after a long run, whether they can be written, and spare the inputs.
void checkOutputs(const RunOptions& options, const std::vector<std::filesystem::path>& dataFiles);

std::vector<std::unique_ptr<detail::Recorder>> makeRecorders(const RunOptions& options,
                                                             const detail::Schedule& schedule,
                                                             detail::Rows& rows);

bool isCsv(const std::filesystem::path& path);

}  // namespace fieldstep::cli
