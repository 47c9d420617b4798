#pragma once

#include "cli/src/cluster.h"
#include "scene/src/sweep.h"

namespace fieldstep::cli {

/// A sweep as it was asked for.
struct SweepTask {
  const RunOptions& options;
  const detail::SceneFile& file;  ///< With the settings, but none of the swept values.
  const detail::Sweep& sweep;
  const std::vector<std::filesystem::path>& dataFiles;
  const Cluster& cluster;

  Shard shard() const { return options.shard.value_or(Shard{}); }
  std::uint64_t firstWorld() const { return sweep.worldCount() * shard().index / shard().count; }
  std::uint64_t endWorld() const {
    return sweep.worldCount() * (shard().index + 1) / shard().count;
  }
};

}  // namespace fieldstep::cli
