#pragma once

// The formats that announce each frame with a count: XYZ, extended XYZ, .pts and LAMMPS dumps.

#include <optional>
#include <string>

#include "scene/src/table_header.h"

namespace fieldstep::detail {

struct ParticleFrame {
  std::size_t begin = 0;  ///< Where its rows start in the text.
  std::size_t end = 0;
  std::vector<std::string> names{};  ///< Of its columns. One that has none is empty.
  bool hasInnerCounts = false;       ///< A .pts file may join several scans, each under its count.
  /// If LAMMPS gives places as shares of its box: the low corner, and the size.
  std::optional<std::pair<Vec3, Vec3>> box{};
};

/// The one that the options ask for, or nothing if the text is in none of those formats.
std::optional<ParticleFrame> findParticleFrame(const std::filesystem::path& path,
                                               std::string_view text, const TableKind& kind);

}  // namespace fieldstep::detail
