#pragma once

#include "kernel/src/pairs/near_search.h"
#include "kernel/src/state/pair_force_list.h"

namespace fieldstep::detail {

/// Up to so many targets or sources, long-range forces are summed directly.
inline constexpr std::size_t kMostDirectBodies = 5000;
inline constexpr std::size_t kFewBodies = 64;

/// What one pair force gives the bodies of one GroupChoice, from those of another. It keeps only
/// what saves time. Use it in the standard floating-point mode.
class PairSum {
 public:
  explicit PairSum(std::pmr::memory_resource& memory);

  /// Comes first, and again whenever the bodies or their groups may have changed. Returns whether
  /// it has both targets and sources.
  bool enlist(const PairSampling& sampling, GroupChoice targets, GroupChoice sources);
  /// Fills the results, as a PairJob has them. `index` is the law's place in its list.
  void evaluate(const PairSampling& sampling, const PairLaw& law, std::size_t index,
                bool wantsTotals);

  const Members& targets() const { return targets_; }
  const Members& sources() const { return isMutual_ ? targets_ : sources_; }
  /// 1 for a few bodies, whose substeps are cheap. It falls toward 0 for a crowd, which is chaotic,
  /// and whose closest pair is far closer than the usual one.
  double fewness() const {
    return 1.0 * kFewBodies /
           static_cast<double>(std::max({targets_.size(), sources().size(), kFewBodies}));
  }
  // By the targets' places.
  const Site* results() const { return results_.data(); }
  const double* extras() const { return extras_.data(); }

 private:
  Members& editSources() { return isMutual_ ? targets_ : sources_; }
  template <class Visit>
  void forEachMembers(Visit visit);
  /// Once they have their sites.
  void readTheRest(const PairSampling& sampling, const PairLaw& law, PairJob& job);
  void sumAtLongRange(const PairSampling& sampling, const PairLaw& law, PairJob& job);

  Members targets_;
  Members sources_;
  bool isMutual_ = false;
  NearSearch search_;
  Column<Multipole> multipoles_;
  Column<std::uint32_t> groups_;  // The targets' nodes that each walk the sources' tree.
  Column<Site> results_;
  Column<double> extras_;
};

/// What World::neighbours gives.
void findNeighbours(const PairSampling& sampling, double cutoff, std::uint32_t groups,
                    Neighbours& neighbours);

}  // namespace fieldstep::detail
