#pragma once

#include "kernel/src/pairs/pair_sum.h"
#include "kernel/src/state/overflow.h"
#include "kernel/src/state/world_data.h"

namespace fieldstep::detail {

/// Sums a list of pair forces. Nothing here outlasts a step but scratch memory and indices, so a
/// world that is restored goes on with the same bits. Use it in the standard floating-point mode.
class PairForces {
 public:
  explicit PairForces(std::pmr::memory_resource& memory);

  /// Gives `forces` and `paces` that many rows.
  void resize(std::size_t rows);
  /// Comes before the samplings of each attempt at a step.
  void enlist(const PairForceList& list, const PairSampling& sampling);

  /// Fills `forces`, times `share`, and `paces`.
  void sample(const PairSampling& sampling, double share = 1);
  PairTotals totals(const PairSampling& sampling);

  const Vec3* forces() const { return forces_.data(); }
  /// As PaceWatch::pairPaces.
  const double* paces() const { return &paces_.data()->x; }
  /// Room for a position in each row.
  double* sparePositions();
  /// For SubstepWatch::end.
  double patience() const;
  /// For a SubstepNeed.
  const char* cause() const;
  /// Names a pair force as the cause of an overflow, if it is.
  void blame(Overflow& overflow) const;

 private:
  struct Term {
    PairSum* sum;
    const PairLaw* law;
    std::size_t index;  // Of the law, in its list.
  };

  /// The lowest id to which a sampling first gave NaN or infinity, and the law that did.
  struct Culprit {
    std::uint64_t id = 0;
    std::size_t row = 0;
    std::size_t index = 0;
  };

  /// Adds a term's results, or with `isFirst` replaces what was there.
  void gather(const PairSampling& sampling, const Term& term, double share, bool isFirst);

  std::pmr::memory_resource& memory_;
  std::vector<std::unique_ptr<PairSum>> sums_;
  std::vector<Term> terms_;
  Column<Vec3> forces_;
  Column<Vec3> paces_;
  Column<Vec3> sparePositions_;
  std::optional<Culprit> culprit_;
};

/// Bodies that pair forces act on do not sleep. This wakes them, and restarts their timers.
void keepPairsAwake(WorldData& world);

}  // namespace fieldstep::detail
