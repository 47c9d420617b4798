#pragma once

// One world of a sweep, from its settings to its row of the table.

#include <optional>

#include "layouts/src/bytes.h"
#include "scene/src/sweep.h"

namespace fieldstep::cli {

struct SweepRow {
  std::uint64_t world = 0;
  struct Counts {
    std::uint64_t failed = 0;  ///< 1 or 0
    std::uint64_t bodies = 0;
    std::uint64_t steps = 0;
    double bodySteps = 0;
  } counts;
  std::string line;
};

// docs/snapshots.md gives the layout, which is frozen.
void writeRows(detail::ByteWriter& out, std::span<const SweepRow> rows);
/// To the reader's end.
std::vector<SweepRow> readRows(detail::ByteReader in);

/// Gives a row that was stored with fewer measures an empty cell for each of the others.
void addMissingMeasures(SweepRow& row, std::size_t keyCount);

std::string sweepHeader(const detail::Sweep& sweep);

/// A world that cannot be loaded, or that overflows, still has a row. One that a signal cuts short
/// has none.
std::optional<SweepRow> runSweptWorld(const detail::Sweep& sweep, std::uint64_t index,
                                      detail::SceneFile& file, std::optional<std::uint64_t> steps,
                                      const std::shared_ptr<Executor>& executor);

}  // namespace fieldstep::cli
