// Built once per instruction set.

#include <type_traits>

#include "fields/src/simd/central_pipeline.h"
#include "fields/src/simd/field_tile.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// Adds the formula onto `out` for a whole number of vectors. Loads that it ignores compile away.
template <class Functor>
FIELDSTEP_FLATTEN void addVectors(const Functor formula, const double* positions,
                                  const double* velocities, std::size_t vectors, double* out) {
  const bool streaming = vectors * kLanes >= kStreamingRows;
  for (std::size_t at = 0; at < 3 * kLanes * vectors; at += 3 * kLanes) {
    if (streaming) {
      if (Functor::kReadsPosition) prefetch(positions + at, kPrefetchDoubles, 3 * kLanes);
      if (Functor::kReadsVelocity) prefetch(velocities + at, kPrefetchDoubles, 3 * kLanes);
      prefetch(out + at, kPrefetchDoubles, 3 * kLanes);
    }
    Real3 value;
    if constexpr (requires { Functor::kPerComponent; }) {
      assign(value, formula(loadInterleaved(positions + at), loadInterleaved(velocities + at)));
    } else {
      assign(value, interleave(formula(load3(positions + at), load3(velocities + at))));
    }
    storeInterleaved(out + at, loadInterleaved(out + at) + value);
  }
}

/// The same for a radial field or a vortex, and for more vectors than the pipeline is deep.
template <class Central>
FIELDSTEP_FLATTEN void addCentralVectors(const Central formula, const double* positions,
                                         std::size_t vectors, double* out) {
  constexpr std::size_t kStride = 3 * kLanes;
  constexpr std::size_t kAhead = CentralPipeline<Central>::kDepth * kStride;
  const bool streaming = vectors * kLanes >= kStreamingRows;
  const std::size_t end = kStride * vectors;
  CentralPipeline pipeline(formula, load3(positions), load3(positions + kStride));
  for (std::size_t at = 0; at < end; at += kStride) {
    if (streaming) {
      prefetch(positions + at, kPrefetchDoubles, kStride);
      prefetch(out + at, kPrefetchDoubles, kStride);
    }
    const Real3 value =
        pipeline.nextExactly(load3(positions + (at + kAhead < end ? at + kAhead : at)));
    storeInterleaved(out + at, loadInterleaved(out + at) + interleave(value));
  }
}

FIELDSTEP_FLATTEN void addGridVectors(const GridFormula formula, const double* positions,
                                      const double* velocities, std::size_t vectors, double* out) {
  constexpr std::size_t kStride = 3 * kLanes;
  formula.forEach(
      vectors, [&](std::size_t i) { return load3(positions + kStride * i); },
      [&](std::size_t i) { return load3(velocities + kStride * i); },
      [&](std::size_t i, const Real3& value) {
        storeInterleaved(out + kStride * i, loadInterleaved(out + kStride * i) + interleave(value));
      });
}

template <class Functor>
void addWholeVectors(const Functor& formula, const SampledBodies& bodies, std::size_t vectors,
                     double* out) {
  if constexpr (kLanes > 1 && std::is_base_of_v<CentralFormula<Functor>, Functor>) {
    if (vectors > CentralPipeline<Functor>::kDepth) {
      return addCentralVectors(formula, bodies.positions, vectors, out);
    }
  }
  if constexpr (std::is_same_v<Functor, GridFormula>)
    return addGridVectors(formula, bodies.positions, bodies.velocities, vectors, out);
  addVectors(formula, bodies.positions, bodies.velocities, vectors, out);
}

void sampleAll(const FieldOp& op, const SampledBodies& bodies, double time, double* out) {
  const std::size_t vectors = bodies.count / kLanes;
  const std::size_t rest = bodies.count % kLanes;
  withConfinedFormula(op, time, Interleaved{}, [&](const auto& formula) {
    addWholeVectors(formula, bodies, vectors, out);
    if (rest == 0) return;
    const std::size_t at = 3 * kLanes * vectors;
    double positions[3 * kLanes];
    double velocities[3 * kLanes];
    double sums[3 * kLanes];
    copyPadded<3>(bodies.positions + at, rest, positions, kLanes);
    copyPadded<3>(bodies.velocities + at, rest, velocities, kLanes);
    copyPadded<3>(out + at, rest, sums, kLanes);
    addVectors(formula, positions, velocities, 1, sums);
    copyPadded<3>(sums, rest, out + at, rest);
  });
}

void sumForces(const FieldProgram& program, const SampledBodies& bodies, std::size_t first,
               const Attribute& masses, double time, double* out) {
  FieldTile tile;
  for (; first < bodies.count; first += kTileRows) {
    tile.cover(bodies, first, bodies.count);
    tile.loadState(bodies);
    tile.loadAttribute(masses, tile.mass);
    sumOps(program.begin, program.end, time, tile);
    if (program.gyration != 0)
      addGyration(program, time, tile, [](std::size_t) { return zero3(); });
    storeRows(tile.force, tile.rows, out + 3 * first);
  }
}

}  // namespace

extern constinit const FieldKernels kFieldKernels{sampleAll, sumForces};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
