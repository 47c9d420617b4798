#pragma once

#include "kernel/src/pairs/point_tree.h"
#include "kernel/src/state/periodic_space.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

/// Rows and places are in different orders, so a loop over one fetches the other so far ahead.
inline constexpr std::size_t kFetchAhead = 24;

/// The bodies in any of `anyOf` and of `andAnyOf`, and in none of `noneOf`.
struct GroupChoice {
  std::uint32_t anyOf = 0;
  std::uint32_t andAnyOf = kAllGroups;
  std::uint32_t noneOf = 0;

  bool takes(std::uint32_t groups) const {
    return (groups & anyOf) != 0 && (groups & andAnyOf) != 0 && (groups & noneOf) == 0;
  }
  friend bool operator==(const GroupChoice&, const GroupChoice&) = default;
};

/// Periodic space, with coordinates rounded so that whole periods add exactly. The offset between
/// two bodies is then the same, whichever of their images a search has found.
class ExactPeriods {
 public:
  explicit ExactPeriods(const PeriodicBox& box = {});

  /// From the box's corner. A body that is not finite goes far from all others.
  Vec3 siteOf(Vec3 position, std::uint32_t rank) const;
  /// The image of such a site that is nearest to `home`, which is another.
  Vec3 imageNear(Vec3 site, Vec3 home) const;

  PeriodicSpace space;
  Vec3 periods;  ///< 0 along an axis that does not wrap.

 private:
  Vec3 rounders_;  // Powers of two, whose last place is the unit of all coordinates.
};

/// Where bodies are for one sampling.
struct PairSampling {
  const BodyArena& bodies;
  Vec3View positions;  ///< By row. No body beyond them takes part.
  ExactPeriods space;
  Workers workers;
  double time = 0;
  double h = 0;                  ///< Seconds per substep.
  bool hasMostSubsteps = false;  ///< Then paces ask only for what is needed.

  std::size_t rows() const { return positions.size(); }
};

/// The dynamic bodies of a GroupChoice, copied into columns. A member's place in those is its rank,
/// until `sortIntoTree` brings neighbours together. Use it in the standard floating-point mode.
class Members {
 public:
  static constexpr std::uint32_t kNoPlace = 0xFFFFFFFF;

  /// m: the farthest that any has gone.
  struct Ways {
    double fromHome = 0;
    double fromLastSite = 0;
  };

  explicit Members(std::pmr::memory_resource& memory);

  /// Returns whether they, or their rows, are others than before.
  bool enlist(const PairSampling& sampling, GroupChoice choice);
  // These fill the sites.
  void sortByRank(const PairSampling& sampling);
  /// Also notes where each is, as its home.
  void sortIntoTree(const PairSampling& sampling);
  /// Each takes the image that is nearest to its home. The ways leave out the crowd's drift, which
  /// is given from home until now, and until the last sampling.
  Ways followSites(const PairSampling& sampling, Vec3 drift, Vec3 lastDrift);

  // These come after the sites.
  void readNumbers(const PairSampling& sampling, std::span<const Attribute> numbers);
  void readMotions(const PairSampling& sampling);

  /// The mean, over a sample of them, of the way from home.
  Vec3 drift(const PairSampling& sampling) const;
  /// The mean velocity of a sample that follows from the state alone.
  Vec3 velocity(const BodyArena& bodies) const;
  /// J: that sample's mean kinetic energy, apart from that velocity.
  double agitation(const BodyArena& bodies) const;

  std::size_t size() const { return points_.size(); }
  /// By row.
  const std::uint32_t* places() const { return places_.data(); }
  std::uint32_t rankAt(std::size_t place) const { return points_[place].rank; }
  std::span<const std::uint32_t> rowsByRank() const { return rowsByRank_; }
  const PointTree& tree() const { return tree_; }
  MemberColumns columns() const;

 private:
  bool isCurrent(const PairSampling& sampling, GroupChoice choice) const;
  void orderByRank();
  void readHomes(const PairSampling& sampling);
  /// Of the points, and puts each site at home.
  void notePlaces(const Workers& workers);
  void padSites();
  std::size_t paddedSize() const { return (size() + kLeafPoints - 1) / kLeafPoints * kLeafPoints; }

  // What they were chosen from.
  GroupChoice choice_;
  Column<std::uint64_t> ids_;
  Column<std::uint32_t> groups_;  // One, unless they vary.

  Column<std::uint32_t> rowsByRank_;
  Column<std::uint32_t> places_;  // By row.
  bool isByRank_ = false;
  PointTree tree_;

  // By place.
  Column<TreePoint> points_;
  Column<std::uint32_t> rows_;
  Column<Site> sites_;
  Column<Site> motions_;
  Column<double> numbers_;
};

}  // namespace fieldstep::detail
