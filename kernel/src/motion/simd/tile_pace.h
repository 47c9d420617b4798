#pragma once

#include "kernel/src/motion/simd/integrator.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// One tile's part in a job's PaceWatch.
class TilePace {
 public:
  /// The tile has its masses.
  void begin(const StepJob& job, const StepTile& tile) {
    tile.loadAttribute(job.linearDamping, damping_);
    quickest_ = {0, 0};
    firstPace_ = 0;
  }

  /// Comes before a sampling, whose columns it uses.
  void see(const PaceWatch& watch, double time, bool isFirst, StepTile& tile) {
    if (watch.hasSafeBox && isWithin(watch.safeBox, tile)) return;
    const bool summedRates = tile.sumsRates;
    tile.sumsRates = true;
    sumPasses(*watch.program, watch.program->passesEnd, time, tile);
    tile.sumsRates = summedRates;
    if (watch.pairPaces != nullptr)
      loadRows(watch.pairPaces + 3 * tile.firstValue, tile.rows, tile.values);
    findQuickest(watch, watch.pairPaces != nullptr ? tile.values : zeroVectors(), tile);
    if (isFirst) firstPace_ = quickest_.pace;
  }

  void report(PaceWatch& watch) const {
    if (quickest_.pace != 0) watch.include(quickest_, firstPace_);
  }

 private:
  FIELDSTEP_FLATTEN static bool isWithin(const MotionBox& box, const StepTile& tile) {
    const Real3* const vectors[] = {tile.position, tile.velocity};
    constexpr Real Real3::*kLaneAxes[] = {&Real3::x, &Real3::y, &Real3::z};
    constexpr double Vec3::*kBoxAxes[] = {&Vec3::x, &Vec3::y, &Vec3::z};
    for (std::size_t which = 0; which < 2; ++which) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!box.isBounded[which][axis]) continue;
        const Real least(box.least[which].*kBoxAxes[axis]);
        const Real greatest(box.greatest[which].*kBoxAxes[axis]);
        // Each vector of a round has its own pair, so that none waits for another.
        constexpr std::size_t kRound = 4;
        Real low[kRound]{least, least, least, least};
        Real high[kRound]{greatest, greatest, greatest, greatest};
        const auto see = [&](std::size_t pair, std::size_t i) {
          const Real value = vectors[which][i].*kLaneAxes[axis];
          low[pair] = atMost(low[pair], value);
          high[pair] = atLeast(high[pair], value);
        };
        std::size_t i = 0;
        for (; i + kRound <= tile.vectors; i += kRound) {
          for (std::size_t pair = 0; pair < kRound; ++pair) see(pair, i + pair);
        }
        for (; i < tile.vectors; ++i) see(0, i);
        const Real lowest = atMost(atMost(low[0], low[1]), atMost(low[2], low[3]));
        const Real highest = atLeast(atLeast(high[0], high[1]), atLeast(high[2], high[3]));
        if (!allLanes(both(lowest == least, highest == greatest))) return false;
      }
    }
    return true;
  }

  FIELDSTEP_FLATTEN void findQuickest(const PaceWatch& watch, const Real3* ofPairs,
                                      const StepTile& tile) {
    constexpr double kCreepOfPairs = 4;
    const double floor = watch.floor;
    const Strictness strictness = watch.strictness;
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      const Real inverseMass = Real(1.0) / tile.mass[i];
      Real3 own = tile.force[i] * inverseMass;
      const Real pairSpring = ofPairs[i].x * inverseMass;
      const Real spring = own.x * Real(strictness.swing * strictness.swing) + pairSpring;
      const Real rate = atLeast(own.y + ofPairs[i].y * inverseMass, own.z);
      const Real least(quickest_.pace > floor ? quickest_.pace : floor);
      constexpr double kRoundingRoom = 0.999;
      const Real near = least * Real(kRoundingRoom);
      if (allLanes(both(atLeast(spring, ofPairs[i].z) < near * near, rate < near))) continue;

      // As Stiffness::springPace.
      const Real friction = tile.dragRate[i] * inverseMass + damping_[i];
      const Real swing = squareRoot(spring);
      const Real pull = own.x * Real(strictness.creep) + pairSpring * Real(kCreepOfPairs);
      Real pace = atLeast(choose(friction * swing > pull, pull / friction, swing), rate);
      // Drag may stop a body before it has passed anything.
      const Real passing = squareRoot(ofPairs[i].z);
      pace = atLeast(pace, onlyWhere(passing > friction, passing));
      pace = onlyWhere(pace < Real(__builtin_inf()), pace);  // No count of substeps would help.
      if (!anyLane(pace >= least)) continue;
      double paces[kLanes];
      store(paces, pace);
      for (std::size_t lane = 0; lane < kLanes && i * kLanes + lane < tile.rows; ++lane) {
        const std::uint64_t id = tile.idAt(i * kLanes + lane);
        const bool leads =
            paces[lane] > quickest_.pace || (paces[lane] == quickest_.pace && id < quickest_.id);
        if (leads && paces[lane] > floor) quickest_ = {paces[lane], id};
      }
    }
  }

  Real damping_[kTileVectors];
  QuickestBody quickest_{0, 0};
  double firstPace_ = 0;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
