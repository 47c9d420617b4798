#pragma once

// The two kinds of `fieldstep run`.

#include "cli/src/summary.h"
#include "cli/src/sweep_task.h"

namespace fieldstep::cli {

Summary runWorld(const RunOptions& options, const detail::SceneFile& file,
                 const std::shared_ptr<Executor>& executor);

/// Gives nothing on any rank but the first, and leaves the cluster.
std::optional<Summary> runSweep(const SweepTask& task, const std::shared_ptr<Executor>& executor);

}  // namespace fieldstep::cli
