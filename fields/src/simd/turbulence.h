#pragma once

// Curl noise: central differences of three value-noise potentials, one lattice cell wide.
//
// A lane hashes two lattice points at a time, mostly the two ends of an edge along x, which is also
// the first axis to be blended.

#include "fields/src/simd/formula_values.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// A whole number below 2^51 in size, modulo 2^32, in both words.
FIELDSTEP_INLINE WordPair wrapSmall(Real whole) {
  return lowWordTwice(whole + Real(0x1.8p52));  // The sum's last bits are the two's complement.
}

FIELDSTEP_INLINE WordPair wrap(Real whole) {
  return wrapSmall(whole - roundDown(whole * Real(0x1p-32)) * Real(0x1p32));
}

FIELDSTEP_INLINE Real smootherStep(Real f) {
  return ((f * f) * f) * (f * (f * Real(6.0) - Real(15.0)) + Real(10.0));
}

FIELDSTEP_INLINE Real blend(Real low, Real high, Real weight) {
  return low + (high - low) * weight;
}

FIELDSTEP_INLINE WordPair scramble(WordPair words, std::uint32_t factor, int shift) {
  const WordPair product = multiply(words, factor);
  return product ^ (product >> shift);
}

FIELDSTEP_INLINE WordPair hashX(std::uint32_t salt, WordPair x) {
  return scramble(wordPair(salt, salt) ^ x, 0x27D4EB2D, 15);
}

FIELDSTEP_INLINE WordPair hashY(WordPair hashedX, WordPair y) {
  return scramble(hashedX ^ y, 0x85EBCA6B, 13);
}

/// Two lattice values, each biased by 2^21 + 1. The last bit of the double 2^21 is worth 2^-31, so
/// putting a hash in its low word both converts and scales the hash. Removing the bias is exact.
struct BiasedPair {
  Real low;
  Real high;

  FIELDSTEP_INLINE Real blended(Real weight) const {
    return (low - Real(0x1p21 + 1)) + (high - low) * weight;
  }
};

FIELDSTEP_INLINE BiasedPair latticeValues(WordPair hashedXy, WordPair z) {
  const WordPair hash = scramble(scramble(hashedXy ^ z, 0xC2B2AE35, 16), 0x9E3779B1, 16);
  return {spliceLow(Real(0x1p21), hash), spliceHigh(Real(0x1p21), hash)};
}

/// One cell on one axis of the lattice.
struct Cell {
  WordPair index;
  Real weight;

  FIELDSTEP_INLINE WordPair nextIndex() const { return index + wordPair(1, 1); }
  FIELDSTEP_INLINE WordPair bothEnds() const { return index + wordPair(0, 1); }
};

/// The eight corners of a cell of one potential.
struct Corners {
  WordPair hashedX;
  WordPair rows[2];        // By y.
  BiasedPair edges[2][2];  // By y, then z.

  FIELDSTEP_INLINE Corners(std::uint32_t salt, const Cell& x, const Cell& y, const Cell& z)
      : hashedX(hashX(salt, x.bothEnds())),
        rows{hashY(hashedX, y.index), hashY(hashedX, y.nextIndex())},
        edges{{latticeValues(rows[0], z.index), latticeValues(rows[0], z.nextIndex())},
              {latticeValues(rows[1], z.index), latticeValues(rows[1], z.nextIndex())}} {}

  FIELDSTEP_INLINE Real face(int k, const Cell& x, const Cell& y) const {
    return blend(edges[0][k].blended(x.weight), edges[1][k].blended(x.weight), y.weight);
  }
};

/// The reference form of the noise, valid at any point.
[[gnu::noinline]] inline Real noiseAt(std::uint32_t salt, const Real3& point) {
  const auto cellOf = [](Real coordinate) {
    const Real start = roundDown(coordinate);
    return Cell{wrap(start), smootherStep(coordinate - start)};
  };
  const Cell x = cellOf(point.x);
  const Cell y = cellOf(point.y);
  const Cell z = cellOf(point.z);
  const Corners corners(salt, x, y, z);
  return blend(corners.face(0, x, y), corners.face(1, x, y), z.weight);
}

/// The reference form of the curl, valid at any point: twelve noises, from 96 lattice values.
[[gnu::noinline]] inline Real3 curlAnywhere(const std::uint32_t* salts, const Real3& s) {
  const auto along = [&](Real Real3::*axis, int potential) {
    Real3 ahead = s;
    Real3 behind = s;
    ahead.*axis = s.*axis + Real(0.5);
    behind.*axis = s.*axis - Real(0.5);
    return noiseAt(salts[potential], ahead) - noiseAt(salts[potential], behind);
  };
  return {along(&Real3::y, 2) - along(&Real3::z, 1), along(&Real3::z, 0) - along(&Real3::x, 2),
          along(&Real3::x, 1) - along(&Real3::y, 0)};
}

/// A coordinate's cell, and the two points half a cell to either side. The inner point lies in the
/// same cell. The outer lies in a neighbour, which adds only one lattice plane.
struct Stencil : Cell {
  Mask neighbourIsBehind;
  WordPair outerPlane;
  Real innerWeight;
  Real outerWeight;
  /// False for huge or non-finite coordinates, and where a shift rounds into a third cell.
  Mask holds;

