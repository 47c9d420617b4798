#include "layouts/src/huge_angles.h"

#include <bit>
#include <cstdint>

#include "layouts/src/simd/double_word.h"

namespace fieldstep::detail {
namespace {

/// The bits of 2 / pi, after two words of zeros that stand before its point.
constexpr std::uint32_t kTwoOverPi[] = {
    0,          0,          0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041,
    0xFE5163AB, 0xDEBBC561, 0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E,
    0xE88235F5, 0x2EBB4484, 0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B,
    0x1FF897FF, 0xDE05980F, 0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D,
    0x7527BAC7, 0xEBE5F17B, 0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046, 0xFC7B6BAB};

/// No double is within 2^-62 of a whole number of right angles, so this leaves 75 good bits.
constexpr int kWords = 6;
constexpr std::uint64_t kWordMask = 0xFFFFFFFF;

std::uint64_t wordFrom(int bit) {
  const std::uint64_t two = std::uint64_t{kTwoOverPi[bit / 32]} << 32 | kTwoOverPi[bit / 32 + 1];
  return two >> (32 - bit % 32) & kWordMask;
}

}  // namespace

ReducedAngle reduceHugeAngle(double angle) {
  const auto bits = std::bit_cast<std::uint64_t>(angle);
  const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1075;
  const std::uint64_t mantissa[] = {bits & kWordMask, (bits >> 32 & 0xFFFFF) | 0x100000};

  // The angle in whole turns, as a fraction. Earlier bits of 2 / pi would add only whole ones.
  std::uint64_t turns[kWords]{};
  for (int part = 0; part < 2; ++part) {
    std::uint64_t carry = 0;
    for (int word = kWords - 1; word >= part; --word) {
      carry += turns[word - part] + mantissa[part] * wordFrom(exponent + 62 + 32 * word);
      turns[word - part] = carry & kWordMask;
      carry >>= 32;
    }
  }

  const std::uint64_t quadrants = (turns[0] + (1 << 29)) >> 30;
  scalar::DoubleWord rest{
      (static_cast<double>(turns[0]) - static_cast<double>(quadrants << 30)) * 0x1p-30, 0};
  double unit = 0x1p-30;
  for (int word = 1; word < kWords; ++word)
    rest = rest + scalar::DoubleWord{static_cast<double>(turns[word]) * (unit *= 0x1p-32), 0};
  rest = rest * scalar::DoubleWord{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
  const double sign = angle < 0 ? -1 : 1;
  return {static_cast<double>(quadrants) * sign, rest.high * sign, rest.low * sign};
}

}  // namespace fieldstep::detail
