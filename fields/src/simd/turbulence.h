#pragma once

// Curl noise: central differences of three value-noise potentials, one lattice cell wide.
//
// A lane hashes two lattice points at a time, the two ends of a cell's edge along x, which is also
// the first axis to be blended.

#include "fields/src/field_op.h"
#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// A whole number modulo 2^32, in both words. `huge` must be set if it may reach 2^51.
FIELDSTEP_INLINE WordPair wrapToWord(Real whole, bool huge) {
  if (huge) whole = whole - roundDown(whole * Real(0x1p-32)) * Real(0x1p32);
  return lowWordTwice(whole + Real(0x1.8p52));  // The sum's last bits are the two's complement.
}

/// Where a coordinate falls on one axis of the lattice.
struct Cell {
  Real start;
  Real weight;
  WordPair index;
  WordPair nextIndex;

  FIELDSTEP_INLINE Cell(Real coordinate, bool huge)
      : start(roundDown(coordinate)),
        weight(smootherStep(coordinate - start)),
        index(wrapToWord(start, huge)),
        nextIndex(index + wordPair(1, 1)) {}

  FIELDSTEP_INLINE static Real smootherStep(Real f) {
    return ((f * f) * f) * (f * (f * Real(6.0) - Real(15.0)) + Real(10.0));
  }

  FIELDSTEP_INLINE Real blend(Real low, Real high) const { return low + (high - low) * weight; }
};

/// The cells of a coordinate, and of that coordinate less and plus one half.
struct AxisCells {
  Cell centre;
  Cell behind;
  Cell ahead;
  /// Whether `ahead` starts where `behind` ends. Only rounding in the shift makes it otherwise.
  bool adjacent;

  FIELDSTEP_INLINE AxisCells(Real coordinate, bool huge)
      : centre(coordinate, huge),
        behind(coordinate - Real(0.5), huge),
        ahead(coordinate + Real(0.5), huge),
        adjacent(allLanes(ahead.start - behind.start == Real(1.0))) {}
};

FIELDSTEP_INLINE WordPair scramble(WordPair words, std::uint32_t factor, int shift) {
  const WordPair product = multiply(words, factor);
  return product ^ (product >> shift);
}

FIELDSTEP_INLINE WordPair hashX(std::uint32_t salt, const Cell& x) {
  return scramble(wordPair(salt, salt) ^ (x.index + wordPair(0, 1)), 0x27D4EB2D, 15);
}

FIELDSTEP_INLINE WordPair hashY(WordPair hashedX, WordPair y) {
  return scramble(hashedX ^ y, 0x85EBCA6B, 13);
}

/// The noise on one edge along x.
FIELDSTEP_INLINE Real edgeNoise(WordPair hashedXy, WordPair z, const Cell& x) {
  const WordPair hash = scramble(scramble(hashedXy ^ z, 0xC2B2AE35, 16), 0x9E3779B1, 16);
  // The last bit of 2^21 is worth 2^-31, so splicing in a word adds word / 2^31. Both
  // subtractions are exact, and give the lattice values' own bits.
  const Real base(0x1p21);
  const Real low = spliceLow(base, hash);
  const Real high = spliceHigh(base, hash);
  return (low - Real(0x1p21 + 1)) + (high - low) * x.weight;
}

/// The noise on one face across z, between the two hashed rows of cell `y`.
FIELDSTEP_INLINE Real faceNoise(WordPair row, WordPair nextRow, WordPair z, const Cell& x,
                                const Cell& y) {
  return y.blend(edgeNoise(row, z, x), edgeNoise(nextRow, z, x));
}

FIELDSTEP_INLINE Real cellNoise(std::uint32_t salt, const Cell& x, const Cell& y, const Cell& z) {
  const WordPair hashedX = hashX(salt, x);
  const WordPair row = hashY(hashedX, y.index);
  const WordPair nextRow = hashY(hashedX, y.nextIndex);
  return z.blend(faceNoise(row, nextRow, z.index, x, y),
                 faceNoise(row, nextRow, z.nextIndex, x, y));
}

inline Real differenceAlongX(std::uint32_t salt, const AxisCells& x, const Cell& y, const Cell& z) {
  return cellNoise(salt, x.ahead, y, z) - cellNoise(salt, x.behind, y, z);
}

inline Real differenceAlongY(std::uint32_t salt, const Cell& x, const AxisCells& y, const Cell& z) {
  if (!y.adjacent) return cellNoise(salt, x, y.ahead, z) - cellNoise(salt, x, y.behind, z);
  const WordPair hashedX = hashX(salt, x);
  const WordPair rows[3] = {hashY(hashedX, y.behind.index), hashY(hashedX, y.ahead.index),
                            hashY(hashedX, y.ahead.nextIndex)};
  Real near[3];
  Real far[3];
  for (int row = 0; row < 3; ++row) {
    near[row] = edgeNoise(rows[row], z.index, x);
    far[row] = edgeNoise(rows[row], z.nextIndex, x);
  }
  return z.blend(y.ahead.blend(near[1], near[2]), y.ahead.blend(far[1], far[2])) -
         z.blend(y.behind.blend(near[0], near[1]), y.behind.blend(far[0], far[1]));
}

inline Real differenceAlongZ(std::uint32_t salt, const Cell& x, const Cell& y, const AxisCells& z) {
  if (!z.adjacent) return cellNoise(salt, x, y, z.ahead) - cellNoise(salt, x, y, z.behind);
  const WordPair hashedX = hashX(salt, x);
  const WordPair row = hashY(hashedX, y.index);
  const WordPair nextRow = hashY(hashedX, y.nextIndex);
  const Real shared = faceNoise(row, nextRow, z.ahead.index, x, y);
  return z.ahead.blend(shared, faceNoise(row, nextRow, z.ahead.nextIndex, x, y)) -
         z.behind.blend(faceNoise(row, nextRow, z.behind.index, x, y), shared);
}

class TurbulenceFormula {
 public:
  static constexpr bool kPerComponent = false;

  TurbulenceFormula(const TurbulenceConstants& constants, double time)
      : constants_(constants), drift_(spread(constants.scroll) * Real(time)) {}

  [[gnu::noinline, gnu::flatten]] Real3 operator()(const Real3& position,
                                                   const Real3& /*velocity*/) const {
    const Real3 s = (position - drift_) * Real(constants_.frequency);
    const bool huge = !allLanes(magnitude(s.x) + magnitude(s.y) + magnitude(s.z) < Real(0x1p50));
    const AxisCells x(s.x, huge);
    const AxisCells y(s.y, huge);
    const AxisCells z(s.z, huge);
    const auto alongX = [&](int potential) {
      return differenceAlongX(constants_.salts[potential], x, y.centre, z.centre);
    };
    const auto alongY = [&](int potential) {
      return differenceAlongY(constants_.salts[potential], x.centre, y, z.centre);
    };
    const auto alongZ = [&](int potential) {
      return differenceAlongZ(constants_.salts[potential], x.centre, y.centre, z);
    };
    return Real3{alongY(2) - alongZ(1), alongZ(0) - alongX(2), alongX(1) - alongY(0)} *
           Real(constants_.quarterAmplitude);
  }

 private:
  TurbulenceConstants constants_;
  Real3 drift_;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
