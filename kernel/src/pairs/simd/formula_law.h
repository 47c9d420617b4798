#pragma once

// A user's formula, for walkPatch. Most lanes of a patch hold pairs beyond the cutoff. So those
// within it are packed into the rows of a tile, for the interpreter, and its values are spread back
// to their lanes in the same order.

#include "fields/src/simd/field_pass.h"
#include "kernel/src/pairs/simd/near_laws.h"
#include "layouts/src/simd/noise.h"
#include "layouts/src/simd/packing.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

class FormulaLaw {
 public:
  FormulaLaw(const PairJob& job, const Patch& patch)
      : job_(job), begin_(patch.begin), call_(job.call) {
    for (std::size_t vector = 0; vector < vectorsOf(patch); ++vector) {
      const std::size_t place = begin_ + vector * kLanes;
      assign(targets_[vector], loadSites(job.targets.sites + place).xyz);
      if (job.targets.motions != nullptr)
        assign(motions_[vector], loadSites(job.targets.motions + place));
    }
    for (std::size_t input = 0; input < job.inputCount; ++input) {
      inputs_[input].perRow = columns_[input];
      hasDrag_ |= dependsOnMotion(job.inputs[input]);
    }
    call_.inputs = inputs_;
    tile_.firstValue = 0;
    tile_.isSparse = false;
  }

  FIELDSTEP_INLINE void add(const NearList& list) {
    for (std::size_t at = 0; at < list.count;) {
      std::size_t rows = rows_;
      Waiting* next = waiting_ + waitingCount_;
      for (; at < list.count && rows <= kTileRows - kLanes; ++at) {
        const Real square = list.squareAt(at);
        const Mask acts = list.acts(square);
        const std::size_t count = pack(acts, square, distances() + rows);
        *next = {acts, &list[at], list.placeAt(at), static_cast<std::uint16_t>(list.vector),
                 static_cast<std::uint16_t>(rows)};
        next += count != 0 ? 1 : 0;
        rows += count;
      }
      rows_ = rows;
      waitingCount_ = next - waiting_;
      if (rows > kTileRows - kLanes) settle();
    }
  }

  [[gnu::noinline]] void settle() {
    if (rows_ == 0) return;
    // Whole tiles take the interpreter's widest blocks.
    tile_.vectors = 4 * rows_ > 3 * kTileRows ? kTileVectors : (rows_ + kLanes - 1) / kLanes;
    tile_.rows = tile_.vectors * kLanes;
    pad(distances());
    forEachVector(
        [&](std::size_t at) { store(distances() + at, squareRoot(load(distances() + at))); });
    for (std::size_t input = 1; input < job_.inputCount; ++input)
      fill(job_.inputs[input], columns_[input]);
    job_.wantsTotals ? findTotals() : findForces();
    waitingCount_ = rows_ = 0;
  }

  void finish(std::size_t vector) const {
    const auto& [force, number, extra] = sums_[vector];
    storeResults(job_, begin_ + vector * kLanes, force, number, extra);
  }

 private:
  using Source = PairInput::Source;
  using Rows = double[kTileRows + kLanes];

  /// The pairs of one source with a vector of targets.
  struct Waiting {
    Mask acts;
    const Site* source;
    std::uint32_t place;
    std::uint16_t vector;
    std::uint16_t row;
  };

  static bool dependsOnMotion(const PairInput& input) {
    return input.source == Source::RadialSpeed || input.source == Source::Velocity;
  }
  FIELDSTEP_INLINE static Real along(const Real3& v, std::size_t axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
  }

  FIELDSTEP_INLINE double* distances() { return columns_[0]; }
  FIELDSTEP_INLINE Real3 offsetOf(const Waiting& one) const {
    return targets_[one.vector] - spread(*one.source);
  }
  FIELDSTEP_INLINE Real3 velocityOf(const Waiting& one) const {
    return motions_[one.vector].xyz - spread(job_.sources.motions[one.place]);
  }

