#include "kernel/src/contacts/broad_phase.h"

#include <numeric>

#include "kernel/src/collision/tolerances.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

// In radii.
constexpr double kStray = kSkin + kNotableOverlap / 2;  ///< So no unseen overlap is notable.
constexpr double kMeanPath = 1;  ///< Longer paths cost more than another search does.

/// What a sample of the members do.
struct Drift {
  Vec3 velocity;               ///< The mean.
  double radiiPerSubstep = 0;  ///< The mean, apart from that.
};

Drift driftOf(const SolverBodies& solverBodies, double h) {
  constexpr std::size_t kSamples = 256;
  constexpr double kMostRadii = 2;  // One bullet must not speak for a crowd.
  const std::size_t stride = solverBodies.size() / kSamples + 1;
  const double share =
      1 / std::ceil(static_cast<double>(solverBodies.size()) / static_cast<double>(stride));
  const auto spreadAbout = [&](Vec3 velocity) {
    Drift drift{velocity};
    for (std::size_t index = 0; index < solverBodies.size(); index += stride) {
      if (solverBodies[index].isWild) continue;
      const double move = lengthOf(solverBodies.motions[index].velocity - velocity) * h;
      drift.radiiPerSubstep +=
          std::min(move / solverBodies.places[index].radius, kMostRadii) * share;
    }
    return drift;
  };
  Vec3 mean;
  for (std::size_t index = 0; index < solverBodies.size(); index += stride)
    mean += solverBodies.motions[index].velocity * share;
  const Drift still = spreadAbout({});
  const Drift moving = spreadAbout(mean);
  return moving.radiiPerSubstep < still.radiiPerSubstep ? moving : still;
}

}  // namespace

bool mayMeetEachOther(const BodyArena& bodies, std::size_t rows) {
  const LazyColumn<BallTraits>& traits = bodies.ballTraits();
  if (bodies.ballCount() < 2) return false;
  if (!traits.varies()) return canMeet(traits.shared(), traits.shared());
  ContactProperties all{.collisionGroups = 0, .collisionMask = 0};
  for (std::size_t row = 0; row < rows; ++row) {
    if (!bodies.isBall(row)) continue;
    if (canMeet(all, traits[row])) return true;
    all.collisionGroups |= traits[row].collisionGroups;
    all.collisionMask |= traits[row].collisionMask;
  }
  return false;
}

BroadPhase::BroadPhase(std::pmr::memory_resource& memory)
    : paths_(memory),
      bounds_(memory),
      kinds_(memory),
      grid_(memory),
      firstPairs_(memory),
      pairs_(memory) {}

void BroadPhase::predict(const BodyArena& bodies, const SolverBodies& solverBodies, double h,
                         int substeps, const Workers& workers) {
  const Drift drift = driftOf(solverBodies, h);
  horizon_ = drift.radiiPerSubstep * substeps <= kMeanPath
                 ? substeps
                 : std::max(1, static_cast<int>(kMeanPath / drift.radiiPerSubstep));
  const Vec3 sharedMove = drift.velocity * (h * horizon_);
  elapsed_ = 0;
  resizeAmply(paths_, solverBodies.size());
  resizeAmply(bounds_, solverBodies.size());
  workers.forEach(solverBodies.size(), 6, [&](std::size_t index) {
    const BallTraits& traits = bodies.ballTraits()[solverBodies[index].row];
    const double radius = bodies.radii()[solverBodies[index].row];
    const Vec3 move = solverBodies.motions[index].velocity * (h * horizon_);
    if (traits.sensor || solverBodies[index].isWild || !(dot(move, move) < kInfinity)) {
      paths_[index] = {};
      bounds_[index] = {};
      return;
    }
    paths_[index] = {solverBodies.places[index].position, move, radius * (1 + kSkin)};
    bounds_[index] = Path{paths_[index].start, move - sharedMove, paths_[index].radius}.bounds();
  });
}

