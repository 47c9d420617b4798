#include "kernel/src/soft/link_solver.h"

#include "kernel/src/contacts/in_order.h"
#include "layouts/src/isa_dispatch.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(SoftKernels, kSoftKernels)

namespace {

/// The nodes of kSoftLanes bodies this large still fit in a second-level cache.
constexpr std::size_t kMostSideBySide = 1024;
/// With fewer, most lanes would be idle.
constexpr std::size_t kFewestSideBySide = 4;
/// A body with this many particles has enough work in each colour for several threads.
constexpr std::size_t kFewestToSplit = 4096;

constexpr double kWorkPerNode = 3;
constexpr double kWorkPerLinkBatch = 20;

/// One way alone, the colours of a stiff closed mesh would set it buzzing.
bool goesBack(const SoftTopology& shape) {
  return std::holds_alternative<TriangleMesh>(shape.form);
}

double softnessOf(double compliance, double h) { return std::min(compliance / (h * h), 1e300); }

void gather(const SoftNodes& shared, const BodyArena& bodies, const double* inverseMasses,
            const Workers& workers) {
  workers.forShares(shared.rows.size(), kWorkPerNode, [&](std::size_t begin, std::size_t end) {
    const SoftNodes nodes = shared;  // No store can alias a copy.
    const Vec3* positions = bodies.positions().begin();
    const double* inverses = inverseMasses;
    for (std::size_t index = begin; index < end; ++index) {
      nodes.set(index, positions[nodes.rows[index]] - nodes.origin, inverses[index]);
    }
  });
  shared.set(shared.rows.size(), {}, 0);
}

void scatter(const SoftNodes& shared, BodyArena& bodies, double h, std::atomic<bool>& overflowed,
             const Workers& workers) {
  workers.forShares(shared.rows.size(), kWorkPerNode, [&](std::size_t begin, std::size_t end) {
    const SoftNodes nodes = shared;
    const MutableVec3View positions = bodies.positions();
    const MutableVec3View velocities = bodies.velocities();
    const double inverseH = 1 / h;
    Vec3 sum;  // It is not finite if any term is not.
    for (std::size_t index = begin; index < end; ++index) {
      const std::size_t row = nodes.rows[index];
      const Vec3 position = positions[row];
      const Vec3 correction = nodes.position(index) - (position - nodes.origin);
      const Vec3 velocity = velocities[row] + correction * inverseH;
      positions.set(row, position + correction);
      velocities.set(row, velocity);
      sum += velocity;
    }
    if (sum - sum != Vec3{}) overflowed = true;
  });
}

}  // namespace

void LinkSolver::plan(const BodyArena& bodies, const SoftRoster& roster) {
  resizeAmply(tethers_, roster.bodies.size());
  resizeAmply(order_, roster.bodies.size());
  for (std::uint32_t index = 0; index < order_.size(); ++index) {
    tethers_[index] = tetherCache_.of(bodies, roster.bodies[index]);
    order_[index] = index;
  }
  // Which bodies share a group has no effect on their bits.
  const auto shapeOf = [&](std::uint32_t index) { return &roster.bodies[index].entry->topology(); };
  const auto byShape = [&](std::uint32_t a, std::uint32_t b) {
    return shapeOf(a) != shapeOf(b) ? std::less<>()(shapeOf(a), shapeOf(b)) : a < b;
  };
  if (!std::is_sorted(order_.begin(), order_.end(), byShape))
    std::sort(order_.begin(), order_.end(), byShape);

  small_.clear();
  large_.clear();
  smallWork_ = 0;
  for (std::size_t first = 0; first < order_.size();) {
    const SoftTopology* shape = shapeOf(order_[first]);
    std::size_t count = 1;
    while (count < kSoftLanes && first + count < order_.size() &&
           shapeOf(order_[first + count]) == shape)
      ++count;
    const std::size_t particles = shape->points.size();
    if (count < kFewestSideBySide || particles > kMostSideBySide) count = 1;
    (particles < kFewestToSplit ? small_ : large_).push_back({first, count});
    if (particles < kFewestToSplit) smallWork_ += 20.0 * static_cast<double>(count * particles);
    first += count;
  }
}

