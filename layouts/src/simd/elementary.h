#pragma once

// Elementary functions from basic arithmetic alone, so that they give the same bits everywhere.
// Each is within 2 units in the last place for every argument, and treats zeros, infinities and NaN
// as C does. The polynomials are Chebyshev fits. The brackets are part of the result.

#include "layouts/src/huge_angles.h"
#include "layouts/src/simd/double_word.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Adding it rounds a number below 2^51 to a whole one, which is then in the low bits of the sum.
inline constexpr double kRounder = 0x1.8p52;
inline constexpr double kLogOfTwo[] = {0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43};

/// The terms rise from the constant one. Even and odd ones make two chains, which overlap.
template <std::size_t kTerms>
FIELDSTEP_INLINE Real polynomial(Real x, const double (&terms)[kTerms]) {
  const Real square = x * x;
  Real chains[] = {Real(terms[kTerms - 1]), Real(terms[kTerms - 2])};
#pragma GCC unroll 16
  for (std::size_t done = 2; done < kTerms; ++done)
    chains[done % 2] = chains[done % 2] * square + Real(terms[kTerms - 1 - done]);
  return chains[(kTerms - 1) % 2] + chains[kTerms % 2] * x;
}

FIELDSTEP_INLINE LaneBits signOf(Real value) { return toBits(value) & toBits(Real(-0.0)); }
FIELDSTEP_INLINE Real flipped(Real value, LaneBits sign) { return fromBits(toBits(value) ^ sign); }
FIELDSTEP_INLINE Mask isSet(LaneBits sign) { return flipped(Real(1.0), sign) < Real(0.0); }

/// An angle, as a count of right angles and the sine and cosine of the rest.
class Angle {
 public:
  FIELDSTEP_INLINE explicit Angle(Real radians) : sign_(signOf(radians)) {
    // A right angle in parts. All but the last are short enough to multiply exactly.
    constexpr double kRightAngle[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                      0x1.b839a252049c1p-104};
    const Real size = magnitude(radians);
    quadrants_ = size * Real(0x1.45f306dc9c883p-1) + Real(kRounder);
    const Real count = quadrants_ - Real(kRounder);
    const auto [coarse, coarseLow] =
        orderedSum(size - count * Real(kRightAngle[0]), count * Real(-kRightAngle[1]));
    DoubleWord rest = orderedSum(coarse, count * Real(-kRightAngle[2]));
    rest.low = (coarseLow + rest.low) - count * Real(kRightAngle[3]);
    if (anyLane(size > Real(kHuge))) [[unlikely]]
      reduceHuge(size, rest);

    constexpr double kSine[] = {-0x1.5555555555555p-3,  0x1.1111111110bb1p-7,
                                -0x1.a01a019e8357dp-13, 0x1.71de37961e4c6p-19,
                                -0x1.ae600a926c89ap-26, 0x1.5e0af186af739p-33};
    constexpr double kCosine[] = {0x1.5555555555555p-5,  -0x1.6c16c16c16966p-10,
                                  0x1.a01a019f4e867p-16, -0x1.27e4fa17a41b4p-22,
                                  0x1.1eeb68b109173p-29, -0x1.907d7aebd5e3dp-37};
    const Real square = rest.high * rest.high;
    const auto [parabola, parabolaLow] = orderedSum(Real(1.0), square * Real(-0.5));
    sine_.high = rest.high;
    sine_.low = (rest.high * square) * polynomial(square, kSine) + rest.low * parabola;
    cosine_.high = parabola;
    cosine_.low =
        ((square * square) * polynomial(square, kCosine) - rest.high * rest.low) + parabolaLow;
  }

  FIELDSTEP_INLINE Real sine() const { return flipped(sineAfter(toBits(quadrants_)), sign_); }
  FIELDSTEP_INLINE Real cosine() const { return sineAfter(toBits(quadrants_) + LaneBits(1)); }

  FIELDSTEP_INLINE Real tangent() const {
    const LaneBits odd = toBits(quadrants_) << 63;
    const auto pick = [&](const DoubleWord& ifOdd, const DoubleWord& ifEven) {
      return orderedSum(choose(isSet(odd), ifOdd.high, ifEven.high),
                        choose(isSet(odd), ifOdd.low, ifEven.low));
    };
    const DoubleWord above = pick(cosine_, sine_);
    const DoubleWord below = pick(sine_, cosine_);
    const Real ratio = above.high / below.high;
    return flipped(ratio + (above.low - ratio * below.low) / below.high, odd ^ sign_);
  }

 private:
  static constexpr double kHuge = 0x1p20;

