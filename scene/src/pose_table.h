#pragma once

#include <filesystem>
#include <vector>

#include "fieldstep/rotation.h"

namespace fieldstep::detail {

/// How one member of a crowd starts.
struct Placement {
  Pose pose;
  Vec3 velocity;
};

/// Reads a CSV or .npy file. `shared` fills in for the columns that it lacks. Rotations are
/// checked, but left as written. Call it in the standard floating-point mode.
std::vector<Placement> readPoseTable(const std::filesystem::path& path, const Placement& shared);

}  // namespace fieldstep::detail