  template <class Visit>
  FIELDSTEP_INLINE void forEachVector(Visit visit) const {
    for (std::size_t at = 0, end = tile_.rows; at < end; at += kLanes) visit(at);
  }

  /// Spare rows mirror the last pair.
  void pad(double* column) const {
    const Real last(column[rows_ - 1]);
    for (std::size_t at = rows_; at < tile_.rows; at += kLanes) store(column + at, last);
  }

  template <class ValueOf>
  FIELDSTEP_FLATTEN void packEach(double* column, ValueOf valueOf) const {
    for (const Waiting *one = waiting_, *end = one + waitingCount_; one != end; ++one)
      pack(one->acts, valueOf(*one), column + one->row);
    pad(column);
  }

  void fill(const PairInput input, double* column) {
    const bool isStill =
        job_.wantsTotals && (dependsOnMotion(input) || input.source == Source::Noise);
    if (isStill) return forEachVector([&](std::size_t at) { store(column + at, Real(0.0)); });
    switch (input.source) {
      case Source::Offset:
        return packEach(column,
                        [&](const Waiting& one) { return along(offsetOf(one), input.index); });
      case Source::Velocity:
        return packEach(column,
                        [&](const Waiting& one) { return along(velocityOf(one), input.index); });
      case Source::RadialSpeed:
        packEach(column, [&](const Waiting& one) { return dot(offsetOf(one), velocityOf(one)); });
        return forEachVector([&](std::size_t at) {
          store(column + at, load(column + at) / load(distances() + at));
        });
      case Source::OfFirst:
        return packEach(
            column,
            [first = job_.targets.numbers + begin_ + input.index * job_.targets.paddedCount](
                const Waiting& one) { return load(first + one.vector * kLanes); });
      case Source::OfSecond:
        return packEach(column,
                        [first = job_.sources.numbers + input.index * job_.sources.paddedCount](
                            const Waiting& one) { return Real(first[one.place]); });
      default: return fillNoise(column);
    }
  }

  /// White noise, which is the same for both bodies of a pair.
  FIELDSTEP_FLATTEN void fillNoise(double* column) {
    double* const others = results_[0];
    packEach(column, [&](const Waiting& one) { return motions_[one.vector].w; });
    packEach(others, [&](const Waiting& one) { return Real(job_.sources.motions[one.place].w); });
    const NoiseKey key{{job_.noiseSeed, __builtin_bit_cast(std::uint64_t, job_.time + 0.0)}};
    const Real scale = Real(1.0) / squareRoot(Real(job_.h));
    forEachVector([&](std::size_t at) {
      LaneBits lower = toBits(atMost(load(column + at), load(others + at)));
      LaneBits higher = toBits(atLeast(load(column + at), load(others + at)));
      threefry(key, lower, higher);
      Real noise;
      Real spare;
      toNormals(lower, noise, spare);
      store(column + at, noise * scale);
    });
  }

  FIELDSTEP_FLATTEN void findForces() {
    runRoutine(call_, job_.time, tile_);
    // A slope that is not finite asks for no substeps, since none would help.
    const auto ifFinite = [](Real slope) {
      return onlyWhere(slope < Real(__builtin_inf()), slope);
    };
    forEachVector([&](std::size_t at) {
      const Real3& values = tile_.values[at / kLanes];
      store(results_[0] + at, values.x);
      store(results_[1] + at, ifFinite(values.y + stiffnessOfJump(load(distances() + at), values)));
      store(results_[2] + at, ifFinite(values.z));
    });
    addResults([&](const Waiting& one, ForceSums& sums) {
      sums.force += offsetOf(one) * unpack(one.acts, results_[0] + one.row);
      sums.number += unpack(one.acts, results_[1] + one.row);
      if (hasDrag_) sums.extra += unpack(one.acts, results_[2] + one.row);
    });
  }

