#pragma once

// A tile of bodies, which sits in L1 with a body in each lane while passes run over it.

#include "fields/src/field_op.h"
#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

inline constexpr std::size_t kTileVectors = kTileRows / kLanes;

/// Positions and velocities in either of the layouts below.
struct StateRows {
  double* positions;
  double* velocities;

  FIELDSTEP_INLINE static Real3 vectorAt(const double* vectors, std::size_t i) {
    return loadInterleaved(vectors + 3 * kLanes * i);
  }
  /// Other bytes, read as positions are.
  FIELDSTEP_INLINE static double* over(double* bytes) { return bytes; }

  FIELDSTEP_INLINE Real3 position(std::size_t i) const { return vectorAt(positions, i); }
  FIELDSTEP_INLINE Real3 velocity(std::size_t i) const { return vectorAt(velocities, i); }
  FIELDSTEP_INLINE void set(std::size_t i, const Real3& position, const Real3& velocity) const {
    storeInterleaved(positions + 3 * kLanes * i, position);
    storeInterleaved(velocities + 3 * kLanes * i, velocity);
  }
};

// The two layouts of three registers that hold a vector for each of kLanes bodies.

/// All x, all y, all z.
struct InLanes {
  using State = StateRows;
  static constexpr bool kKeepsSamples = false;
  FIELDSTEP_INLINE static Real3 arrange(const Real3& lanes) { return {lanes.x, lanes.y, lanes.z}; }
  FIELDSTEP_INLINE static Real3 perBody(Real number) { return {number, number, number}; }
  FIELDSTEP_INLINE static Real3 lanesOf(const double* vectors, std::size_t i) {
    return State::vectorAt(vectors, i);
  }
  FIELDSTEP_INLINE static Real3 toMemory(const Real3& vectors) { return interleave(vectors); }
};

/// As in stride-3 memory: x0 y0 z0 x1 ...
struct Interleaved {
  using State = StateRows;
  static constexpr bool kKeepsSamples = true;  ///< They are dear to transpose twice.
  FIELDSTEP_INLINE static Real3 arrange(const Real3& lanes) { return interleave(lanes); }
  FIELDSTEP_INLINE static Real3 perBody(Real number) { return thrice(number); }
  FIELDSTEP_INLINE static Real3 lanesOf(const double* vectors, std::size_t i) {
    return load3(vectors + 3 * kLanes * i);
  }
  FIELDSTEP_INLINE static Real3 toMemory(const Real3& vectors) { return InLanes::arrange(vectors); }
};

/// Columns that stand in for what a loop could do, but is not wanted.
struct NeutralColumns {
  alignas(64) double zeros[3 * kTileRows]{};
  alignas(64) double ones[kTileRows]{};

  constexpr NeutralColumns() {
    for (double& one : ones) one = 1;
  }
};
inline constexpr NeutralColumns kNeutral;

FIELDSTEP_INLINE const Real3* zeroVectors() {
  return reinterpret_cast<const Real3*>(kNeutral.zeros);
}
FIELDSTEP_INLINE const Real* zeros() { return reinterpret_cast<const Real*>(kNeutral.zeros); }
FIELDSTEP_INLINE const Real* ones() { return reinterpret_cast<const Real*>(kNeutral.ones); }

struct FieldTile {
  std::size_t firstRow;
  std::size_t firstValue;  ///< The same, in an op's `values`.
  std::size_t rows;
  std::size_t vectors;  ///< Spare lanes mirror the last body.
  const std::uint32_t* groups;
  const std::uint64_t* ids;
  /// If given, by row: 1 + the entry of the first formula that has given it no finite value.
  std::uint32_t* culprits = nullptr;
  SamplingSpan span{};
  double formulaShare = 1;  ///< Multiplies the formulas that are nonlinear forces.
  /// m/s: at least the speed through its air of any body that quadratic drag has been sampled on.
  mutable Real fastest = Real(0.0);
  bool sumsRates = false;
  bool simplifies = true;  ///< Formulas may take their `simplest` form, which is for finite places.

