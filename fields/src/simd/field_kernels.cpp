// Fields over stride-3 arrays. Built once per instruction set.

#include "fields/src/simd/field_pass.h"
#include "fields/src/simd/gyration.h"
#include "fields/src/simd/volumes.h"
#include "layouts/src/simd/overflow_watch.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

constexpr std::size_t kStride = 3 * kLanes;

/// A whole number of vectors, and the sums that their values are added onto.
struct Sampling {
  const double* positions;
  const double* velocities;
  std::size_t vectors;
  double time;
  double* out;

  /// Loads that the formula ignores compile away.
  FIELDSTEP_INLINE Sample at(std::size_t i) const {
    return {load3(positions + kStride * i), load3(velocities + kStride * i), time};
  }

  /// `value` is in memory order.
  FIELDSTEP_INLINE void add(std::size_t i, StateUse reads, const Real3& value) const {
    const std::size_t place = kStride * i;
    if (vectors * kLanes >= kStreamingRows) {
      constexpr std::size_t kAhead = kPrefetchDoubles + kStagger * kStride;
      if (reads.position) prefetch(positions + place, kAhead, kStride);
      if (reads.velocity) prefetch(velocities + place, kAhead, kStride);
      prefetch(out + place, kPrefetchDoubles, kStride);
    }
    storeInterleaved(out + place, loadInterleaved(out + place) + value);
  }
};

template <Linear::Form kForm>
FIELDSTEP_FLATTEN void addLinear(const Linear linear, Sampling all) {
  using enum Linear::Form;
  constexpr StateUse kReads{kForm == TowardPosition,
                            kForm == OfVelocity || kForm == TowardVelocity};
  Real3 target = interleave(spread(linear.target));
  for (std::size_t i = 0; i < all.vectors; ++i) {
    all.add(i, kReads,
            valueOf(linearValue<kForm>(target, Real(linear.coefficient),
                                       loadInterleaved(all.positions + kStride * i),
                                       loadInterleaved(all.velocities + kStride * i))));
  }
}

template <class Functor>
FIELDSTEP_FLATTEN void addStaggered(Functor formula, Sampling all) {
  constexpr std::size_t kSlots = 8;
  static_assert(kSlots > kStagger);
  decltype(formula(Sample{})) values[kSlots];
  forStaggered(
      all.vectors, [&](std::size_t i) { assign(values[i % kSlots], formula(all.at(i))); },
      [&](std::size_t i) { all.add(i, Functor::kReads, interleave(valueOf(values[i % kSlots]))); });
}

template <class Functor>
FIELDSTEP_FLATTEN void addDirectly(Functor formula, StateUse reads, Sampling all) {
  forEachValue(
      formula, all.vectors, [&](std::size_t i) { return all.at(i); },
      [&](std::size_t i, const auto& value) { all.add(i, reads, interleave(valueOf(value))); });
}

template <class Functor>
void addUnconfined(const Functor& formula, const Sampling& all) {
  if constexpr (kLanes > 1 && Functor::kCost == Cost::Divider) {
    addStaggered(formula, all);
  } else {
    addDirectly(formula, Functor::kReads, all);
  }
}

void addVectors(const FieldOp& op, const Sampling& all) {
  withFormula(op.formula, [&]<class Functor>(const Functor& formula) {
    const Linear& linear = op.formula.linear;
    if (op.volumeCount != 0) {
      const auto confined = [&op, formula](const Sample& at) {
        return confine(op, at.position, [&] { return valueOf(formula(at)); });
      };
      addDirectly(confined, {true, Functor::kReads.velocity}, all);
    } else if (linear.form != Linear::Form::None) {
      withLinearForm(linear.form, [&]<Linear::Form kForm>() { addLinear<kForm>(linear, all); });
    } else {
      addUnconfined(formula, all);
    }
  });
}

void addRoutine(const FieldOp& op, const SampledBodies& bodies, double time, double* out) {
  FieldTile tile;
  tile.isSparse = false;
  for (std::size_t first = 0; first < bodies.count; first += kTileRows) {
    tile.cover(bodies, first, bodies.count);
    tile.loadState(bodies);
    tile.loadAttribute({nullptr, 1}, tile.mass);
    runRoutine(op.call, time, tile);
    loadRows(out + 3 * first, tile.rows, tile.force);
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      const auto value = [&] { return valueOf(tile.values[i]); };
      tile.force[i] += op.volumeCount != 0 ? confine(op, tile.position[i], value) : value();
    }
    storeRows(tile.force, tile.rows, out + 3 * first);
  }
}

