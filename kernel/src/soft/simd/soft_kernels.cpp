// The passes over soft bodies' elements and nodes, in both layouts. A sum over one body's elements
// or nodes has a part for each of the kSoftLanes slots, and those are added in order at the end.

#include "kernel/src/soft/simd/element_ends.h"
#include "kernel/src/soft/simd/elements.h"
#include "layouts/src/simd/overflow_watch.h"
#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

constexpr std::size_t kVectors = kSoftLanes / kLanes;

FIELDSTEP_INLINE Real3 loadPlanes(const double* first, std::size_t stride) {
  return {load(first), load(first + stride), load(first + 2 * stride)};
}

FIELDSTEP_INLINE void storePlanes(double* first, std::size_t stride, const Real3& value) {
  store(first, value.x);
  store(first + stride, value.y);
  store(first + 2 * stride, value.z);
}

template <bool kSideBySide>
struct Sum {
  Real parts[kSideBySide ? kSoftLanes : 1][kVectors];

  FIELDSTEP_INLINE Sum() {
    for (auto& ofSlot : parts) {
      for (Real& part : ofSlot) part = Real(0.0);
    }
  }
  FIELDSTEP_INLINE void add(std::size_t slot, std::size_t lane, Real value) {
    parts[slot][lane / kLanes] = parts[slot][lane / kLanes] + value;
  }
  FIELDSTEP_INLINE void addTo(double* byBody, double factor = 1) const {
    for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes) {
      if constexpr (kSideBySide) {
        for (const auto& ofSlot : parts)
          store(byBody + lane, load(byBody + lane) + ofSlot[lane / kLanes] * Real(factor));
      } else {
        double numbers[kLanes];
        store(numbers, parts[0][lane / kLanes]);
        for (const double number : numbers) *byBody += number * factor;
      }
    }
  }
};

template <bool kSideBySide>
struct Greatest {
  Real parts[kVectors];

  FIELDSTEP_INLINE Greatest() {
    for (Real& part : parts) part = Real(0.0);
  }
  FIELDSTEP_INLINE void see(std::size_t lane, Real value) {
    parts[lane / kLanes] = atLeast(parts[lane / kLanes], value);
  }
  FIELDSTEP_INLINE void raise(double* byBody) const {
    double numbers[kSoftLanes];
    for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes)
      store(numbers + lane, parts[lane / kLanes]);
    for (std::size_t lane = 0; lane < kSoftLanes; ++lane) {
      double& known = byBody[kSideBySide ? lane : 0];
      known = known < numbers[lane] ? numbers[lane] : known;
    }
  }
};

template <bool kSideBySide>
FIELDSTEP_FLATTEN void addSwelling(const PackJob& job, const ElementRun& run) {
  using Kind = TetrahedronElement<true>;
  forEachVector<kSideBySide, Kind::kEnds>(job, run, [](const auto& at, std::size_t, std::size_t) {
    Real3 gradients[3];
    const Real share = Kind::excessOf(at, gradients) * at.constant(Kind::kBias);
    const Real shares[4][1] = {{share}, {share}, {share}, {share}};
    at.add(kSwelling, shares);
  });
}

/// `forces` are those on all ends but the first.
template <std::size_t kOthers>
FIELDSTEP_INLINE void addBalanced(const auto& at, const Real3 (&forces)[kOthers]) {
  Real parts[kOthers + 1][3];
  const auto set = [&](std::size_t end, const Real3& force) {
    parts[end][0] = force.x;
    parts[end][1] = force.y;
    parts[end][2] = force.z;
  };
  Real3 sum;
  assign(sum, forces[0]);
  for (std::size_t other = 1; other < kOthers; ++other) sum += forces[other];
  set(0, zero3() - sum);
  for (std::size_t other = 0; other < kOthers; ++other) set(other + 1, forces[other]);
  at.add(kForce, parts);
}

template <bool kSideBySide, class Kind, bool kMeasures = true>
FIELDSTEP_FLATTEN void addForcesOf(const PackJob& job, const ElementRun& run, double* energies,
                                   double* worsts) {
  Sum<kSideBySide> energy;
  Greatest<kSideBySide> worst;
  Real stiffness[kVectors];
  Real viscosity[kVectors];
  for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes) {
    stiffness[lane / kLanes] = load(job.stiffness[run.group] + lane);
    viscosity[lane / kLanes] = load(job.viscosity[run.group] + lane);
  }
  forEachVector<kSideBySide,
                Kind::kEnds>(job, run, [&](const auto& at, std::size_t slot, std::size_t lane) {
    ElementTerms terms{stiffness[lane / kLanes], viscosity[lane / kLanes], Real(0.0), Real(0.0)};
    Real3 forces[Kind::kEnds - 1];
    Kind::act(at, terms, forces);
    addBalanced(at, forces);
    if (!kMeasures) return;
    energy.add(slot, lane, terms.energy);
    worst.see(lane, terms.worst);
  });
  energy.addTo(energies, 0.5);
  worst.raise(worsts);
}

