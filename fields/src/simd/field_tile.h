#pragma once

// Sums a field program over one tile of bodies, which sits in L1 with a body in each lane.

#include <type_traits>

#include "fields/src/custom_sampling.h"
#include "fields/src/simd/volumes.h"
#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

inline constexpr std::size_t kTileVectors = kTileRows / kLanes;

/// Vectors whose sums stay in registers while the light ops run. Two halve the cost of decoding
/// the program; more would overflow the CPU's scheduler, and measure slower.
inline constexpr std::size_t kBlockVectors = 2;
inline constexpr std::size_t kBlockRows = kBlockVectors * kLanes;

struct FieldTile {
  Real3 position[kTileVectors];
  Real3 velocity[kTileVectors];
  Real3 force[kTileVectors];
  Real mass[kTileVectors];
  std::size_t firstRow;
  std::size_t firstValue;  ///< The same, in an op's `values`.
  std::size_t rows;
  std::size_t vectors;  ///< Whole blocks. Spare lanes mirror the last body.
  const std::uint32_t* groups;

  /// Points the tile at the rows from `first`, as many as fit before `end`.
  void cover(const SampledBodies& bodies, std::size_t first, std::size_t end) {
    firstRow = first;
    firstValue = bodies.rowsBefore + first;
    rows = end - first < kTileRows ? end - first : kTileRows;
    vectors = (rows + kBlockRows - 1) / kBlockRows * kBlockVectors;
    groups = bodies.groups != nullptr ? bodies.groups + first : nullptr;
  }

  void loadState(const SampledBodies& bodies) {
    loadRows(bodies.positions + 3 * firstRow, rows, position, vectors);
    loadRows(bodies.velocities + 3 * firstRow, rows, velocity, vectors);
  }

  void loadAttribute(const Attribute& attribute, Real* target) const {
    if (attribute.perRow == nullptr) {
      for (std::size_t i = 0; i < vectors; ++i) target[i] = Real(attribute.shared);
      return;
    }
    const double* source = attribute.perRow + firstRow;
    double padded[kTileRows];
    if (rows != vectors * kLanes) {
      copyPadded<1>(source, rows, padded, vectors * kLanes);
      source = padded;
    }
    prefetch(attribute.perRow + firstRow, kTileRows, rows);
    for (std::size_t i = 0; i < vectors; ++i) target[i] = load(source + i * kLanes);
  }

  /// The lanes of vector `i` that share no group with `mask`.
  FIELDSTEP_INLINE Mask outsideGroups(std::size_t i, std::uint32_t mask) const {
    double reached[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const std::size_t row = i * kLanes + lane;
      reached[lane] = (groups[row < rows ? row : rows - 1] & mask) != 0 ? 1 : 0;
    }
    return load(reached) == Real(0.0);
  }
};

/// The op's share of the sum for vector `i`. A sum starts at +0 and so is never -0, which makes
/// adding +0 the same as leaving a term out.
FIELDSTEP_INLINE Real3 asTerm(const FieldOp& op, const FieldTile& tile, std::size_t i,
                              const Real3& value) {
  Real3 term{value.x, value.y, value.z};
  if (op.byMass) assign(term, term * tile.mass[i]);
  if (op.skipsMassless) assign(term, zeroWhere(tile.mass[i] == Real(0.0), term));
  if (op.masked) assign(term, zeroWhere(tile.outsideGroups(i, op.groups), term));
  return term;
}

inline void addValues(const FieldOp& op, const double* values, FieldTile& tile) {
  Real3 lanes[kTileVectors];
  loadRows(values, tile.rows, lanes, tile.vectors);
  for (std::size_t i = 0; i < tile.vectors; ++i) tile.force[i] += asTerm(op, tile, i, lanes[i]);
}

inline void addPureCustom(const FieldOp& op, double time, FieldTile& tile) {
  alignas(64) double positions[3 * kTileRows];
  alignas(64) double velocities[3 * kTileRows];
  alignas(64) double values[3 * kTileRows];
  storeRows(tile.position, tile.rows, positions);
  storeRows(tile.velocity, tile.rows, velocities);
  sampleCustomTile(op, {positions, velocities, tile.groups, tile.rows}, time, values);
  addValues(op, values, tile);
}