/// Balls that ignore their like can be dense without limit, so they are kept apart: each in the
/// first kind that it meets none of.
void BroadPhase::findKinds(const BodyArena& bodies, const SolverBodies& solverBodies) {
  const LazyColumn<BallTraits>& traits = bodies.ballTraits();
  resizeAmply(kinds_, traits.varies() ? solverBodies.size() : 0);
  struct Filter {
    std::uint32_t collisionGroups = 0;
    std::uint32_t collisionMask = 0;
  };
  Filter filters[BallGrid::kKinds];  // Of all of that kind together.
  for (std::size_t member = 0; member < kinds_.size(); ++member) {
    const BallTraits& own = traits[solverBodies[member].row];
    std::uint8_t kind = canMeet(own, own) ? BallGrid::kKinds : 1;
    while (kind < BallGrid::kKinds && canMeet(own, filters[kind])) ++kind;
    kinds_[member] = kind % BallGrid::kKinds;
    filters[kinds_[member]].collisionGroups |= own.collisionGroups;
    filters[kinds_[member]].collisionMask |= own.collisionMask;
  }
}

void BroadPhase::findPairs(const BodyArena& bodies, const SoftBodyList& soft,
                           const SolverBodies& solverBodies, const Workers& workers) {
  if (solverBodies.size() < 2 || !mayMeetEachOther(bodies, bodies.awakeCount()))
    return pairs_.clear();
  findKinds(bodies, solverBodies);
  grid_.build(bounds_, kinds_);
  const LazyColumn<BallTraits>& traits = bodies.ballTraits();
  const auto search = [&](std::size_t begin, std::size_t end, std::vector<MemberPair>& found) {
    for (std::size_t entry = begin; entry < end; ++entry) {
      const std::uint32_t one = grid_.indexOf(entry);
      const std::size_t row = solverBodies[one].row;
      const bool isSoft = bodies.isSoft(row);
      const std::size_t most = found.size() + kMostPartners;
      grid_.forEachAfter(entry, [&](std::uint32_t other) {
        const MemberPair pair{std::min(one, other), std::max(one, other)};
        if (traits.varies() &&
            !canMeet(traits[solverBodies[one].row], traits[solverBodies[other].row]))
          return true;
        if (isSoft && bodies.softSlotOf(row) == bodies.softSlotOf(solverBodies[other].row) &&
            !soft.collidesWithItself(bodies, row, solverBodies[other].row)) {
          return true;
        }
        if (pathsMeet(paths_[pair.a], paths_[pair.b])) found.push_back(pair);
        return found.size() < most;
      });
    }
  };
  found_.produce(workers, grid_.size(), 60, search);
  sortPairs(solverBodies.size(), workers);
}

void BroadPhase::sortPairs(std::size_t members, const Workers& workers) {
  resizeAmply(firstPairs_, members + 1);
  std::fill(firstPairs_.begin(), firstPairs_.end(), 0);
  found_.forEach([&](const MemberPair& pair) { ++firstPairs_[pair.a]; });
  std::partial_sum(firstPairs_.begin(), firstPairs_.end(), firstPairs_.begin());
  resizeAmply(pairs_, firstPairs_.back());
  found_.forEach([&](const MemberPair& pair) { pairs_[--firstPairs_[pair.a]] = pair; });
  workers.forEach(members, 20, [&](std::size_t a) {
    std::sort(pairs_.data() + firstPairs_[a], pairs_.data() + firstPairs_[a + 1],
              [](const MemberPair& one, const MemberPair& other) { return one.b < other.b; });
  });
}

bool BroadPhase::holdsForNextSubstep(const SolverBodies& solverBodies, double h,
                                     const Workers& workers) {
  if (++elapsed_ == horizon_) return false;
  const double share = (elapsed_ + 1.0) / horizon_;
  std::atomic<bool> strayed = false;
  workers.forEach(solverBodies.size(), 3, [&](std::size_t index) {
    const Path& path = paths_[index];
    const Vec3 moved = solverBodies.places[index].position - path.start;
    const Vec3 error =
        (moved + solverBodies.motions[index].velocity * h - path.move * share) * (1 / kStray);
    if (path.radius != 0 && dot(error, error) > path.radius * path.radius) strayed = true;
  });
  return !strayed;
}

}  // namespace fieldstep::detail