void LinkSolver::prepareStages(const SoftTopology& shape, std::size_t lanes, double h,
                               Scratch& scratch) {
  const std::size_t perBatch =
      shape.properties.iterations > 1 || goesBack(shape) ? kSoftLanes * lanes : 0;
  scratch.multipliers.assign(
      (shape.linkBatches.size() + shape.tetrahedronBatches.size()) * perBatch, 0);
  double* ofLinks = perBatch != 0 ? scratch.multipliers.data() : nullptr;
  double* ofTetrahedra = ofLinks + shape.linkBatches.size() * perBatch;

  const SoftKernels& kernels = activeSoftKernels();
  const ConstraintPass links = lanes == 1 ? kernels.linksOfOne : kernels.linksOfSeveral;
  const ConstraintPass tetrahedra =
      lanes == 1 ? kernels.tetrahedraOfOne : kernels.tetrahedraOfSeveral;
  const double face = shape.meanSpacing * shape.meanSpacing;
  scratch.jobs.resize(shape.colours.size());
  scratch.stages.resize(shape.colours.size());
  for (std::size_t index = 0; index < shape.colours.size(); ++index) {
    const auto [isOfLinks, begin, end, compliance] = shape.colours[index];
    ConstraintJob& job = scratch.jobs[index];
    job = {shape.linkBatches.data(), scratch.nodes.data(), softnessOf(compliance, h),
           face * face / 2, ofLinks};
    if (!isOfLinks) {
      job.batches = shape.tetrahedronBatches.data();
      job.multipliers = ofTetrahedra;
    }
    scratch.stages[index] = {isOfLinks ? links : tetrahedra, &job, begin, end,
                             isOfLinks ? kWorkPerLinkBatch : 2 * kWorkPerLinkBatch};
  }
}

void LinkSolver::solve(Substep& substep, Group group, Scratch& scratch,
                       const Workers& workers) const {
  const SoftRoster& roster = substep.roster;
  const SoftTopology& shape = roster.bodies[order_[group.first]].entry->topology();
  const std::size_t lanes = group.count == 1 ? 1 : kSoftLanes;
  scratch.nodes.resize((shape.points.size() + 1) * kNodeDoubles * lanes);
  if (group.count != lanes) std::fill(scratch.nodes.begin(), scratch.nodes.end(), 0);

  SoftNodes nodes[kSoftLanes];
  for (std::size_t lane = 0; lane < group.count; ++lane) {
    const std::uint32_t index = order_[group.first + lane];
    const auto rows = roster.rowsOf(roster.bodies[index]);
    nodes[lane] = {scratch.nodes.data() + lane, lanes, substep.bodies.positions()[rows.front()],
                   rows};
    gather(nodes[lane], substep.bodies, roster.inverseMasses.data() + roster.bodies[index].first,
           workers);
    if (shape.catchesAir()) {
      catchAir(nodes[lane], shape, substep.bodies, substep.air, substep.h, scratch.loads, workers);
    }
    pullTethers(nodes[lane], tethers_[index], workers);
  }

  prepareStages(shape, lanes, substep.h, scratch);
  const double volumeSoftness =
      softnessOf(shape.properties.volumeCompliance * kVolume6Squared, substep.h);
  double pressures[kSoftLanes]{};
  bool hasSwept = false;
  const auto sweep = [&] {
    if (std::exchange(hasSwept, true)) std::reverse(scratch.stages.begin(), scratch.stages.end());
    runStages(workers, scratch.stages);
  };
  for (int iteration = 0; iteration < shape.properties.iterations; ++iteration) {
    sweep();
    for (std::size_t lane = 0; shape.hasPressure() && lane < group.count; ++lane) {
      pressures[lane] =
          keepVolume(nodes[lane], shape, volumeSoftness, pressures[lane], scratch.loads);
    }
    if (goesBack(shape)) sweep();
  }
  for (std::size_t lane = 0; lane < group.count; ++lane) {
    scatter(nodes[lane], substep.bodies, substep.h, substep.overflowed, workers);
  }
}

bool LinkSolver::solve(BodyArena& bodies, const SoftRoster& roster, const Air& air, double h,
                       const Workers& workers) {
  Substep substep{bodies, roster, air, h};
  smallScratch_.run(workers, small_.size(), smallWork_,
                    [&](std::size_t begin, std::size_t end, Scratch& scratch) {
                      for (; begin < end; ++begin) solve(substep, small_[begin], scratch, {});
                    });
  for (const Group& group : large_) solve(substep, group, largeScratch_, workers);
  return !substep.overflowed;
}

}  // namespace fieldstep::detail
