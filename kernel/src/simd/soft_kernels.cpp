// XPBD (Macklin, Müller and Chentanez, 2016) for links and tetrahedra. The brackets are part of the
// result.

#include "kernel/src/soft/constraint_job.h"
#include "layouts/src/simd/scattered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// How some lanes yield, with their multipliers if those are kept.
struct Multiplier {
  double* sums;
  Real softness;
  Real leastLeverage;

  /// What the compliance does not excuse of an error.
  FIELDSTEP_INLINE Real excess(Real error) const {
    return sums != nullptr ? error + softness * load(sums) : error;
  }
  FIELDSTEP_INLINE void add(Real step) const {
    if (sums != nullptr) store(sums, load(sums) + step);
  }
};

FIELDSTEP_INLINE Multiplier multiplierOf(const ConstraintJob& job, std::size_t index,
                                         std::size_t lane) {
  return {job.multipliers != nullptr ? job.multipliers + index * kSoftLanes + lane : nullptr,
          Real(job.softness), Real(job.leastLeverage)};
}

/// Zero where nothing can move.
FIELDSTEP_INLINE Real stepFor(Real excess, Real yielding) {
  return onlyWhere(yielding > Real(0.0), -excess / yielding);
}

FIELDSTEP_INLINE void project(Real4 (&ends)[2], Real rest, const Multiplier& multiplier) {
  auto& [a, b] = ends;
  Real3 offset = a.xyz - b.xyz;
  const Real squared = dot(offset, offset);
  Real distance = squareRoot(squared);
  // Ends that coincide part along X.
  if (const Mask coincide = squared == Real(0.0); anyLane(coincide)) [[unlikely]] {
    const Real hair = rest * Real(0x1p-60);
    offset.x = choose(coincide, hair, offset.x);
    distance = choose(coincide, hair, distance);
  }

  const Real perMetre =
      stepFor(multiplier.excess(distance - rest), ((a.w + b.w) + multiplier.softness) * distance);
  multiplier.add(perMetre * distance);
  a.xyz += offset * (perMetre * a.w);
  assign(b.xyz, b.xyz - offset * (perMetre * b.w));
}

FIELDSTEP_INLINE void project(Real4 (&ends)[4], Real rest, const Multiplier& multiplier) {
  auto& [a, b, c, d] = ends;
  const Real3 ab = b.xyz - a.xyz;
  const Real3 ac = c.xyz - a.xyz;
  const Real3 ad = d.xyz - a.xyz;
  const Real3 forB = cross(ac, ad);
  const Real3 forC = cross(ad, ab);
  const Real3 forD = cross(ab, ac);
  const Real3 againstA = (forB + forC) + forD;
  const Real yielding = atLeast((a.w * dot(againstA, againstA) + b.w * dot(forB, forB)) +
                                    (c.w * dot(forC, forC) + d.w * dot(forD, forD)),
                                ((a.w + b.w) + (c.w + d.w)) * multiplier.leastLeverage);

  // A full step on a rigid volume among soft links can gain energy. A shorter one has the same
  // goal.
  const Real give = atLeast(multiplier.softness, yielding * Real(0.125));
  const Real step = stepFor(multiplier.excess(dot(ab, forB) - rest), yielding + give);
  multiplier.add(step);
  assign(a.xyz, a.xyz - againstA * (step * a.w));
  b.xyz += forB * (step * b.w);
  c.xyz += forC * (step * c.w);
  d.xyz += forD * (step * d.w);
}

template <std::size_t kEnds>
FIELDSTEP_FLATTEN void solveOne(const void* untyped, std::size_t begin, std::size_t end) {
  const ConstraintJob job =
      *static_cast<const ConstraintJob*>(untyped);  // No store aliases a copy.
  for (std::size_t index = begin; index < end; ++index) {
    const auto& batch = static_cast<const ConstraintBatch<kEnds>*>(job.batches)[index];
    for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes) {
      Real4 ends[kEnds];
      for (std::size_t i = 0; i < kEnds; ++i)
        assign(ends[i], load4(job.nodes, batch.ends[i] + lane));
      project(ends, load(batch.rest + lane), multiplierOf(job, index, lane));
      for (std::size_t i = 0; i < kEnds; ++i) store4(job.nodes, batch.ends[i] + lane, ends[i]);
    }
  }
}

