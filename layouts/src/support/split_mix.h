#pragma once

#include <algorithm>
#include <cstdint>

namespace fieldstep::detail {

/// SplitMix64, by Steele, Lea and Flood. Scene files and emitters promise these very numbers.
class UniformNumbers {
 public:
  /// It starts as if it had already given `skipped` numbers.
  explicit UniformNumbers(std::uint64_t seed, std::uint64_t skipped = 0)
      : state_(seed + skipped * kStride) {}

  double between(double low, double high) {
    std::uint64_t bits = state_ += kStride;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    bits ^= bits >> 31;
    return std::min(high, low + (high - low) * (static_cast<double>(bits >> 11) * 0x1p-53));
  }

 private:
  static constexpr std::uint64_t kStride = 0x9E3779B97F4A7C15;

  std::uint64_t state_;
};

}  // namespace fieldstep::detail
