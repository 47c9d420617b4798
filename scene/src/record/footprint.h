#pragma once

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
};

/// All that one output writes.
struct Footprint {
  std::vector<std::filesystem::path> files{};
  std::optional<FrameNames> frames{};
};

/// Each kind of output that is not just the named file has such a function.
using FindFootprint = Footprint(const std::filesystem::path& path, bool isTrajectory);

FindFootprint npyFootprint;
FindFootprint objFootprint;
FindFootprint vtkFootprint;

}  // namespace fieldstep::detail
