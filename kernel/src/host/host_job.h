#pragma once

// Plain data for the per-ISA kernels that copy to and from a host's arrays.

#include <cstddef>
#include <cstdint>

#include "kernel/src/motion/step_job.h"

namespace fieldstep::detail {

/// A checked HostArray, with the rows that a call picks from it.
struct HostColumn {
  std::byte* first = nullptr;  ///< Null if it is absent.
  std::size_t stride = 0;      ///< Bytes. With 0, every row is the first.
  bool isBinary32 = false;
  const std::uint32_t* indices = nullptr;  ///< Null for all rows, in order.
  std::size_t count = 0;                   ///< Of the picked rows.
  std::byte* y = nullptr;                  ///< Null unless each axis has its own array.
  std::byte* z = nullptr;
};

/// The arrays that a step writes.
struct HostState {
  HostColumn positions;
  HostColumn velocities;
  HostColumn renderPositions;
};

struct NumberSurvey {
  bool allFit = true;
  bool hasZero = false;
  double least = __builtin_inf();  ///< Of those that are not 0.
  double greatest = 0;
};

/// The entry points of simd/host_kernels.cpp. `begin` and `count` are of the picked rows. Those
/// that return a flag give false if they may have written a number that is not finite.
struct HostKernels {
  void (*readVectors)(const HostColumn& from, std::size_t begin, std::size_t count, double* to);
  void (*readNumbers)(const HostColumn& from, std::size_t begin, std::size_t count, double* to);
  void (*readGroups)(const HostColumn& from, std::size_t begin, std::size_t count,
                     std::uint32_t* to);
  bool (*writeVectors)(const double* from, std::size_t begin, std::size_t count,
                       const HostColumn& to);
  /// As StepKernels::advanceRows, on `count` rows from the job's `rowsBefore`. Their state goes
  /// straight between the host's arrays and the lanes of a tile.
  bool (*advanceRows)(const StepJob& job, const HostState& state, std::size_t count,
                      Overflow& earliest);
  /// A number fits if it is 0, or finite and above `floor`. This reads whole registers.
  NumberSurvey (*survey)(const double* numbers, std::size_t count, double floor);
};

const HostKernels& activeHostKernels();

}  // namespace fieldstep::detail