  /// What is left of a force that falls on at its slope must end in a jump, by the cutoff.
  FIELDSTEP_INLINE Real stiffnessOfJump(Real distance, const Real3& values) const {
    const Real jump = magnitude(values.x) * distance - values.y * (Real(job_.cutoff) - distance);
    const Real work = Real(job_.usualEnergy) + jump * Real(job_.leastDepth);
    return onlyWhere(jump > Real(0.0), (jump * jump) / work);
  }

  template <class Add>
  FIELDSTEP_INLINE void addResults(Add add) {
    for (const Waiting *one = waiting_, *end = one + waitingCount_; one != end;) {
      const std::size_t vector = one->vector;
      ForceSums sums = sums_[vector];
      for (; one != end && one->vector == vector; ++one) add(*one, sums);
      sums_[vector] = sums;
    }
  }

  /// A pair's energy is the work of its force, at rest, from its distance out to the cutoff. That
  /// is taken over the logarithm of the distance, by Gauss's rule in panels. They shrink toward the
  /// pair, where a force such as that of an overlap may end abruptly.
  FIELDSTEP_FLATTEN void findTotals() {
    constexpr double kPlaces[] = {0.06943184420297371, 0.33000947820757187, 0.6699905217924281,
                                  0.9305681557970262};
    constexpr double kWeights[] = {0.17392742256872692, 0.3260725774312731, 0.3260725774312731,
                                   0.17392742256872692};
    constexpr double kEdges[] = {0,      0x1p-10, 0x1p-9, 0x1p-8, 0x1p-7, 0x1p-6, 0x1p-5, 0x1p-4,
                                 0x1p-3, 0.25,    0.375,  0.5,    0.625,  0.75,   0.875,  1};
    double* const energies = results_[0];
    double* const virials = results_[1];
    double* const spans = results_[2];
    const auto workAt = [&](std::size_t at) {
      return tile_.values[at / kLanes].x * load(distances() + at);
    };
    runRoutine(call_, job_.time, tile_);
    forEachVector([&](std::size_t at) {
      store(energies + at, Real(0.0));
      store(virials + at, workAt(at));
      store(spans + at, logarithm(Real(job_.cutoff) / load(distances() + at)));
    });
    double reached = 0;
    for (std::size_t node = 0; node < 4 * (sizeof(kEdges) / sizeof(double) - 1); ++node) {
      const double width = kEdges[node / 4 + 1] - kEdges[node / 4];
      const double next = kEdges[node / 4] + width * kPlaces[node % 4];
      stretch(spans, next - reached);
      reached = next;
      runRoutine(call_, job_.time, tile_);
      forEachVector([&](std::size_t at) {
        store(energies + at, load(energies + at) + (workAt(at) * load(spans + at)) *
                                                       Real(width * kWeights[node % 4]));
      });
    }
    addResults([&](const Waiting& one, ForceSums& sums) {
      sums.number += unpack(one.acts, energies + one.row);
      sums.extra += unpack(one.acts, virials + one.row);
    });
  }

  /// Moves each pair apart, by that share of its span of logarithms.
  FIELDSTEP_INLINE void stretch(const double* spans, double share) {
    forEachVector([&](std::size_t at) {
      const Real factor = exponential(load(spans + at) * Real(share));
      for (std::size_t input = 0; input < job_.inputCount; ++input) {
        if (job_.inputs[input].source <= Source::Offset)
          store(columns_[input] + at, load(columns_[input] + at) * factor);
      }
    });
  }

  const PairJob& job_;
  std::size_t begin_;
  FormulaCall call_;
  bool hasDrag_ = false;
  std::size_t rows_ = 0;
  std::size_t waitingCount_ = 0;
  Real3 targets_[kPatchVectors];
  Real4 motions_[kPatchVectors];
  ForceSums sums_[kPatchVectors];
  Waiting waiting_[kTileRows];
  Attribute inputs_[kMostPairInputs];
  alignas(64) Rows results_[3];
  alignas(64) Rows columns_[kMostPairInputs];
  FieldTile tile_;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
