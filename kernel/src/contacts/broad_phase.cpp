#include "kernel/src/contacts/broad_phase.h"

#include <numeric>

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

// In radii.
constexpr double kLookAhead = 2;  ///< In each substep, without CCD.
constexpr double kStray = 0.2;
constexpr double kMeanPath = 1;  ///< Longer paths cost more than another search does.

/// In m, for each substep.
double lookAheadOf(const BallTraits& traits, double radius) {
  switch (static_cast<CcdMode>(traits.ccdMode)) {
    case CcdMode::Swept: return kInfinity;
    case CcdMode::Speculative: return std::max(traits.predictionDistance, kLookAhead * radius);
    default: return kLookAhead * radius;
  }
}

int horizonOf(const SolverBodies& solverBodies, double h, int substeps) {
  // A sample is enough.
  constexpr std::size_t kSamples = 256;
  double radiiPerSubstep = 0;
  double samples = 0;
  for (std::size_t index = 0; index < solverBodies.size();
       index += solverBodies.size() / kSamples + 1) {
    if (solverBodies[index].isWild) continue;
    const double move = lengthOf(solverBodies.motions[index].velocity) * h;
    radiiPerSubstep += std::min(move / solverBodies.places[index].radius, kLookAhead);
    ++samples;
  }
  if (radiiPerSubstep * substeps <= kMeanPath * samples) return substeps;
  return std::max(1, static_cast<int>(kMeanPath * samples / radiiPerSubstep));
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
  horizon_ = horizonOf(solverBodies, h, substeps);
  elapsed_ = 0;
  resizeAmply(paths_, solverBodies.size());
  resizeAmply(bounds_, solverBodies.size());
  std::atomic<std::size_t> tooFast = solverBodies.size();
  workers.forEach(solverBodies.size(), 6, [&](std::size_t index) {
    const BallTraits& traits = bodies.ballTraits()[solverBodies[index].row];
    const double radius = bodies.radii()[solverBodies[index].row];
    const Vec3 move = solverBodies.motions[index].velocity * (h * horizon_);
    const double reach = lookAheadOf(traits, radius) * horizon_;
    if (traits.sensor || solverBodies[index].isWild || !(dot(move, move) < kInfinity)) {
      paths_[index] = {};
      bounds_[index] = {};
      return;
    }
    const bool seesAll = dot(move, move) <= reach * reach;
    paths_[index] = {solverBodies.places[index].position, move, radius * (1 + kSkin)};
    bounds_[index] = paths_[index].bounds(seesAll ? 1 : reach / lengthOf(move));
    for (std::size_t first = tooFast; !seesAll && index < first;) {
      if (tooFast.compare_exchange_weak(first, index)) break;
    }
  });
  firstTooFast_ = tooFast;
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
