#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fieldstep/body.h"
#include "fieldstep/rotation.h"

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
  std::vector<Quat> rotations{};
  std::vector<Vec3> angularVelocities{};
  std::vector<double> rollingFrictions{};
  /// Those of TableOptions::attributes that it has.
  std::map<std::string, std::vector<double>> attributes{};

  /// Those that a BodyArrays has, but for the attributes.
  BodyArrays arrays() const;
  /// For BodyArrays::attributes.
  std::vector<AttributeArray> attributeArrays() const;
};

/// For a file whose own names, or lack of them, do not say what it holds.
struct TableOptions {
  /// What each column holds, in order, such as "z" or "skip". Any header is passed over.
  std::vector<std::string> columns{};
  /// Or, by what a column holds, its name in the header: {"x", "east"}.
  std::map<std::string, std::string> headers{};
  /// Of an XYZ file or a LAMMPS dump, from 0, or from -1 at the end. By default the last.
  std::optional<std::int64_t> frame{};
  /// Further columns to read, if they are there. `columns` and `headers` may name them too.
  std::vector<std::string> attributes{};
};

/// Reads a CSV, .npy, XYZ or .pts file, or a LAMMPS dump. If it has only some of vx, vy and vz, the
/// rest come from `velocity`. Throws FileAccess, or InvalidFile with the file, line and column.
BodyTable readBodyTable(const std::filesystem::path& path, Vec3 velocity = {},
                        const TableOptions& options = {});

/// Writes a world's bodies as CSV, in registration order, in decimals that read back bit for bit.
/// The file is replaced whole or not at all. Bodies in `leftOut`, such as a scene's colliders, get
/// no row and take up no id.
void writeBodyTable(const World& world, const std::filesystem::path& path,
                    std::span<const BodyHandle> leftOut = {});

}  // namespace fieldstep
