#pragma once

#include <optional>

#include "kernel/src/collision/ball_grid.h"
#include "kernel/src/threads/workers.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

/// Places in a list, with a < b.
struct MemberPair {
  std::uint32_t a = 0;
  std::uint32_t b = 0;

  friend bool operator<(MemberPair one, MemberPair other) {
    return one.a != other.a ? one.a < other.a : one.b < other.b;
  }
};

/// Every so-many-th of a crowd's members speaks for its drift.
inline std::size_t sampleStride(std::size_t members) { return members / 256 + 1; }

/// Finds the pairs of the grid's spheres that overlap and `meet`, but no more than `most` from each
/// sphere. Returns whether none had so many. With `isAllOrNone`, it stops at the first that has.
template <class Meet>
bool findPairsIn(const BallGrid& grid, std::size_t most, bool isAllOrNone, const Workers& workers,
                 Meet meet, OrderedOutput<MemberPair>& pairs) {
  std::atomic<bool> isCut = false;
  const auto search = [&](std::size_t begin, std::size_t end, std::vector<MemberPair>& found) {
    for (std::size_t entry = begin; entry < end && !(isAllOrNone && isCut); ++entry) {
      const std::uint32_t one = grid.indexOf(entry);
      const std::size_t full = found.size() + most;
      grid.forEachAfter(entry, [&](std::uint32_t other) {
        const MemberPair pair{std::min(one, other), std::max(one, other)};
        if (meet(pair)) found.push_back(pair);
        return found.size() < full;
      });
      if (found.size() == full) isCut = true;
    }
  };
  pairs.produce(workers, grid.size(), 60, search);
  return !isCut;
}

/// Puts the pairs in order, by a counting sort. `firsts` is scratch.
void sortPairs(const OrderedOutput<MemberPair>& found, std::size_t members, const Workers& workers,
               Column<std::uint32_t>& firsts, Column<MemberPair>& sorted);

/// Spares a crowd of spheres most of its searches, as a Verlet list does. Each sphere has a wider
/// one, its berth, and two can overlap only if their berths do or one has strayed from its own.
/// When the list was built affects only its speed.
class NeighbourList {
 public:
  using Sphere = BallGrid::Sphere;

  /// What one search is given.
  struct Crowd {
    std::span<const Sphere> spheres;
    std::span<const std::uint8_t> kinds;  ///< As for a BallGrid.
    bool drifts = false;                  ///< As a whole.
    PeriodicSpace space{};
  };

  explicit NeighbourList(std::pmr::memory_resource& memory);

  /// Brings the list up to date, or returns false if a search of the spheres themselves is quicker.
  /// `moveOf(index)` is how far a sphere is expected to go, within the crowd, by the next call.
  template <class MoveOf>
  bool update(const Crowd& crowd, const Workers& workers, MoveOf moveOf) {
    if (!isWorthTrying(crowd)) return false;
    if (searches_ != 0 && follow(crowd, workers)) {
      ++searches_;
      return true;
    }
    if (!isWorthBuilding()) return false;
    searches_ = 0;  // In case memory runs out.
    resizeAmply(berths_, crowd.spheres.size());
    workers.forEach(berths_.size(), 6, [&](std::size_t index) {
      berths_[index] = berthOf(crowd.spheres[index], moveOf(index));
    });
    return build(crowd, workers);
  }

  /// Gives the pairs that `meet`, in order. Such a pair's spheres must overlap, and not just touch.
  template <class Meet>
  void select(const Workers& workers, Meet meet, Column<MemberPair>& pairs);

  /// Leaves it unused for a while, which grows each time.
  void giveUp();

 private:
  bool isWorthTrying(const Crowd& crowd);
  bool isWorthBuilding();
  Sphere berthOf(const Sphere& sphere, Vec3 move) const;
  bool build(const Crowd& crowd, const Workers& workers);
  /// Finds the strays and their pairs. False if they are too many.
  bool follow(const Crowd& crowd, const Workers& workers);
  bool pairStrays(const Crowd& crowd, Vec3 shift);

  double span_ = 4;             // How many searches a berth is made for.
  std::uint64_t searches_ = 0;  // Since it was built, or 0 if there is no list.
  int rest_ = 0;                // How many searches to leave out.
  int nextRest_ = 1;
  std::optional<Vec3> center_;  // Of a crowd that drifts, when the list was built.
  Vec3 periods_;
  Column<Sphere> berths_;
  Column<std::uint8_t> kinds_;
  BallGrid grid_;
  Column<MemberPair> neighbours_;

  Column<std::uint8_t> isStray_;
  Column<std::uint32_t> strays_;
  Column<Sphere> straySpheres_;
  BallGrid strayGrid_;
  Column<MemberPair> strayPairs_;

  OrderedOutput<MemberPair> found_;
  Column<std::uint32_t> firsts_;
};

template <class Meet>
void NeighbourList::select(const Workers& workers, Meet meet, Column<MemberPair>& pairs) {
  const auto test = [&](std::size_t begin, std::size_t end, std::vector<MemberPair>& found) {
    for (const MemberPair pair : std::span(neighbours_).subspan(begin, end - begin)) {
      if ((isStray_[pair.a] | isStray_[pair.b]) == 0 && meet(pair)) found.push_back(pair);
    }
  };
  found_.produce(workers, neighbours_.size(), 4, test);
  pairs.clear();
  pairs.reserve(ampleCapacity(pairs, neighbours_.size()));
  found_.forEach([&](MemberPair pair) { pairs.push_back(pair); });
  std::erase_if(strayPairs_, [&](MemberPair pair) { return !meet(pair); });
  std::sort(strayPairs_.begin(), strayPairs_.end());
  mergeInto(pairs, strayPairs_, std::less());
}

}  // namespace fieldstep::detail
