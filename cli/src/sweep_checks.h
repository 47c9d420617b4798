#pragma once

#include "cli/src/sweep_task.h"

namespace fieldstep::cli {

/// Throws, before any world runs, a fault that is the scene's own and would fill the table, or that
/// the ranks were given different sweeps. Every rank calls it.
void checkSweep(const SweepTask& asked);

}  // namespace fieldstep::cli