  FIELDSTEP_INLINE void reduceHuge(Real size, DoubleWord& rest) {
    double lanes[4][kLanes];
    store(lanes[0], size);
    store(lanes[1], quadrants_);
    store(lanes[2], rest.high);
    store(lanes[3], rest.low);
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      if (!(lanes[0][lane] > kHuge && lanes[0][lane] < __builtin_inf())) continue;
      const ReducedAngle reduced = reduceHugeAngle(lanes[0][lane]);
      lanes[1][lane] = reduced.quadrants + kRounder;
      lanes[2][lane] = reduced.high;
      lanes[3][lane] = reduced.low;
    }
    quadrants_ = load(lanes[1]);
    rest.high = load(lanes[2]);
    rest.low = load(lanes[3]);
  }

  FIELDSTEP_INLINE Real sineAfter(LaneBits quadrants) const {
    return flipped(
        choose(isSet(quadrants << 63), cosine_.high + cosine_.low, sine_.high + sine_.low),
        (quadrants >> 1) << 63);
  }

  LaneBits sign_;
  Real quadrants_;  // Plus kRounder.
  DoubleWord sine_;
  DoubleWord cosine_;
};

/// e to the power of `x + extra`, where `extra` is tiny.
FIELDSTEP_INLINE Real exponential(Real x, Real extra = Real(0.0)) {
  constexpr double kTerms[] = {0x1.0000000000001p-1,  0x1.5555555555556p-3,  0x1.5555555553d63p-5,
                               0x1.11111111109b3p-7,  0x1.6c16c1788bd90p-10, 0x1.a01a01a7c41d5p-13,
                               0x1.a019b90d2ae7ap-16, 0x1.71de0dae63bb3p-19, 0x1.289185613a3d6p-22,
                               0x1.af38a9b0ec855p-26};
  const Real bounded = atMost(atLeast(x, Real(-750.0)), Real(750.0));
  const Real doublings = (bounded * Real(0x1.71547652b82fep0) + Real(kRounder)) - Real(kRounder);
  const Real rest =
      (bounded - doublings * Real(kLogOfTwo[0])) + (extra - doublings * Real(kLogOfTwo[1]));
  const Real near = Real(1.0) + (rest + (rest * rest) * polynomial(rest, kTerms));

  // One power of two could not reach both the denormals and infinity.
  const Real half = doublings * Real(0.5) + Real(kRounder + 1023);
  const Real otherHalf = (doublings - (half - Real(kRounder + 1023))) + Real(kRounder + 1023);
  return (near * fromBits(toBits(half) << 52)) * fromBits(toBits(otherHalf) << 52);
}

/// A positive number as `(1 + excess) * 2^doublings`, with the first factor near 1.
struct Octave {
  FIELDSTEP_INLINE explicit Octave(Real value) {
    const Mask isDenormal = value < Real(0x1p-1022);
    const LaneBits least = toBits(Real(0x1.6a09e667f3bcdp-1));
    const LaneBits bits =
        toBits(choose(isDenormal, value * Real(0x1p54), value)) + (toBits(Real(1.0)) - least);
    doublings = fromBits((bits >> 52) | toBits(Real(0x1p52))) -
                choose(isDenormal, Real(0x1p52 + 1023 + 54), Real(0x1p52 + 1023));
    excess = fromBits(((bits << 12) >> 12) + least) - Real(1.0);
  }

  Real doublings;
  Real excess;
};

/// The logarithm, given one that holds only if `x` is positive and finite.
FIELDSTEP_INLINE Real anyLogarithm(Real x, Real usual) {
  const Real infinity(__builtin_inf());
  const Real unusual =
      choose(x == Real(0.0), negated(infinity), choose(x < Real(0.0), Real(__builtin_nan("")), x));
  return choose(both(x > Real(0.0), x < infinity), usual, unusual);
}

// Both logarithms sum log(1 + f) = 2 atanh(s), where s = f / (2 + f).

FIELDSTEP_INLINE Real logarithm(Real x) {
  constexpr double kTerms[] = {0x1.5555555555558p-1, 0x1.99999999952d7p-2, 0x1.2492492df281ap-2,
                               0x1.c71c62e3f11e6p-3, 0x1.7462b51cb66b1p-3, 0x1.39fe51a7c18f9p-3,
                               0x1.2b5900de53b32p-3};
  const auto [doublings, f] = Octave(x);
  const Real s = f / (Real(2.0) + f);
  const Real square = s * s;
  // 2 s is f - s f, which keeps the division's error out of the leading term.
  const Real shortfall =
      s * (f - square * polynomial(square, kTerms)) - doublings * Real(kLogOfTwo[1]);
  return anyLogarithm(x, (doublings * Real(kLogOfTwo[0]) + f) - shortfall);
}

