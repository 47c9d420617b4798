#include "kernel/src/contacts/clumps.h"

#include "layouts/src/support/in_order.h"
#include "layouts/src/support/split_mix.h"

namespace fieldstep::detail {
namespace {

/// No more balls of its own size, or larger, can touch a ball unless they overlap.
constexpr std::size_t kKissingNumber = 12;
/// Pairs that cost too little to matter, so that a small clump is left to its contacts.
constexpr std::size_t kAffordablePairs = 4096;
constexpr double kLongestDrift = 0.5;  // Radii in a substep.
/// A ball then takes a new way, in case the old one has led it into a corner.
constexpr std::uint64_t kStepsOfOneDrift = 64;

}  // namespace

void Clumps::find(const BodyArena& bodies, const SolverBodies& solverBodies,
                  std::span<const Path> paths, const BallGrid& grid,
                  std::span<const BallGrid::Sphere> bounds, const Workers& workers) {
  const std::size_t most = std::max(kKissingNumber, kAffordablePairs / solverBodies.size());
  const auto traitsOf = [&](std::size_t member) -> const BallTraits& {
    return bodies.ballTraits()[solverBodies[member].row];
  };
  resizeAmply(isSwamped_, solverBodies.size());
  std::ranges::fill(isSwamped_, 0);
  workers.forEach(grid.size(), 60, [&](std::size_t entry) {
    const std::uint32_t member = grid.indexOf(entry);
    if (!canMeet(traitsOf(member), traitsOf(member))) return;
    const Path& own = paths[member];
    std::size_t overlaps = 0;
    bool isDeep = false;
    const auto isStillFree = [&](std::uint32_t index) {
      const Path& other = paths[index];
      const Vec3 offset = solverBodies.space.shortest(own.start - other.start);
      const double radii = own.radius + other.radius;
      if (index == member || other.radius < own.radius || dot(offset, offset) >= radii * radii ||
          !canMeet(traitsOf(member), traitsOf(index)))
        return true;
      isDeep |= isBuried(own, other, solverBodies.space);
      isSwamped_[member] = ++overlaps > most && isDeep ? 1 : 0;
      return isSwamped_[member] == 0;
    };
    // In a dense clump its own cell tells at once, where a search might first go through thousands.
    const std::size_t end = std::min(entry + 2 * most, grid.size());
    for (std::size_t near = entry - std::min(entry, 2 * most); near < end; ++near) {
      if (!isStillFree(grid.indexOf(near))) return;
    }
    overlaps = 0;
    grid.forEachNear(bounds[member], isStillFree);
  });
  swamped_.clear();
  for (std::uint32_t member = 0; member < solverBodies.size(); ++member) {
    if (isSwamped_[member] != 0) swamped_.push_back(member);
  }
}

/// The moves fill a ball evenly, so a clump swells with one density throughout.
void Clumps::scatter(const BodyArena& bodies, SolverBodies& solverBodies, double mostPush,
                     std::uint64_t stepCount) const {
  for (const std::uint32_t member : swamped_) {
    const bool isFlat = bodies.ballTraits()[solverBodies[member].row].isFlat();
    UniformNumbers numbers(solverBodies[member].id << 32 ^ stepCount / kStepsOfOneDrift);
    Vec3 move;
    do {
      move = {numbers.between(-1, 1), numbers.between(-1, 1), isFlat ? 0 : numbers.between(-1, 1)};
    } while (dot(move, move) > 1);
    Place& place = solverBodies.places[member];
    if (place.radius > 0) place.push = move * std::min(mostPush, place.radius * kLongestDrift);
  }
}

}  // namespace fieldstep::detail