FIELDSTEP_INLINE Real4 loadAcross(const double* node) {
  return {{load(node), load(node + kSoftLanes), load(node + 2 * kSoftLanes)},
          load(node + 3 * kSoftLanes)};
}

FIELDSTEP_INLINE void storeAcross(double* node, const Real3& position) {
  store(node, position.x);
  store(node + kSoftLanes, position.y);
  store(node + 2 * kSoftLanes, position.z);
}

template <std::size_t kEnds>
FIELDSTEP_FLATTEN void solveSeveral(const void* untyped, std::size_t begin, std::size_t end) {
  const ConstraintJob job = *static_cast<const ConstraintJob*>(untyped);
  for (std::size_t slot = begin * kSoftLanes; slot < end * kSoftLanes; ++slot) {
    const auto& batch = static_cast<const ConstraintBatch<kEnds>*>(job.batches)[slot / kSoftLanes];
    const std::size_t constraint = slot % kSoftLanes;
    if (batch.ends[0][constraint] == batch.ends[1][constraint]) return;  // The rest are spare.
    for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes) {
      double* nodes[kEnds];
      Real4 ends[kEnds];
      for (std::size_t i = 0; i < kEnds; ++i) {
        nodes[i] = job.nodes + batch.ends[i][constraint] * kSoftLanes + lane;
        assign(ends[i], loadAcross(nodes[i]));
      }
      project(ends, Real(batch.rest[constraint]), multiplierOf(job, slot, lane));
      for (std::size_t i = 0; i < kEnds; ++i) storeAcross(nodes[i], ends[i].xyz);
    }
  }
}

FIELDSTEP_FLATTEN void solveStrips(const void* untyped, std::size_t begin, std::size_t end) {
  const ConstraintJob job = *static_cast<const ConstraintJob*>(untyped);
  for (std::size_t index = begin; index < end; ++index) {
    const StripLink& link = static_cast<const StripLink*>(job.batches)[index];
    for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes) {
      double* a = job.nodes + link.ends[0] + lane;
      double* b = job.nodes + link.ends[1] + lane;
      const Real rest = load(link.rest + lane);
      Real4 ends[2] = {loadAcross(a), loadAcross(b)};
      project(ends, rest, multiplierOf(job, index, lane));
      if (const Mask exists = rest >= Real(0.0); !allLanes(exists)) {
        assign(ends[0].xyz, choose(exists, ends[0].xyz, loadAcross(a).xyz));
        assign(ends[1].xyz, choose(exists, ends[1].xyz, loadAcross(b).xyz));
      }
      storeAcross(a, ends[0].xyz);
      storeAcross(b, ends[1].xyz);
    }
  }
}

/// Through a copy whose nodes lie side by side.
FIELDSTEP_FLATTEN void solveSeams(const void* untyped, std::size_t begin, std::size_t end) {
  const ConstraintJob job = *static_cast<const ConstraintJob*>(untyped);
  for (std::size_t index = begin; index < end; ++index) {
    const LinkBatch& batch = static_cast<const LinkBatch*>(job.batches)[index];
    double copy[2][kNodeDoubles * kSoftLanes];
    const auto forNumbers = [&](std::size_t numbers, auto visit) {
      for (std::size_t i = 0; i < 2; ++i) {
        for (std::size_t at = 0; at < numbers * kSoftLanes; at += kSoftLanes) {
          for (std::size_t lane = 0; lane < kSoftLanes; ++lane)
            visit(job.nodes[batch.ends[i][lane] + at], copy[i][at + lane]);
        }
      }
    };
    forNumbers(kNodeDoubles, [](double node, double& own) { own = node; });
    for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes) {
      Real4 ends[2] = {loadAcross(copy[0] + lane), loadAcross(copy[1] + lane)};
      project(ends, load(batch.rest + lane), multiplierOf(job, index, lane));
      for (std::size_t i = 0; i < 2; ++i) storeAcross(copy[i] + lane, ends[i].xyz);
    }
    forNumbers(3, [](double& node, double own) { node = own; });
  }
}

}  // namespace

extern constinit const SoftKernels kSoftKernels{solveOne<2>,     solveOne<4>, solveSeveral<2>,
                                                solveSeveral<4>, solveStrips, solveSeams};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
