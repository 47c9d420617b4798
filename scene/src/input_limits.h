#pragma once

// How much input is too much. docs/scenes.md states each of these.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace fieldstep::detail {

inline constexpr std::uint64_t kMostSceneBytes = std::uint64_t{256} << 20;
inline constexpr std::uint64_t kMostTextBytes = std::uint64_t{16} << 30;
/// A pipe has no size to check first, so an endless one is read this far.
inline constexpr std::uint64_t kMostPipeBytes = std::uint64_t{1} << 30;
inline constexpr std::size_t kMostTableLineBytes = 1 << 20;
inline constexpr std::size_t kMostNpyHeaderBytes = 1 << 20;
inline constexpr std::size_t kMostTitleLines = 10'000;
/// To cut up a concave face takes time that grows with the square of this.
inline constexpr std::size_t kMostFaceCorners = 16'384;
inline constexpr int kMostSceneNesting = 64;
inline constexpr std::size_t kMostSceneTables = 1'000'000;
/// Substeps in a step, and iterations in a substep.
inline constexpr int kMostPasses = 1'000'000;

// The memory that each thing takes at the peak of loading and stepping, in bytes, roughly.
inline constexpr double kBytesPerBody = 100;
inline constexpr double kBytesPerBall = 1000;        ///< With its contacts, or a soft body's links.
inline constexpr double kBytesPerSolidPart = 18000;  ///< With its contacts in a heap.
inline constexpr double kBytesPerLife = 60;          ///< More, for a particle that is emitted.
inline constexpr double kBytesPerTriangle = 180;
inline constexpr double kBytesPerGridSample = 100;
inline constexpr double kBytesPerSceneValue = 200;

inline double bytesPerBody(bool hasRadius) { return hasRadius ? kBytesPerBall : kBytesPerBody; }

/// "needs about 30 GB of memory, but ...", unless that many bytes fit. Ask before allocating: the
/// system would grant them, and then kill the process while they were being filled.
std::optional<std::string> memoryShortfall(double bytes);

/// The least limit on a process's control groups and their ancestors, in bytes, or infinity.
/// `membership` is as /proc/self/cgroup, and `root` as /sys/fs/cgroup.
double cgroupMemoryLimit(const std::filesystem::path& membership,
                         const std::filesystem::path& root);

}  // namespace fieldstep::detail
