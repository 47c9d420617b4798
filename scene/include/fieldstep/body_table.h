#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "fieldstep/body.h"

namespace fieldstep {

class World;

/// A table's columns. One that the file lacks is empty.
struct BodyTable {
  std::vector<Vec3> positions{};
  std::vector<Vec3> velocities{};
  std::vector<double> masses{};
  std::vector<double> linearDampings{};
  std::vector<double> gravityScales{};
  std::vector<std::uint32_t> groups{};
  std::vector<double> radii{};
  std::vector<double> frictions{};
  std::vector<double> restitutions{};

  /// All but the frictions and restitutions.
  BodyArrays arrays() const {
    return {positions, velocities, masses, linearDampings, gravityScales, groups, radii};
  }
};

/// Reads a CSV or .npy file. If it has only some of vx, vy and vz, the rest come from `velocity`.
/// Throws FileAccess, or InvalidFile with the file, line and column.
BodyTable readBodyTable(const std::filesystem::path& path, Vec3 velocity = {});

/// Writes a world's bodies as CSV, in registration order, in decimals that read back bit for bit.
/// The file is replaced whole or not at all. Bodies in `leftOut`, such as a scene's colliders, get
/// no row and take up no id.
void writeBodyTable(const World& world, const std::filesystem::path& path,
                    std::span<const BodyHandle> leftOut = {});

}  // namespace fieldstep
