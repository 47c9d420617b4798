// XPBD (Macklin, Müller and Chentanez, 2016) for links and tetrahedra. The parentheses fix the
// rounding, so do not regroup them.

#include "kernel/src/soft/constraint_job.h"
#include "layouts/src/simd/scattered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// The compliance of one vector of constraints, and their Lagrange multipliers if those are kept.
struct Multiplier {
  double* sums;
  Real softness;
  Real leastLeverage;

  /// XPBD's residual: the constraint's error plus softness times the multiplier so far.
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

/// The multiplier's change, or zero where no end can move.
FIELDSTEP_INLINE Real stepFor(Real excess, Real yielding) {
  return onlyWhere(yielding > Real(0.0), negated(excess) / yielding);
}

FIELDSTEP_INLINE void project(Real4 (&ends)[2], Real rest, const Multiplier& multiplier) {
  auto& [a, b] = ends;
  Real3 offset = a.xyz - b.xyz;
  const Real squared = dot(offset, offset);
  Real distance = squareRoot(squared);
  // Coincident ends have no direction, so separate them along X.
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

/// A tetrahedron's projection, in three parts. `end(i)` gives a corner, and `put(i, position)`
/// moves it.
class VolumeProjection {
 public:
  template <class End>
  FIELDSTEP_INLINE void measure(End end) {
    const Real3 a = end(0).xyz;
    const Real3 ab = end(1).xyz - a;
    const Real3 ac = end(2).xyz - a;
    const Real3 ad = end(3).xyz - a;
    const Real3 forB = cross(ac, ad);
    assign(gradients_[0], forB);
    volume_ = dot(ab, forB);
    assign(gradients_[1], cross(ad, ab));
    assign(gradients_[2], cross(ab, ac));
  }

  template <class End>
  FIELDSTEP_INLINE void findStep(End end, Real rest, const Multiplier& multiplier) {
    const auto& [forB, forC, forD] = gradients_;
    const Real3 againstA = (forB + forC) + forD;
    const Real a = end(0).w;
    const Real b = end(1).w;
    const Real c = end(2).w;
    const Real d = end(3).w;
    const Real yielding = atLeast((a * dot(againstA, againstA) + b * dot(forB, forB)) +
                                      (c * dot(forC, forC) + d * dot(forD, forD)),
                                  ((a + b) + (c + d)) * multiplier.leastLeverage);

    // A full step on a stiff volume among soft links can add energy. A shorter one still converges.
    const Real give = atLeast(multiplier.softness, yielding * Real(0.125));
    step_ = stepFor(multiplier.excess(volume_ - rest), yielding + give);
    multiplier.add(step_);
  }

  template <class End, class Put>
  FIELDSTEP_INLINE void apply(End end, Put put) const {
    const Real step = step_;
    Real3 againstA;
    for (std::size_t i = 1; i < 4; ++i) {
      const Real3 gradient{gradients_[i - 1].x, gradients_[i - 1].y, gradients_[i - 1].z};
      assign(againstA, i == 1 ? gradient : againstA + gradient);
      const Real4 corner = end(i);
      put(i, corner.xyz + gradient * (step * corner.w));
    }
    const Real4 a = end(0);
    put(0, a.xyz - againstA * (step * a.w));
  }

 private:
  Real3 gradients_[3];  // Of six times the volume, at all corners but the first.
  Real volume_;         // Times six.
  Real step_;
};

FIELDSTEP_INLINE void project(Real4 (&ends)[4], Real rest, const Multiplier& multiplier) {
  const auto end = [&](std::size_t i) -> const Real4& { return ends[i]; };
  VolumeProjection projection;
  projection.measure(end);
  projection.findStep(end, rest, multiplier);
  projection.apply(end, [&](std::size_t i, const Real3& to) { assign(ends[i].xyz, to); });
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
    if (batch.ends[0][constraint] == batch.ends[1][constraint]) return;  // Padding from here on.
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

/// A whole projection is too long a dependency chain to overlap with the next, so this takes a
/// batch through one part at a time. For the ISAs that are narrower than a batch.
FIELDSTEP_FLATTEN void solveTetrahedraInParts(const void* untyped, std::size_t begin,
                                              std::size_t end) {
  const ConstraintJob job = *static_cast<const ConstraintJob*>(untyped);
  for (std::size_t index = begin; index < end; ++index) {
    const auto& batch = static_cast<const TetrahedronBatch*>(job.batches)[index];
    std::size_t count = kSoftLanes;
    while (count != 0 && batch.ends[0][count - 1] == batch.ends[1][count - 1]) --count;  // Padding.

    VolumeProjection projections[kSoftLanes][kSoftLanes / kLanes];
#pragma GCC unroll 3
    for (int part = 0; part < 3; ++part) {
      for (std::size_t at = 0; at < count; ++at) {
        double* nodes[4];
        for (std::size_t i = 0; i < 4; ++i) nodes[i] = job.nodes + batch.ends[i][at] * kSoftLanes;
        for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes) {
          VolumeProjection& one = projections[at][lane / kLanes];
          const auto corner = [&](std::size_t i) { return loadAcross(nodes[i] + lane); };
          if (part == 0) {
            one.measure(corner);
          } else if (part == 1) {
            one.findStep(corner, Real(batch.rest[at]),
                         multiplierOf(job, index * kSoftLanes + at, lane));
          } else {
            one.apply(corner,
                      [&](std::size_t i, const Real3& to) { storeAcross(nodes[i] + lane, to); });
          }
        }
      }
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

/// Solves the links between strips: gathers their nodes, projects them, and scatters them back.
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

extern constinit const SoftKernels kSoftKernels{
    solveOne<2>,     solveOne<4>,
    solveSeveral<2>, kLanes == kSoftLanes ? solveSeveral<4> : solveTetrahedraInParts,
    solveStrips,     solveSeams};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
