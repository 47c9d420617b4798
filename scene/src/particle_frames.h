#pragma once

// The formats that announce each frame with a count: XYZ, extended XYZ, .pts and LAMMPS dumps.

#include <map>
#include <optional>
#include <string>

#include "scene/src/table_header.h"

namespace fieldstep::detail {

struct ParticleFrame {
  std::size_t begin = 0;  ///< Where its rows start in the text.
  std::size_t end = 0;
  std::vector<std::string> names{};  ///< Of its columns. One that has none is empty.
  bool hasInnerCounts = false;       ///< A .pts file may join several scans, each under its count.
  /// By column, where LAMMPS gives a place as a share of its box: the low side, and the size.
  std::map<std::size_t, std::pair<double, double>> shares{};
  bool guessesElement = false;  ///< Its first column is taken as atomic numbers.
};

/// The one that the options ask for, or nothing if the text is in none of those formats.
std::optional<ParticleFrame> findParticleFrame(const std::filesystem::path& path,
                                               std::string_view text, const TableKind& kind);

}  // namespace fieldstep::detail