void sampleAll(const FieldOp& op, const SampledBodies& bodies, double time, double* out) {
  if (op.formula.kind == kRoutineKind) return addRoutine(op, bodies, time, out);
  const std::size_t vectors = bodies.count / kLanes;
  if (vectors != 0) addVectors(op, {bodies.positions, bodies.velocities, vectors, time, out});
  const std::size_t rest = bodies.count % kLanes;
  if (rest == 0) return;
  const std::size_t at = kStride * vectors;
  double positions[kStride];
  double velocities[kStride];
  double sums[kStride];
  copyPadded<3>(bodies.positions + at, rest, positions, kLanes);
  copyPadded<3>(bodies.velocities + at, rest, velocities, kLanes);
  copyPadded<3>(out + at, rest, sums, kLanes);
  addVectors(op, {positions, velocities, 1, time, sums});
  copyPadded<3>(sums, rest, out + at, rest);
}

void sumForces(const FieldProgram& program, const SampledBodies& bodies, std::size_t first,
               const Attribute& masses, double time, double interval, double* out) {
  FieldTile tile;
  tile.span = {0, interval};
  for (; first < bodies.count; first += kTileRows) {
    tile.cover(bodies, first, bodies.count);
    tile.loadState(bodies);
    OverflowWatch watch;
    for (std::size_t i = 0; i < tile.vectors; ++i) watch.see(tile.position[i]);
    tile.simplifies = !watch.alarmed();
    if (program.readsMass) tile.loadAttribute(masses, tile.mass);
    sumPasses(program, program.passesEnd, time, tile);
    if (program.gyrates) {
      Real gains[kTileVectors];
      for (std::size_t i = 0; i < tile.vectors; ++i) gains[i] = gyrationGain(tile, tile.mass[i]);
      addGyration(tile, zeroVectors(), gains);
    }
    for (std::size_t i = 0; i < tile.vectors; ++i) tile.force[i] += zero3();  // No total is -0.
    storeRows(tile.force, tile.rows, out + 3 * first);
  }
}

RoutineValue runOnce(const FormulaCall& call, const Vec3& position, const Vec3& velocity,
                     double mass, double time) {
  FieldTile tile;
  tile.isSparse = false;
  tile.cover({}, 0, 1);
  assign(tile.position[0], spread(position));
  assign(tile.velocity[0], spread(velocity));
  tile.mass[0] = Real(mass);
  tile.valueRate[0] = Real(0.0);
  runRoutine(call, time, tile);
  double lanes[4][kLanes];
  store(lanes[0], tile.values[0].x);
  store(lanes[1], tile.values[0].y);
  store(lanes[2], tile.values[0].z);
  store(lanes[3], tile.valueRate[0]);
  return {{lanes[0][0], lanes[1][0], lanes[2][0]}, lanes[3][0]};
}

FIELDSTEP_FLATTEN void findBounds(const double* vectors, std::size_t count, Vec3& least,
                                  Vec3& greatest) {
  Real3 low = interleave(spread(least));
  Real3 high = interleave(spread(greatest));
  const auto see = [&](const double* first) {
    Real3 own = loadInterleaved(first);
    assign(low, {atMost(low.x, own.x), atMost(low.y, own.y), atMost(low.z, own.z)});
    assign(high, {atLeast(high.x, own.x), atLeast(high.y, own.y), atLeast(high.z, own.z)});
  };
  for (std::size_t i = 0; i < count / kLanes; ++i) see(vectors + kStride * i);
  double numbers[2][kStride];
  if (count % kLanes != 0) {
    copyPadded<3>(vectors + count / kLanes * kStride, count % kLanes, numbers[0], kLanes);
    see(numbers[0]);
  }
  storeInterleaved(numbers[0], low);
  storeInterleaved(numbers[1], high);
  constexpr double Vec3::*kParts[] = {&Vec3::x, &Vec3::y, &Vec3::z};
  for (std::size_t at = 0; at < kStride; ++at) {
    const auto axis = kParts[at % 3];
    if (numbers[0][at] < least.*axis) least.*axis = numbers[0][at];
    if (numbers[1][at] > greatest.*axis) greatest.*axis = numbers[1][at];
  }
}

}  // namespace

extern constinit const FieldKernels kFieldKernels{sampleAll, sumForces, runOnce, findBounds};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