template <bool kSideBySide>
void addForces(const PackJob& job, const ElementRun& run, PackTally& tally) {
  double* energies = tally.energy[run.group];
  switch (run.kind) {
    case ElementKind::Link:
      if (!job.measuresLinks)
        return addForcesOf<kSideBySide, LinkElement, false>(job, run, energies, tally.growth);
      return addForcesOf<kSideBySide, LinkElement>(job, run, energies, tally.strain[run.group]);
    case ElementKind::Hinge:
      return addForcesOf<kSideBySide, HingeElement>(job, run, energies, tally.growth);
    case ElementKind::Triangle:
      return addForcesOf<kSideBySide, TriangleElement>(job, run, energies, tally.growth);
    case ElementKind::Tetrahedron:
      return addForcesOf<kSideBySide, TetrahedronElement<false>>(job, run, energies, tally.growth);
    case ElementKind::SolidTetrahedron:
      return addForcesOf<kSideBySide, TetrahedronElement<true>>(job, run, energies, tally.growth);
  }
}

/// Calls `visit(first number, slot, lane)` for each vector of the nodes in that range.
template <bool kSideBySide, class Visit>
FIELDSTEP_INLINE void forEachNodes(double* planes, std::size_t begin, std::size_t end,
                                   Visit visit) {
  for (std::size_t node = begin; node < end; node += kSideBySide ? 1 : kSoftLanes) {
    double* first = planes + (kSideBySide ? node * kSoftLanes : node);
    for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes)
      visit(first + lane, node % kSoftLanes, lane);
  }
}

template <bool kSideBySide>
FIELDSTEP_FLATTEN void sumForces(const PackJob& job, std::size_t begin, std::size_t end,
                                 PackTally& tally) {
  const std::size_t stride = job.stride;
  Sum<kSideBySide> power;
  Sum<kSideBySide> response;
  Sum<kSideBySide> total;
  forEachNodes<kSideBySide>(
      job.planes[0], begin, end, [&](double* node, std::size_t slot, std::size_t lane) {
        const std::size_t own = kSideBySide ? slot : 0;
        Real3 force = loadPlanes(node + kForce * stride, stride);
        power.add(own, lane, dot(force, loadPlanes(node + kVelocity * stride, stride)));
        const Real inverseMass = load(node + kInverseMass * stride);
        response.add(own, lane, dot(force, force) * inverseMass);
        total.add(own, lane, onlyWhere(inverseMass > Real(0.0), length(force)));
      });
  power.addTo(tally.power);
  response.addTo(tally.response);
  total.addTo(tally.force);
}

template <bool kSideBySide>
FIELDSTEP_FLATTEN void findSpreads(const PackJob& job, std::size_t begin, std::size_t end,
                                   PackTally& tally) {
  const std::size_t stride = job.stride;
  Greatest<kSideBySide> spread;
  forEachNodes<kSideBySide>(job.planes[0], begin, end,
                            [&](double* node, std::size_t, std::size_t lane) {
                              Real3 apart = (loadPlanes(node + kVelocity * stride, stride) +
                                             loadPlanes(node + kKick * stride, stride)) -
                                            loadPlanes(job.drift[0] + lane, kSoftLanes);
                              spread.see(lane, dot(apart, apart));
                            });
  spread.raise(tally.squaredSpread);
}

template <bool kSideBySide>
FIELDSTEP_FLATTEN void advance(const PackJob& job, std::size_t begin, std::size_t end,
                               PackTally& tally) {
  const std::size_t stride = job.stride;
  const Real h(job.h);
  const Real kickShare(job.kickShare);
  const bool endsCycle = job.endsCycle;
  Greatest<kSideBySide> spread;
  forEachNodes<kSideBySide>(
      job.planes[0], begin, end, [&](double* node, std::size_t, std::size_t lane) {
        const Real part = load(job.part + lane);
        const Real response =
            load(node + kInverseMass * stride) * (load(job.forceScale + lane) * (h * part));
        Real3 velocity = (loadPlanes(node + kVelocity * stride, stride) +
                          loadPlanes(node + kKick * stride, stride) * (kickShare * part)) +
                         loadPlanes(node + kForce * stride, stride) * response;
        storePlanes(node + kVelocity * stride, stride, velocity);
        if (!endsCycle) return;
        storePlanes(node, stride, loadPlanes(node, stride) + velocity * h);
        storePlanes(node + kForce * stride, stride, zero3());
        Real3 apart = velocity - loadPlanes(job.drift[0] + lane, kSoftLanes);
        spread.see(lane, dot(apart, apart));
      });
  spread.raise(tally.squaredSpread);
}

