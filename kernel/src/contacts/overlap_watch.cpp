#include "kernel/src/contacts/overlap_watch.h"

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

// As shares of a radius.

/// No step leaves such an overlap, so a ball that begins with one was put there. Undoing it shoves
/// others about, however many substeps there are.
constexpr double kMadeOverlapping = 3 * OverlapWatch::kTolerance;
/// With so many of those, a step leaves alone the balls within a few pairs of them too. It would
/// otherwise take thousands of substeps over their shoves.
constexpr std::ptrdiff_t kLeastClump = 64;
constexpr int kPairsFromClump = 3;
/// What one step may add to an overlap that is near the tolerance, or past it.
constexpr double kLeastGrowth = 0.015;
/// A ball that is deflected less cannot have passed through another, so the next search sees any
/// harm that it has done.
constexpr double kPassingDeflection = 1;

}  // namespace

void OverlapWatch::beginAttempt(const JointList& joints) {
  joints_ = &joints;
  isFirstSubstep_ = true;
  worst_ = {};
  squaredDeflection_ = 0;
  startDepths_.clear();
}

OverlapWatch::Overlap OverlapWatch::overlapOf(const BodyArena& bodies, std::size_t rowA,
                                              std::size_t rowB, Vec3 offset) const {
  return overlapAt(bodies, rowA, rowB,
                   overlapShare(offset, bodies.radii()[rowA], bodies.radii()[rowB]));
}

OverlapWatch::Overlap OverlapWatch::overlapAt(const BodyArena& bodies, std::size_t rowA,
                                              std::size_t rowB, double depth) const {
  const double start = std::max(startDepthOf(rowA), startDepthOf(rowB));
  if (!(depth > std::max(start + kSlop, kNotableOverlap)) || start > kMadeOverlapping) {
    return {};
  }
  const double base = std::max(std::min(start, depth), kNotableOverlap);
  const double allowed = std::max(kTolerance - base, kLeastGrowth);
  return {depth, (depth - base) / allowed, std::min(bodies.ids()[rowA], bodies.ids()[rowB])};
}

void OverlapWatch::include(const Overlap& overlap) {
  const double depth = std::max(worst_.depth, overlap.depth);
  if (overlap.error > worst_.error || (overlap.error == worst_.error && overlap.id < worst_.id))
    worst_ = overlap;
  worst_.depth = depth;
}

void OverlapWatch::see(const BodyArena& bodies, std::size_t rowA, std::size_t rowB, double depth) {
  if (!isFirstSubstep_) return include(overlapAt(bodies, rowA, rowB, depth));
  resizeAmply(startDepths_, bodies.awakeCount());
  for (const std::size_t row : {rowA, rowB}) startDepths_[row] = std::max(startDepths_[row], depth);
}

void OverlapWatch::measure(const BodyArena& bodies, const SolverBodies& solverBodies,
                           const ContactBatches& pairs, BroadPhase& broadPhase,
                           const Sleepers& sleepers, bool isLast, const Workers& workers) {
  if (isFirstSubstep_) startDepths_.reserve(ampleCapacity(startDepths_, bodies.awakeCount()));
  pairs.forEachWith(&BatchFlags::deep, [&](std::size_t a, std::size_t b) {
    const Place& ofA = solverBodies.places[a];
    const Place& ofB = solverBodies.places[b];
    // Between two that coast, only the undoing of other overlaps can have deepened this one.
    if (!isFirstSubstep_ && solverBodies[a].isCoasting && solverBodies[b].isCoasting) return;
    const Vec3 offset = solverBodies.space.shortest(ofA.position - ofB.position);
    see(bodies, solverBodies[a].row, solverBodies[b].row,
        overlapShare(offset, solverBodies[a].radius, solverBodies[b].radius));
  });
  for (const std::uint32_t member : broadPhase.clumps().swamped()) {
    startDepths_.resize(bodies.awakeCount());
    startDepths_[solverBodies[member].row] = kInfinity;
  }
  if (std::exchange(isFirstSubstep_, false)) excuseNeighbours(solverBodies, broadPhase.pairs());

  squaredDeflection_ = std::max(squaredDeflection_, solverBodies.squaredDeflection());
  const double leastDeflection = isLast ? kTolerance : kPassingDeflection;
  if (worst_.depth < 1 && solverBodies.squaredDeflection() > leastDeflection * leastDeflection &&
      mayMeetEachOther(bodies, bodies.size()))
    followDeflected(bodies, solverBodies, broadPhase, sleepers, leastDeflection, workers);
}

