#pragma once

// One world of a sweep, from its settings to its row of the table.

#include <optional>

#include "scene/src/sweep.h"

namespace fieldstep::cli {

struct SweepRow {
  struct Counts {
    std::uint64_t failed = 0;  ///< 1 or 0
    std::uint64_t bodies = 0;
    std::uint64_t steps = 0;
    double bodySteps = 0;
  } counts;
  std::string line;
};

std::string sweepHeader(const detail::Sweep& sweep);

/// A world that cannot be loaded, or that overflows, still has a row. If a signal asks for a stop,
/// the row is of no use.
SweepRow runSweptWorld(const detail::Sweep& sweep, std::uint64_t index, detail::SceneFile& file,
                       std::optional<std::uint64_t> steps,
                       const std::shared_ptr<Executor>& executor);

}  // namespace fieldstep::cli
