#pragma once

#include <filesystem>
#include <vector>

#include "scene/src/table_rows.h"

namespace fieldstep::detail {

/// readBodyTable. `spin` fills in as `velocity` does.
BodyTable readBodies(const std::filesystem::path& path, Vec3 velocity, Vec3 spin,
                     const TableAdvice& advice);

/// How one member of a crowd starts.
struct Placement {
  Pose pose;
  Vec3 velocity;
};

/// Reads the same formats. `shared` fills in for the columns that it lacks. Rotations are
/// checked, but left as written. Call it in the standard floating-point mode.
std::vector<Placement> readPoseTable(const std::filesystem::path& path, const Placement& shared,
                                     const TableAdvice& advice);

}  // namespace fieldstep::detail