void OverlapWatch::excuseNeighbours(const SolverBodies& solverBodies,
                                    std::span<const MemberPair> pairs) {
  const auto isExcused = [](double depth) { return depth > kMadeOverlapping; };
  if (std::ranges::count_if(startDepths_, isExcused) < kLeastClump) return;
  for (int round = 0; round < kPairsFromClump; ++round) {
    // Those that this round reaches are marked, so that they reach no others before the next.
    constexpr double kReached = -1;
    for (const auto [a, b] : pairs) {
      double& ofA = startDepths_[solverBodies[a].row];
      double& ofB = startDepths_[solverBodies[b].row];
      if (isExcused(ofA) != isExcused(ofB)) (isExcused(ofA) ? ofB : ofA) = kReached;
    }
    std::ranges::replace(startDepths_, kReached, kInfinity);
  }
}

/// The pairs were found for the paths that the balls would have taken, and not for those that they
/// did take.
void OverlapWatch::followDeflected(const BodyArena& bodies, const SolverBodies& solverBodies,
                                   BroadPhase& broadPhase, const Sleepers& sleepers,
                                   double leastDeflection, const Workers& workers) {
  const TraitsColumn& traits = bodies.ballTraits();
  const auto boundsOf = [&](std::size_t member) {
    const Path path = solverBodies.pathTaken(bodies, member);
    const bool counts = !solverBodies[member].isWild && !solverBodies[member].isSolid &&
                        !traits[solverBodies[member].row].sensor &&
                        dot(path.move, path.move) < kInfinity;
    return counts ? path.bounds() : BallGrid::Sphere{};
  };
  const BallGrid& grid = broadPhase.gridOf(solverBodies, workers, boundsOf);

  const auto follow = [&](std::size_t begin, std::size_t end, std::vector<Overlap>& found) {
    Overlap worst;
    for (const std::uint32_t member : solverBodies.engaged().subspan(begin, end - begin)) {
      const SolverBodies::Member& own = solverBodies[member];
      if (!(own.squaredDeflection > leastDeflection * leastDeflection) || own.isCoasting ||
          startDepthOf(own.row) > kMadeOverlapping)
        continue;
      const BallGrid::Sphere bounds = boundsOf(member);
      if (bounds.radius == 0) continue;
      const Path path = solverBodies.pathTaken(bodies, member);
      const auto meet = [&](std::size_t row, const Path& other) {
        if (row == own.row || traits[row].sensor || !canMeet(traits[own.row], traits[row]) ||
            joints_->keepsApart(own.body, bodies.handleAt(row)))
          return;
        const Overlap overlap = overlapOf(
            bodies, own.row, row, nearestOffset(path, imageNear(other, path, solverBodies.space)));
        if (overlap.error > worst.error) worst = overlap;
      };
      grid.forEachNear(bounds, [&](std::uint32_t other) {
        meet(solverBodies[other].row, solverBodies.pathTaken(bodies, other));
        return worst.depth < 1;
      });
      sleepers.forEachNear(bodies, bounds,
                           [&](std::size_t row) { meet(row, pathOfSleeper(bodies, row)); });
    }
    found.push_back(worst);
  };
  found_.produce(workers, solverBodies.engaged().size(), 20, follow);
  found_.forEach([&](const Overlap& overlap) { include(overlap); });
}

}  // namespace fieldstep::detail