  FIELDSTEP_INLINE explicit Stencil(Real s) {
    const Real start = roundDown(s);
    const Real behind = s - Real(0.5);
    const Real ahead = s + Real(0.5);
    const Real behindStart = roundDown(behind);
    const Real aheadStart = roundDown(ahead);
    index = wrapSmall(start);
    weight = smootherStep(s - start);
    neighbourIsBehind = behindStart < start;
    outerPlane = wrapSmall(choose(neighbourIsBehind, behindStart, start + Real(2.0)));
    innerWeight = smootherStep(choose(neighbourIsBehind, ahead, behind) - start);
    outerWeight = smootherStep(choose(neighbourIsBehind, behind - behindStart, ahead - aheadStart));
    holds = both(aheadStart - behindStart == Real(1.0), magnitude(s) < Real(0x1p50));
  }

  /// The neighbour's two ends, from the values on the cell's planes and on the outer one.
  FIELDSTEP_INLINE Real outerLow(Real high, Real outer) const {
    return choose(neighbourIsBehind, outer, high);
  }
  FIELDSTEP_INLINE Real outerHigh(Real low, Real outer) const {
    return choose(neighbourIsBehind, low, outer);
  }
  FIELDSTEP_INLINE Real outerBlend(Real low, Real high, Real outer) const {
    return blend(outerLow(high, outer), outerHigh(low, outer), outerWeight);
  }

  /// The noise ahead less the noise behind.
  FIELDSTEP_INLINE Real difference(Real inner, Real outer) const {
    return choose(neighbourIsBehind, inner - outer, outer - inner);
  }
};

/// One potential's central differences: the bits of curlAnywhere, from 16 lattice values, not 32.
class Potential {
 public:
  FIELDSTEP_INLINE Potential(std::uint32_t salt, const Stencil& x, const Stencil& y,
                             const Stencil& z)
      : corners_(salt, x, y, z), x_(x), y_(y), z_(z), salt_(salt) {}

  FIELDSTEP_INLINE Real alongX() const {
    const WordPair outerRows = hashY(hashX(salt_, x_.outerPlane), y_.bothEnds());
    Real inner[2];
    Real outer[2];
    for (int k = 0; k < 2; ++k) {
      const BiasedPair beyond = latticeValues(outerRows, zIndex(k));
      const auto outerEdge = [&](int j, Real far) {
        const BiasedPair& edge = corners_.edges[j][k];
        return BiasedPair{x_.outerLow(edge.high, far), x_.outerHigh(edge.low, far)}.blended(
            x_.outerWeight);
      };
      inner[k] = blend(corners_.edges[0][k].blended(x_.innerWeight),
                       corners_.edges[1][k].blended(x_.innerWeight), y_.weight);
      outer[k] = blend(outerEdge(0, beyond.low), outerEdge(1, beyond.high), y_.weight);
    }
    return x_.difference(blendFaces(inner), blendFaces(outer));
  }

  FIELDSTEP_INLINE Real alongY() const {
    const WordPair outerRow = hashY(corners_.hashedX, y_.outerPlane);
    Real inner[2];
    Real outer[2];
    for (int k = 0; k < 2; ++k) {
      const Real low = corners_.edges[0][k].blended(x_.weight);
      const Real high = corners_.edges[1][k].blended(x_.weight);
      inner[k] = blend(low, high, y_.innerWeight);
      outer[k] = y_.outerBlend(low, high, latticeValues(outerRow, zIndex(k)).blended(x_.weight));
    }
    return y_.difference(blendFaces(inner), blendFaces(outer));
  }

  FIELDSTEP_INLINE Real alongZ() const {
    const Real low = corners_.face(0, x_, y_);
    const Real high = corners_.face(1, x_, y_);
    const Real far =
        blend(latticeValues(corners_.rows[0], z_.outerPlane).blended(x_.weight),
              latticeValues(corners_.rows[1], z_.outerPlane).blended(x_.weight), y_.weight);
    return z_.difference(blend(low, high, z_.innerWeight), z_.outerBlend(low, high, far));
  }

 private:
  FIELDSTEP_INLINE WordPair zIndex(int k) const { return k == 0 ? z_.index : z_.nextIndex(); }
  FIELDSTEP_INLINE Real blendFaces(const Real (&faces)[2]) const {
    return blend(faces[0], faces[1], z_.weight);
  }

  Corners corners_;
  const Stencil& x_;
  const Stencil& y_;
  const Stencil& z_;
  std::uint32_t salt_;
};

struct Turbulence {
  std::uint32_t salts[3];  ///< For the x, y and z components of the potential.
  double frequency;
  double quarterAmplitude;
  Vec3 scroll;

  FIELDSTEP_FLATTEN Real3 operator()(const Sample& at) const {
    const Real3 s = (at.position - spread(scroll) * Real(at.time)) * Real(frequency);
    const Real scale(quarterAmplitude);
    const Stencil x(s.x);
    const Stencil y(s.y);
    const Stencil z(s.z);
    if (!allLanes(both(both(x.holds, y.holds), z.holds))) [[unlikely]] {
      return curlAnywhere(salts, s) * scale;
    }
    const Potential px(salts[0], x, y, z);
    const Potential py(salts[1], x, y, z);
    const Potential pz(salts[2], x, y, z);
    return Real3{pz.alongY() - py.alongZ(), px.alongZ() - pz.alongX(), py.alongX() - px.alongY()} *
           scale;
  }
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