/// To about 65 bits, for a positive and finite number.
FIELDSTEP_INLINE DoubleWord wideLogarithm(Real x) {
  constexpr double kTerms[] = {0x1.999999999999ap-2, 0x1.2492492492521p-2, 0x1.c71c71c6eaa10p-3,
                               0x1.745d177a96056p-3, 0x1.3b1395d2190c1p-3, 0x1.1118c7e4b0917p-3,
                               0x1.df7cc8e5fa539p-4, 0x1.e02e6fff27908p-4};
  const auto [doublings, f] = Octave(x);
  const DoubleWord divisor = orderedSum(Real(2.0), f);
  const Real ratio = f / divisor.high;
  const DoubleWord back = exactProduct(ratio, divisor.high);
  const DoubleWord s{ratio, (((f - back.high) - back.low) - ratio * divisor.low) / divisor.high};
  const DoubleWord square = s * s;
  const DoubleWord factor =
      orderedSum(Real(0x1.5555555555555p-1),
                 square.high * polynomial(square.high, kTerms) + Real(0x1.5555555555555p-55));
  return (DoubleWord{s.high + s.high, s.low + s.low} + (s * square) * factor) +
         orderedSum(doublings * Real(kLogOfTwo[0]), doublings * Real(kLogOfTwo[1]));
}

FIELDSTEP_INLINE Real power(Real base, Real exponent) {
  const Real zero(0.0);
  const Real size = magnitude(base);
  const Mask isUsual = both(size > zero, size < Real(__builtin_inf()));
  const Real bounded = atMost(atLeast(exponent, Real(-0x1p900)), Real(0x1p900));
  const auto [high, low] = wideLogarithm(size) * DoubleWord{bounded, zero};
  const Real value = exponential(choose(isUsual, high, anyLogarithm(size, zero) * exponent),
                                 onlyWhere(both(isUsual, magnitude(high) < Real(750.0)), low));

  const Mask isWhole = roundDown(exponent) == exponent;
  const Mask isEven = roundDown(exponent * Real(0.5)) == exponent * Real(0.5);
  const Real withSign =
      choose(both(isWhole, opposite(isEven)), flipped(value, signOf(base)), value);
  const Mask isComplex = both(both(base < zero, isUsual), opposite(isWhole));
  return choose(either(exponent == zero, base == Real(1.0)), Real(1.0),
                choose(isComplex, Real(__builtin_nan("")), withSign));
}

FIELDSTEP_INLINE Real hyperbolicTangent(Real x) {
  constexpr double kTerms[] = {
      -0x1.5555555555554p-2,  0x1.1111111110d0ep-3,  -0x1.ba1ba1b9b9aecp-5,  0x1.664f486569da6p-6,
      -0x1.226e30d00a022p-7,  0x1.d6d2fa38339cbp-9,  -0x1.7d96cb883ca71p-10, 0x1.34da79ab6e9bcp-11,
      -0x1.eedd71ad85bd5p-13, 0x1.783dab67433adp-14, -0x1.db3dd3b9a0298p-16, 0x1.5f8c866527433p-18};
  const Real size = magnitude(x);
  const Real square = size * size;
  const Real small = size + (size * square) * polynomial(square, kTerms);
  const Real large = Real(1.0) - Real(2.0) / (exponential(size + size) + Real(1.0));
  return flipped(choose(size < Real(0.7), small, large), signOf(x));
}

/// The angle of the point (x, y), from -pi to pi.
FIELDSTEP_INLINE Real arcTangent(Real y, Real x) {
  constexpr double kTerms[] = {-0x1.5555555555555p-2, 0x1.9999999999936p-3,  -0x1.249249248d088p-3,
                               0x1.c71c71c39d77cp-4,  -0x1.745d16a9e0af5p-4, 0x1.3b13a0e3c878ep-4,
                               -0x1.110ff3a20e797p-4, 0x1.e1c74372f32c5p-5,  -0x1.ae48d6e95b1e6p-5,
                               0x1.80da0b65cdf74p-5,  -0x1.4d8ea4eb154a0p-5, 0x1.01dd0d3dd9cd8p-5,
                               -0x1.2d5aeb475d896p-6, 0x1.7893b752e90cep-8};
  const Mask isSteep = magnitude(y) > magnitude(x);
  const Real small = magnitude(choose(isSteep, x, y));
  const Real large = magnitude(choose(isSteep, y, x));
  const Mask areEqual = small == large;
  const Real scale = choose(large > Real(1.0), Real(0.5), Real(0x1p60));  // So the sum is normal.
  const Real a = small * scale;
  const Real b = large * scale;

  // It is so many eighths of a turn, and the arc of a small tangent.
  const Mask isDiagonal = either(a > b * Real(0.55), both(areEqual, large > Real(0.0)));
  Real tangent =
      zeroWhere(areEqual, choose(isDiagonal, a - b, small) / choose(isDiagonal, a + b, large));
  Real eighths = onlyWhere(isDiagonal, Real(1.0));
  const auto mirror = [&](Mask where, double about) {
    eighths = choose(where, Real(about) - eighths, eighths);
    tangent = choose(where, negated(tangent), tangent);
  };
  mirror(isSteep, 2);
  mirror(isSet(signOf(x)), 4);
  const Real square = tangent * tangent;
  const Real rest =
      (tangent * square) * polynomial(square, kTerms) + eighths * Real(0x1.1a62633145c07p-55);
  return flipped(eighths * Real(0x1.921fb54442d18p-1) + (tangent + rest), signOf(y));
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
