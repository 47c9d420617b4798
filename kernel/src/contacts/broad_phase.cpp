#include "kernel/src/contacts/broad_phase.h"

#include "kernel/src/collision/swept_box.h"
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
  constexpr double kMostRadii = 2;  // One bullet must not speak for a crowd.
  const std::size_t stride = sampleStride(solverBodies.size());
  const double share =
      1 / std::ceil(static_cast<double>(solverBodies.size()) / static_cast<double>(stride));
  const auto spreadAbout = [&](Vec3 velocity) {
    Drift drift{velocity};
    for (std::size_t index = 0; index < solverBodies.size(); index += stride) {
      if (solverBodies[index].isWild || solverBodies[index].isSolid) continue;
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

/// How many substeps, up to `most`, no ball takes to go so far that another image is nearer.
int substepsInOneImage(const SolverBodies& solverBodies, double h, int most) {
  double periods = 0;
  for (std::size_t index = 0; index < solverBodies.size(); ++index)
    periods =
        std::max(periods, solverBodies.space.periodsIn(solverBodies.motions[index].velocity * h));
  return static_cast<int>(std::clamp<double>(PeriodicSpace::kLongestMove / periods, 1, most));
}

}  // namespace

bool mayMeetEachOther(const BodyArena& bodies, std::size_t rows) {
  const TraitsColumn& traits = bodies.ballTraits();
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
      neighbours_(memory),
      grid_(memory),
      clumps_(memory),
      counts_(memory),
      pairs_(memory) {}

void BroadPhase::predict(const BodyArena& bodies, const SolverBodies& solverBodies, double h,
                         int substeps, const Workers& workers) {
  const Drift drift = driftOf(solverBodies, h);
  horizon_ = drift.radiiPerSubstep * substeps <= kMeanPath
                 ? substeps
                 : std::max(1, static_cast<int>(kMeanPath / drift.radiiPerSubstep));
  if (solverBodies.space.wraps) horizon_ = substepsInOneImage(solverBodies, h, horizon_);
  sharedMove_ = drift.velocity * (h * horizon_);
  elapsed_ = 0;
  resizeAmply(paths_, solverBodies.size());
  resizeAmply(bounds_, solverBodies.size());
  workers.forEach(solverBodies.size(), 6, [&](std::size_t index) {
    const BallTraits& traits = bodies.ballTraits()[solverBodies[index].row];
    const double radius = bodies.radii()[solverBodies[index].row];
    const Vec3 move = solverBodies.motions[index].velocity * (h * horizon_);
    if (traits.sensor || solverBodies[index].isSoft || solverBodies[index].isSolid ||
        solverBodies[index].isWild || !(dot(move, move) < kInfinity)) {
      paths_[index] = {};
      bounds_[index] = {};
      return;
    }
    paths_[index] = {solverBodies.places[index].position, move, radius * (1 + kSkin)};
    // With room for rounding, the bounds of paths that meet are sure to overlap.
    BallGrid::Sphere& bounds = bounds_[index];
    bounds = Path{paths_[index].start, move - sharedMove_, paths_[index].radius}.bounds();
    bounds.radius +=
        (sumOfMagnitudes(bounds.center) + sumOfMagnitudes(move) + bounds.radius) * 1e-14;
  });
}

/// Balls that ignore their like can be dense without limit, so they are kept apart: each in the
/// first kind that it meets none of.
void BroadPhase::findKinds(const BodyArena& bodies, const SolverBodies& solverBodies) {
  const TraitsColumn& traits = bodies.ballTraits();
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

void BroadPhase::findPairs(const WorldData& world, const SolverBodies& solverBodies,
                           const Workers& workers) {
  const BodyArena& bodies = world.bodies;
  const JointList* const joints = world.joints->empty() ? nullptr : &*world.joints;
  clumps_.clear();
  if (solverBodies.size() < 2 || !mayMeetEachOther(bodies, bodies.awakeCount()))
    return pairs_.clear();
  findKinds(bodies, solverBodies);
  const TraitsColumn& traits = bodies.ballTraits();
  std::atomic<bool> hasBuried = false;
  const auto meet = [&](MemberPair pair) {
    if (traits.varies() &&
        !canMeet(traits[solverBodies[pair.a].row], traits[solverBodies[pair.b].row]))
      return false;
    const Path& a = paths_[pair.a];
    const Path& b = paths_[pair.b];
    if (a.radius == 0 || b.radius == 0 || !pathsMeet(a, b, solverBodies.space)) return false;
    if (joints != nullptr &&
        joints->keepsApart(solverBodies[pair.a].body, solverBodies[pair.b].body))
      return false;
    if (Clumps::isBuried(a, b, solverBodies.space))
      hasBuried.store(true, std::memory_order_relaxed);
    return true;
  };

  const auto moveOf = [&](std::size_t member) { return paths_[member].move - sharedMove_; };
  if (neighbours_.update({bounds_, kinds_, sharedMove_ != Vec3{}, solverBodies.space}, workers,
                         moveOf)) {
    neighbours_.select(workers, meet, pairs_);
    if (!hasBuried && !isCrowded(solverBodies.size())) return;
    neighbours_.giveUp();
  }

  grid_.build(bounds_, solverBodies.space, kinds_);
  const bool isWhole = findPairsIn(grid_, kMostPartners, true, workers, meet, found_);
  const bool hasSwamped = (hasBuried || !isWhole) && findSwamped(bodies, solverBodies, workers);
  if (hasSwamped || !isWhole) findPairsIn(grid_, kMostPartners, false, workers, meet, found_);
  sortPairs(found_, solverBodies.size(), workers, counts_, pairs_);
}

bool BroadPhase::findSwamped(const BodyArena& bodies, const SolverBodies& solverBodies,
                             const Workers& workers) {
  clumps_.find(bodies, solverBodies, paths_, grid_, bounds_, workers);
  if (clumps_.swamped().empty()) return false;
  constexpr std::uint8_t kSwamped = BallGrid::kKinds - 1;
  kinds_.resize(solverBodies.size(), 0);
  std::ranges::replace(kinds_, kSwamped, std::uint8_t{0});
  for (const std::uint32_t member : clumps_.swamped()) kinds_[member] = kSwamped;
  grid_.build(bounds_, solverBodies.space, kinds_);
  return true;
}

bool BroadPhase::isCrowded(std::size_t members) {
  if (pairs_.size() < kMostPartners) return false;
  resizeAmply(counts_, members);
  std::fill(counts_.begin(), counts_.end(), 0);
  return std::any_of(pairs_.begin(), pairs_.end(), [&](MemberPair pair) {
    return std::max(++counts_[pair.a], ++counts_[pair.b]) > kMostPartners;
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