/// Adds any op onto the tile's sums, in a pass of its own.
[[gnu::noinline]] inline void addOp(const FieldOp& op, double time, FieldTile& tile) {
  if (!actsAt(op, time) || op.gyrates) return;
  if (op.formula.kind == FieldKind::PureCustom) return addPureCustom(op, time, tile);
  if (op.formula.kind == FieldKind::Precomputed) {
    prefetch(op.values + 3 * tile.firstValue, 3 * kTileRows, 3 * tile.rows);
    return addValues(op, op.values + 3 * tile.firstValue, tile);
  }
  withConfinedFormula(op, time, InLanes{}, [&]<class Functor>(const Functor& formula) {
    const auto take = [&](std::size_t i, const Real3& value) {
      tile.force[i] += asTerm(op, tile, i, value);
    };
    if constexpr (std::is_same_v<Functor, GridFormula>) {
      formula.forEach(
          tile.vectors, [&](std::size_t i) -> const Real3& { return tile.position[i]; },
          [&](std::size_t i) -> const Real3& { return tile.velocity[i]; }, take);
    } else {
      for (std::size_t i = 0; i < tile.vectors; ++i)
        take(i, formula(tile.position[i], tile.velocity[i]));
    }
  });
}

/// Sets the tile's sums to the total of the ops in [begin, end).
inline void sumOps(const FieldOp* begin, const FieldOp* end, double time, FieldTile& tile) {
  for (std::size_t i = 0; i < tile.vectors; ++i) assign(tile.force[i], zero3());
  for (const FieldOp* op = begin; op != end; ++op) addOp(*op, time, tile);
}

/// Adds light ops for the block at vector `first`, onto the tile's sums if `resume` and onto zero
/// otherwise. `AnyByMass` may be false if no op is scaled by mass.
template <bool AnyByMass>
FIELDSTEP_INLINE void addLightOps(const FieldOp* begin, const FieldOp* end, bool resume,
                                  FieldTile& tile, std::size_t first) {
  Real3 sums[kBlockVectors];
  for (std::size_t k = 0; k < kBlockVectors; ++k) {
    assign(sums[k], zero3());
    if (resume) assign(sums[k], tile.force[first + k]);
  }
  for (const FieldOp* op = begin; op != end; ++op) {
    // Stops the compiler from holding the block's state in registers, only to spill the sums.
    asm volatile("" : : : "memory");
    withLightTerm(op->formula, [&](const auto& formula) {
      for (std::size_t k = 0; k < kBlockVectors; ++k) {
        const Real3 value = formula(tile.position[first + k], tile.velocity[first + k]);
        if (AnyByMass && op->byMass) {
          sums[k] += value * tile.mass[first + k];
        } else {
          sums[k] += value;
        }
      }
    });
  }
  for (std::size_t k = 0; k < kBlockVectors; ++k) assign(tile.force[first + k], sums[k]);
}

/// What `evaluate` gives for vector `i`, weighted and masked as the op's own value is.
template <class Evaluate>
FIELDSTEP_INLINE Real3 weightedAs(const FieldOp& op, const FieldTile& tile, std::size_t i,
                                  Evaluate evaluate) {
  return asTerm(op, tile, i,
                op.volumeCount == 0 ? evaluate() : confine(op, tile.position[i], evaluate));
}

/// Each body's total drag rate in kg/s, scaled and summed as the drag-like fields themselves are.
inline void sumDragRates(const FieldProgram& program, double time, const FieldTile& tile,
                         Real* rates) {
  for (std::size_t i = 0; i < tile.vectors; ++i) rates[i] = Real(0.0);
  for (const FieldOp* op = program.begin; op != program.end; ++op) {
    if (!actsAt(*op, time) || dragCoefficient(op->formula) == 0) continue;
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      rates[i] = rates[i] + weightedAs(*op, tile, i, [&] {
                              const Real rate =
                                  dragRate(op->formula, tile.position[i], tile.velocity[i]);
                              return Real3{rate, rate, rate};
                            }).x;
    }
  }
}

/// Adds the steady force that does what Boris's method does between two samplings: half of the
/// other accelerations, a rotation by the magnetic ops' total, and the other half. `gravityOf(i)`
/// is the acceleration that the sums leave out.
template <class GravityOf>
void addGyration(const FieldProgram& program, double time, FieldTile& tile, GravityOf gravityOf) {
  const Real half(program.gyration * 0.5);
  for (std::size_t i = 0; i < tile.vectors; ++i) {
    Real3 field = zero3();
    for (const FieldOp* op = program.begin; op != program.end; ++op) {
      if (!op->gyrates || !actsAt(*op, time)) continue;
      field += weightedAs(*op, tile, i, [&] { return spread(op->formula.chargedField); });
    }
    const Real gain = zeroWhere(tile.mass[i] == Real(0.0), half / tile.mass[i]);
    const Real3 velocity = (tile.velocity[i] + tile.force[i] * gain) + gravityOf(i) * half;
    const Real3 tangent = field * gain;
    tile.force[i] += cross(velocity + cross(velocity, tangent), field) *
                     (Real(1.0) / (Real(1.0) + dot(tangent, tangent)));
  }
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
