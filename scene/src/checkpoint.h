#pragma once

// A run's state in a file. docs/snapshots.md gives the layout.

#include <filesystem>

#include "scene/src/scene_file.h"

namespace fieldstep::detail {

/// What a checkpoint holds besides the world.
struct RunMark {
  /// The state hash of the scene as it was loaded. It follows the scene's values and data files,
  /// and not its spelling, its folder or its number of steps.
  std::uint64_t startHash = 0;
  std::uint64_t lastStep = 0;  ///< The step count at which the run was to end.
};

inline constexpr std::string_view kWorldCheckpointMagic = "FSTPCKPT";
inline constexpr std::string_view kSweepCheckpointMagic = "FSTPSWEP";

/// Throws FileAccess if something is there that is neither empty nor a checkpoint.
void requireRoomForCheckpoint(const std::filesystem::path& path);

/// Replaces the file whole, or not at all.
void saveCheckpoint(const std::filesystem::path& path, const World& world, const RunMark& mark);

struct ResumedScene {
  LoadedScene loaded;
  RunMark mark;
};

/// Loads the scene, and gives it the checkpoint's state. Throws FileAccess, or InvalidFile if the
/// checkpoint is damaged or from another scene.
ResumedScene resumeScene(const SceneFile& file, const std::filesystem::path& checkpoint);

}  // namespace fieldstep::detail