FIELDSTEP_FLATTEN std::size_t readNodes(const NodeCopyJob& shared) {
  const NodeCopyJob job = shared;  // No store can alias a copy.
  const std::size_t whole = job.count - job.count % kLanes;
  for (std::size_t at = 0; at < whole; at += kLanes) {
    double* node = job.planes + at;
    Real3 velocity = load3(job.startVelocities + 3 * at);
    storePlanes(node, job.stride, load3(job.startPositions + 3 * at));
    storePlanes(node + kVelocity * job.stride, job.stride, velocity);
    storePlanes(node + kKick * job.stride, job.stride, load3(job.velocities + 3 * at) - velocity);
    store(node + kInverseMass * job.stride, load(job.inverseMasses + at));
  }
  return whole;
}

FIELDSTEP_FLATTEN std::size_t writeNodes(const NodeCopyJob& shared, bool& areFinite) {
  OverflowWatch watch;
  const NodeCopyJob job = shared;
  const std::size_t whole = job.count - job.count % kLanes;
  for (std::size_t at = 0; at < whole; at += kLanes) {
    Real3 position = loadPlanes(job.planes + at, job.stride);
    watch.see(position);
    store3(job.positions + 3 * at, position);
    store3(job.velocities + 3 * at,
           loadPlanes(job.planes + kVelocity * job.stride + at, job.stride));
  }
  areFinite = !watch.alarmed();
  return whole;
}

FIELDSTEP_INLINE Real squaredMiss(const Real3& offset, const Real3& edge, Real along,
                                  Real inverse) {
  Real3 miss = offset - edge * atMost(atLeast(along * inverse, Real(0.0)), Real(1.0));
  return dot(miss, miss);
}

FIELDSTEP_FLATTEN void prepareFacets(FacetBlock* blocks, std::size_t count) {
  for (FacetBlock* block = blocks; block != blocks + count; ++block) {
    for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes) {
      Real3 u = loadPlanes(block->sides[0] + lane, kSoftLanes);
      Real3 v = loadPlanes(block->sides[3] + lane, kSoftLanes);
      const Real squares[] = {dot(u, u), dot(v, v), dot(v - u, v - u),
                              dot(cross(u, v), cross(u, v))};
      for (std::size_t which = 0; which < 4; ++which)
        store(block->inverses[which] + lane, inverseUnlessZero(squares[which]));
    }
  }
}

FIELDSTEP_FLATTEN unsigned measureFacets(const FacetBlock& block, const Vec3& point,
                                         double squaredReach, double* squaredDistances) {
  unsigned near = 0;
  for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes) {
    const auto inverse = [&](std::size_t which) { return load(block.inverses[which] + lane); };
    Real3 offset = spread(point) - loadPlanes(block.corner[0] + lane, kSoftLanes);
    Real3 u = loadPlanes(block.sides[0] + lane, kSoftLanes);
    Real3 v = loadPlanes(block.sides[3] + lane, kSoftLanes);
    const Real alongU = dot(offset, u);
    const Real alongV = dot(offset, v);
    const Real toEdges = atMost(atMost(squaredMiss(offset, u, alongU, inverse(0)),
                                       squaredMiss(offset, v, alongV, inverse(1))),
                                squaredMiss(offset - u, v - u, dot(offset - u, v - u), inverse(2)));
    const Real uv = dot(u, v);
    const Real s = (dot(v, v) * alongU - uv * alongV) * inverse(3);
    const Real t = (dot(u, u) * alongV - uv * alongU) * inverse(3);
    Real3 miss = offset - (u * s + v * t);
    const Mask isOver = both(both(s > Real(0.0), t > Real(0.0)), s + t < Real(1.0));
    const Real squared = choose(isOver, atMost(dot(miss, miss), toEdges), toEdges);
    store(squaredDistances + lane, squared);
    near |= static_cast<unsigned>(bitsOf(squared <= Real(squaredReach))) << lane;
  }
  return near;
}

FIELDSTEP_FLATTEN unsigned measureBoxes(const BoxBlock& block, const Vec3& min, const Vec3& max,
                                        double squaredReach, double* squaredDistances) {
  unsigned near = 0;
  for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes) {
    Real3 above = loadPlanes(block.min[0] + lane, kSoftLanes) - spread(max);
    Real3 below = spread(min) - loadPlanes(block.max[0] + lane, kSoftLanes);
    const auto gap = [](Real one, Real other) { return atLeast(atLeast(one, other), Real(0.0)); };
    Real3 gaps{gap(above.x, below.x), gap(above.y, below.y), gap(above.z, below.z)};
    const Real squared = dot(gaps, gaps);
    store(squaredDistances + lane, squared);
    near |= static_cast<unsigned>(bitsOf(squared <= Real(squaredReach))) << lane;
  }
  return near;
}

template <bool kSideBySide>
constexpr PackKernels kPackKernels{addSwelling<kSideBySide>, addForces<kSideBySide>,
                                   sumForces<kSideBySide>, findSpreads<kSideBySide>,
                                   advance<kSideBySide>};

}  // namespace

extern constinit const SoftKernels kSoftKernels{
    kPackKernels<false>, kPackKernels<true>, readNodes,   writeNodes,
    prepareFacets,       measureFacets,      measureBoxes};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
