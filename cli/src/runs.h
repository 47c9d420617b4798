#pragma once

// The two kinds of `fieldstep run`.

#include "cli/src/cluster.h"
#include "cli/src/commands.h"
#include "cli/src/summary.h"
#include "scene/src/sweep.h"

namespace fieldstep::cli {

Summary runWorld(const RunOptions& options, const detail::SceneFile& file,
                 const std::shared_ptr<Executor>& executor);

/// Gives nothing on any rank but the first.
std::optional<Summary> runSweep(const RunOptions& options, const detail::SceneFile& file,
                                const detail::Sweep& sweep,
                                const std::shared_ptr<Executor>& executor, const Cluster& cluster);

}  // namespace fieldstep::cli
