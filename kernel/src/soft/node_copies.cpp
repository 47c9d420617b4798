#include "kernel/src/soft/node_copies.h"

#include "layouts/src/isa_dispatch.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(ParticleKernels, kParticleKernels)

namespace {

constexpr double kWorkPerNode = 2;

/// The part of the strips from `first` on that the kernels can take.
NodeCopyJob copyJobFrom(NodeStrips strips, std::size_t first, BodyArena& bodies) {
  NodeCopyJob job{.nodes = strips.front().nodes.at(first),
                  .count = strips.size() > 1 ? kRunParticles : 0,
                  .positions = bodies.positions().data(),
                  .velocities = bodies.velocities().data()};
  for (; job.runs < strips.size() && strips[job.runs].nodes.rows.size() > first; ++job.runs) {
    const NodeStrip& strip = strips[job.runs];
    const std::size_t left = strip.isRun ? strip.nodes.rows.size() - first : 0;
    job.count = std::min(job.count, left - left % kSoftLanes);
  }
  for (std::size_t lane = 0; job.count != 0 && lane < kSoftLanes; ++lane) {
    const NodeStrip& strip = strips[std::min(lane, job.runs - 1)];
    job.offsets[lane] = 3 * strip.nodes.rows[first];
    job.massOffsets[lane] = static_cast<std::uint32_t>(strip.place + first);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      job.origins[axis][lane] = strip.nodes.origin.*kAxes[axis];
    }
  }
  return job;
}

/// Calls `together(job)` for nodes that suit SIMD, and `alone(strip, begin, end)` for the rest.
template <class Together, class Alone>
void forAllNodes(NodeStrips strips, BodyArena& bodies, const Workers& workers, Together together,
                 Alone alone) {
  const std::size_t runs = (strips.front().nodes.rows.size() + kRunParticles - 1) / kRunParticles;
  const double work = kWorkPerNode * static_cast<double>(kRunParticles * strips.size());
  workers.forEach(runs, work, [&](std::size_t run) {
    const std::size_t first = run * kRunParticles;
    NodeCopyJob job = copyJobFrom(strips, first, bodies);
    if (job.count != 0) together(job);
    if (job.count == kRunParticles) return;
    for (const NodeStrip& strip : strips) {
      alone(strip, first + job.count, std::min(first + kRunParticles, strip.nodes.rows.size()));
    }
  });
}

}  // namespace

void readNodes(NodeStrips strips, BodyArena& bodies, const SoftRoster& roster,
               const Workers& workers) {
  const auto together = [&](NodeCopyJob& job) {
    job.inverseMasses = roster.inverseMasses.data();
    activeParticleKernels().readNodes(job);
  };
  const auto alone = [&](const NodeStrip& strip, std::size_t begin, std::size_t end) {
    const SoftNodes nodes = strip.nodes;  // No store can alias a copy.
    const Vec3View positions = bodies.positions();
    const double* inverses = roster.inverseMasses.data() + strip.place;
    for (std::size_t index = begin; index < end; ++index) {
      nodes.set(index, positions[nodes.rows[index]] - nodes.origin, inverses[index]);
    }
  };
  forAllNodes(strips, bodies, workers, together, alone);
}

bool writeNodes(NodeStrips strips, BodyArena& bodies, double h, const Workers& workers) {
  std::atomic<bool> areFinite = true;
  const auto together = [&](const NodeCopyJob& job) {
    if (!activeParticleKernels().writeNodes(job, 1 / h)) areFinite = false;
  };
  const auto alone = [&](const NodeStrip& strip, std::size_t begin, std::size_t end) {
    const SoftNodes nodes = strip.nodes;
    const MutableVec3View positions = bodies.positions();
    const MutableVec3View velocities = bodies.velocities();
    const double inverseH = 1 / h;
    Vec3 sum;  // Non-finite if any velocity is.
    for (std::size_t index = begin; index < end; ++index) {
      const std::size_t row = nodes.rows[index];
      const Vec3 position = positions[row];
      const Vec3 correction = nodes.position(index) - (position - nodes.origin);
      const Vec3 velocity = velocities[row] + correction * inverseH;
      positions.set(row, position + correction);
      velocities.set(row, velocity);
      sum += velocity;
    }
    if (sum - sum != Vec3{}) areFinite = false;
  };
  forAllNodes(strips, bodies, workers, together, alone);
  return areFinite;
}

}  // namespace fieldstep::detail
