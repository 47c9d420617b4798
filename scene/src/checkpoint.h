#pragma once

// A run's state in a file. docs/snapshots.md gives the layout.

#include <filesystem>

#include "fieldstep/world.h"

namespace fieldstep::detail {

/// What a checkpoint holds besides the world.
struct RunMark {
  /// The state hash of the scene as it was loaded. It follows the scene's values and data files,
  /// and not its spelling, its folder or its number of steps.
  std::uint64_t startHash = 0;
  std::uint64_t lastStep = 0;  ///< The step count at which the run was to end.
};

/// Replaces the file whole, or not at all.
void saveCheckpoint(const std::filesystem::path& path, const World& world, const RunMark& mark);

/// `world` must be just as its scene was loaded. Throws FileAccess, or InvalidFile if the
/// checkpoint is damaged or from another scene; the world is then of no further use.
RunMark restoreCheckpoint(const std::filesystem::path& path, World& world);

}  // namespace fieldstep::detail
