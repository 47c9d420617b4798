#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace fieldstep::detail {

/// The numbered files of a series: folder/stem_000012.extension.
struct FrameNames {
  std::filesystem::path folder;
  std::string stem;
  std::string extension;

  std::string nameOf(std::uint64_t number) const;
  /// Nothing, unless nameOf gives just that name.
  std::optional<std::uint64_t> numberOf(const std::string& name) const;
  /// For messages, with a * for the number.
  std::filesystem::path pattern() const { return folder / (stem + "_*" + extension); }
  /// The targets for which their hidden folder is named: in their own folder, which may be on
  /// another disk than its parent, or else beside where that will be.
  std::array<std::filesystem::path, 2> hiddenTargets() const;
};

/// All that one output writes.
struct Footprint {
  std::vector<std::filesystem::path> files{};
  std::optional<FrameNames> frames{};

  /// The targets for which its hidden files are named.
  std::vector<std::filesystem::path> hiddenTargets() const;
};

/// Each kind of output that is not just the named file has such a function.
using FindFootprint = Footprint(const std::filesystem::path& path, bool isTrajectory);

FindFootprint npyFootprint;
FindFootprint objFootprint;
FindFootprint vtkFootprint;

}  // namespace fieldstep::detail
