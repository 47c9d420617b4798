#include "kernel/src/soft/node_copies.h"

namespace fieldstep::detail {
namespace {

constexpr std::size_t kNodesInRun = 2048;
constexpr double kWorkPerCopy = 3.0 * kNodesInRun;

/// Calls `copy(job, first particle)` for runs of the body's particles. The job has a count of 0
/// unless the kernels can take them.
template <class Copy>
void forEachRun(BodyArena& bodies, const AwakeBody& body, const Workers& workers, Copy copy) {
  workers.forEach((body.size() + kNodesInRun - 1) / kNodesInRun, kWorkPerCopy,
                  [&](std::size_t run) {
                    const std::size_t first = run * kNodesInRun;
                    const std::size_t end = std::min(first + kNodesInRun, body.size());
                    const std::size_t row = body.rows[first];
                    copy(NodeCopyJob{.planes = body.nodes.first + first,
                                     .stride = body.nodes.stride,
                                     .count = body.isRun && body.nodes.step == 1 ? end - first : 0,
                                     .startPositions = &body.startPositions[first].x,
                                     .startVelocities = &body.startVelocities[first].x,
                                     .inverseMasses = &body.inverseMasses[first],
                                     .positions = bodies.positions().data() + 3 * row,
                                     .velocities = bodies.velocities().data() + 3 * row},
                         first, end);
                  });
}

}  // namespace

void saveStart(BodyArena& bodies, AwakeBody& body, double seconds) {
  const MutableVec3View positions = bodies.positions();
  const MutableVec3View velocities = bodies.velocities();
  if (body.isRun) {
    const std::size_t first = 3 * std::size_t{body.rows.front()};
    std::memcpy(&body.startPositions.front().x, positions.data() + first,
                body.startPositions.size_bytes());
    std::memcpy(&body.startVelocities.front().x, velocities.data() + first,
                body.startVelocities.size_bytes());
  }
  for (std::size_t at = 0; !body.isRun && at < body.size(); ++at) {
    body.startPositions[at] = positions[body.rows[at]];
    body.startVelocities[at] = velocities[body.rows[at]];
  }
  for (std::size_t at = 0; seconds != 0 && at < body.size(); ++at)
    positions.set(body.rows[at], body.startPositions[at] + body.startVelocities[at] * seconds);
}

void readNodes(BodyArena& bodies, const AwakeBody& body, const Workers& workers) {
  forEachRun(
      bodies, body, workers, [&](const NodeCopyJob& job, std::size_t first, std::size_t end) {
        const SoftNodes nodes = body.nodes;  // No store can alias a copy.
        const Vec3View velocities = bodies.velocities();
        for (std::size_t at = first + (job.count != 0 ? activeSoftKernels().readNodes(job) : 0);
             at < end; ++at) {
          const Vec3 velocity = body.startVelocities[at];
          nodes.set(kPosition, at, body.startPositions[at]);
          nodes.set(kVelocity, at, velocity);
          nodes.set(kKick, at, velocities[body.rows[at]] - velocity);
          nodes.number(kInverseMass, at) = body.inverseMasses[at];
        }
      });
}

bool writeNodes(BodyArena& bodies, const AwakeBody& body, const Workers& workers) {
  std::atomic<bool> areFinite = true;
  forEachRun(
      bodies, body, workers, [&](const NodeCopyJob& job, std::size_t first, std::size_t end) {
        const SoftNodes nodes = body.nodes;
        const MutableVec3View positions = bodies.positions();
        const MutableVec3View velocities = bodies.velocities();
        bool isFinite = true;
        Vec3 sum;  // Non-finite if any position is, as it is if its velocity is.
        for (std::size_t at =
                 first + (job.count != 0 ? activeSoftKernels().writeNodes(job, isFinite) : 0);
             at < end; ++at) {
          const Vec3 position = nodes.position(at);
          positions.set(body.rows[at], position);
          velocities.set(body.rows[at], nodes.velocity(at));
          sum += position;
        }
        if (!isFinite || sum - sum != Vec3{}) areFinite = false;
      });
  return areFinite;
}

}  // namespace fieldstep::detail