  // A column is filled only if the program uses it.
  Real3 position[kTileVectors];
  Real3 velocity[kTileVectors];
  Real mass[kTileVectors];
  Real3 force[kTileVectors];     ///< The sum, from one pass to the next.
  Real dragRate[kTileVectors];   ///< kg/s, summed as the drag-like fields themselves are.
  Real3 magnetic[kTileVectors];  ///< Charge times field, summed likewise.

  // For the pass that is running.
  Real3 values[kTileVectors];  ///< Of an op that isColumn.
  Real valueRate[kTileVectors];
  mutable Real scales[kTileVectors];  ///< Of a formula whose roots and divisions are staggered.
  Real weight[kTileVectors];          ///< In the op's last soft volume.
  Mask skipped[kTileVectors];
  bool isSparse;  ///< Few vectors have a lane that is not skipped. They are then in `reached`.
  std::uint16_t reached[kTileVectors];
  std::size_t reachedCount;

  /// Calls `visit(i)` for the vectors that the running pass will visit.
  template <class Visit>
  FIELDSTEP_INLINE void forVisited(Visit visit) const {
    const std::size_t count = isSparse ? reachedCount : vectors;
    if (isSparse) {
      for (std::size_t n = 0; n < count; ++n) visit(reached[n]);
    } else {
      for (std::size_t i = 0; i < count; ++i) visit(i);
    }
  }

  /// Points the tile at the rows from `first`, as many as fit before `end`. One that uses none of
  /// its columns may take `most` above kTileRows.
  void cover(const SampledBodies& bodies, std::size_t first, std::size_t end,
             std::size_t most = kTileRows) {
    firstRow = first;
    firstValue = bodies.rowsBefore + first;
    rows = end - first < most ? end - first : most;
    vectors = (rows + kLanes - 1) / kLanes;
    groups = bodies.groups != nullptr ? bodies.groups + first : nullptr;
    ids = bodies.ids != nullptr ? bodies.ids + first : nullptr;
  }

  FIELDSTEP_INLINE std::uint64_t idAt(std::size_t row) const {
    return ids != nullptr ? ids[row] : firstValue + row;
  }

  /// Vector `i` of numbers that begin at the tile's first row.
  FIELDSTEP_INLINE Real vectorOf(const double* numbers, std::size_t i) const {
    if ((i + 1) * kLanes <= rows) return load(numbers + i * kLanes);
    double padded[kLanes];
    copyPadded<1>(numbers + i * kLanes, rows % kLanes, padded, kLanes);
    return load(padded);
  }

  FIELDSTEP_INLINE StateRows state() {
    return {reinterpret_cast<double*>(position), reinterpret_cast<double*>(velocity)};
  }

  void loadState(const SampledBodies& bodies) {
    loadRows(bodies.positions + 3 * firstRow, rows, position);
    loadRows(bodies.velocities + 3 * firstRow, rows, velocity);
  }

  void loadAttribute(const Attribute& attribute, Real* target) const {
    if (attribute.perRow == nullptr) {
      for (std::size_t i = 0; i < vectors; ++i) target[i] = Real(attribute.shared);
      return;
    }
    const double* source = attribute.perRow + firstRow;
    const std::size_t whole = rows / kLanes;
    prefetch(source, kTileRows, rows);
    for (std::size_t i = 0; i < whole; ++i) target[i] = load(source + i * kLanes);
    if (whole != vectors) target[whole] = vectorOf(source, whole);
  }

  /// The lanes of vector `i` that share no group with `mask`.
  FIELDSTEP_INLINE Mask outsideGroups(std::size_t i, std::uint32_t mask) const {
    double shares[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const std::size_t row = i * kLanes + lane;
      shares[lane] = (groups[row < rows ? row : rows - 1] & mask) != 0 ? 1 : 0;
    }
    return load(shares) == Real(0.0);
  }
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
