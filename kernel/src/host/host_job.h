#pragma once

// Plain data for the per-ISA kernels that copy to and from a host's arrays.

#include <cstddef>
#include <cstdint>

namespace fieldstep::detail {

/// A checked HostArray, with the rows that a call picks from it.
struct HostColumn {
  std::byte* first = nullptr;  ///< Null if it is absent.
  std::size_t stride = 0;      ///< Bytes. With 0, every row is the first.
  bool isBinary32 = false;
  const std::uint32_t* indices = nullptr;  ///< Null for all rows, in order.
};

struct NumberSurvey {
  bool allFit = true;
  bool hasZero = false;
  double least = __builtin_inf();  ///< Of those that are not 0.
  double greatest = 0;
};

/// The entry points of simd/host_kernels.cpp. `begin` and `count` are of the picked rows. The last
/// four work in whole registers, so their arrays need room for that.
struct HostKernels {
  void (*readVectors)(const HostColumn& from, std::size_t begin, std::size_t count, double* to);
  void (*readNumbers)(const HostColumn& from, std::size_t begin, std::size_t count, double* to);
  void (*readGroups)(const HostColumn& from, std::size_t begin, std::size_t count,
                     std::uint32_t* to);
  void (*writeVectors)(const double* from, std::size_t begin, std::size_t count,
                       const HostColumn& to);
  /// Both return false if a number may overflow binary32, or is not finite.
  bool (*fitBinary32)(double* numbers, std::size_t count);
  bool (*roundToBinary32)(double* numbers, std::size_t count);
  /// 0 stays 0.
  void (*invert)(const double* numbers, std::size_t count, double* inverses);
  /// A number fits if it is 0, or finite and above `floor`.
  NumberSurvey (*survey)(const double* numbers, std::size_t count, double floor);
};

const HostKernels& activeHostKernels();

}  // namespace fieldstep::detail
