#pragma once

#include "cli/src/cluster.h"
#include "cli/src/commands.h"
#include "scene/src/sweep.h"

namespace fieldstep::cli {

/// Throws, before any world runs, a fault that is the scene's own and would fill the table, or that
/// the ranks were given different sweeps. Every rank calls it.
void checkSweep(const RunOptions& options, const detail::SceneFile& file,
                const detail::Sweep& sweep, const Cluster& cluster);

}  // namespace fieldstep::cli
