#pragma once

// The built-in short-range laws, for walkPatch. The brackets are part of the result.

#include "kernel/src/pairs/simd/patch_walk.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// A force, and the two numbers that a PairJob gives with it.
struct ForceSums {
  Real3 force = zero3();
  Real number = Real(0.0);
  Real extra = Real(0.0);
};

/// With u the square of the well's distance over r, the energy is epsilon (u^6 - 2 u^3).
template <bool kTotals>
class LennardJones {
 public:
  FIELDSTEP_INLINE LennardJones(const PairJob& job, const Patch& patch)
      : job_(job),
        begin_(patch.begin),
        squareWell_(kCubeRootOfTwo * (job.force->sigma * job.force->sigma)),
        atCutoff_(job.force->shifted ? depthAt(squareWell_ / Real(job.cutoff * job.cutoff))
                                     : Real(0.0)) {}

  FIELDSTEP_INLINE void add(const NearList& list) {
    ForceSums sums = sums_[list.vector];
    const Real squareWell = squareWell_;
    list.inTwoLoops(
        [&](std::size_t at) {
          const Real square = list.squareAt(at);
          return onlyWhere(list.acts(square), squareWell / square);
        },
        [&](std::size_t at, Real u) {
          const Real second = u * u;
          const Real fourth = second * second;
          const Real seventh = fourth * (second * u);
          const Real push = seventh - fourth;
          sums.force += list.offsetAt(at) * push;
          sums.number += kTotals ? onlyWhere(u > Real(0.0), depthAt(u) - atCutoff_) : seventh;
          if (kTotals) sums.extra += push * list.squareAt(at);
        });
    sums_[list.vector] = sums;
  }

  FIELDSTEP_INLINE void settle() const {}

  FIELDSTEP_INLINE void finish(std::size_t vector) const {
    const ForceSums& sums = sums_[vector];
    const Real epsilon(job_.force->epsilon);
    const Real scale = epsilon * Real(12.0) / squareWell_;
    // The stiffness is that of the repulsion alone.
    storeResults(job_, begin_ + vector * kLanes, sums.force * scale,
                 sums.number * (kTotals ? epsilon : scale * Real(13.0)), sums.extra * scale);
  }

 private:
  static constexpr double kCubeRootOfTwo = 0x1.428a2f98d728bp0;

  FIELDSTEP_INLINE static Real depthAt(Real u) {
    const Real cube = (u * u) * u;
    return cube * (cube - Real(2.0));
  }

  const PairJob& job_;
  std::size_t begin_;
  Real squareWell_;
  Real atCutoff_;
  ForceSums sums_[kPatchVectors];
};

/// Reynolds' three rules, as accelerations. It has no energy and no virial.
class Flock {
 public:
  FIELDSTEP_INLINE Flock(const PairJob& job, const Patch& patch)
      : job_(job),
        motions_(job.sources.motions),
        begin_(patch.begin),
        inverseCutoff_(1 / job.cutoff),
        alignment_(job.force->alignment),
        cohesion_(job.force->cohesion) {}

  FIELDSTEP_INLINE void add(const NearList& list) {
    Sums sums = sums_[list.vector];
    list.inTwoLoops(
        [&](std::size_t at) {
          const Real square = list.squareAt(at);
          const Real distance = squareRoot(square);
          const Real nearness = Real(1.0) - distance * inverseCutoff_;
          return choose(list.acts(square), (nearness * nearness) / distance, Real(-1.0));
        },
        [&](std::size_t at, Real push) {
          const Mask acts = push >= Real(0.0);
          Real3 offset = list.offsetAt(at);
          sums.away += offset * onlyWhere(acts, push);
          sums.toward +=
              onlyWhere(acts, spread(motions_[list.placeAt(at)]) * alignment_ - offset * cohesion_);
          sums.count += onlyWhere(acts, Real(1.0));
        });
    sums_[list.vector] = sums;
  }

  FIELDSTEP_INLINE void settle() const {}

  FIELDSTEP_INLINE void finish(std::size_t vector) const {
    const Sums& sums = sums_[vector];
    const std::size_t place = begin_ + vector * kLanes;
    const Real mass = onlyWhere(sums.count > Real(0.0), load(job_.targets.numbers + place));
    const Real separation(job_.force->separation);
    Real3 steering = sums.toward / atLeast(sums.count, Real(1.0)) -
                     loadSites(job_.targets.motions + place).xyz * alignment_;
    const Real counted = job_.wantsTotals ? Real(0.0) : mass;
    storeResults(job_, place, (sums.away * separation + steering) * mass,
                 (cohesion_ + separation * inverseCutoff_ * sums.count) * counted,
                 alignment_ * counted);
  }

 private:
  struct Sums {
    Real3 away = zero3();
    Real3 toward = zero3();  ///< To be divided by the count.
    Real count = Real(0.0);
  };

  const PairJob& job_;
  const Site* motions_;
  std::size_t begin_;
  Real inverseCutoff_;
  Real alignment_;
  Real cohesion_;
  Sums sums_[kPatchVectors];
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
