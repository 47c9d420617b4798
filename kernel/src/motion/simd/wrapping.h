#pragma once

// Periodic space, for a tile. Within a step a body may be outside the box, so that its path has no
// jump. Only fields see it wrapped.

#include "fields/src/simd/field_tile.h"
#include "kernel/src/state/periodic_space.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Brings a coordinate into [min, max), and returns by how many periods it has gone back.
FIELDSTEP_INLINE Real wrapAlong(Real& place, double min, double max) {
  if (min == max) return Real(0.0);
  const Real period(max - min);
  const Mask isOutside = either(place < Real(min), place >= Real(max));
  if (!anyLane(isOutside)) return Real(0.0);
  Real count = onlyWhere(isOutside, roundDown((place - Real(min)) / period));
  const Real inside = place - count * period;
  const Mask roundsUp = inside >= Real(max);
  place = choose(isOutside, choose(roundsUp, Real(min), atLeast(inside, Real(min))), place);
  return count + onlyWhere(roundsUp, Real(1.0));
}

FIELDSTEP_INLINE Real3 wrap(Real3& position, const PeriodicSpace& space) {
  return {wrapAlong(position.x, space.min.x, space.max.x),
          wrapAlong(position.y, space.min.y, space.max.y),
          wrapAlong(position.z, space.min.z, space.max.z)};
}

class TileWrapper {
 public:
  /// Until `putBack`.
  FIELDSTEP_FLATTEN void wrapForSampling(FieldTile& tile, const PeriodicSpace space) {
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      assign(kept_[i], tile.position[i]);
      wrap(tile.position[i], space);
    }
  }
  void putBack(FieldTile& tile) const {
    for (std::size_t i = 0; i < tile.vectors; ++i) assign(tile.position[i], kept_[i]);
  }

  void forgetCrossings() { hasCrossings_ = false; }
  FIELDSTEP_FLATTEN void wrapForGood(FieldTile& tile, const PeriodicSpace space) {
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      Real3 counts = wrap(tile.position[i], space);
      assign(crossings_[i], hasCrossings_ ? crossings_[i] + counts : counts);
    }
    hasCrossings_ = true;
  }
  /// `totals` is stride 3, from the tile's first row on.
  void addCrossings(const FieldTile& tile, double* totals) {
    if (!hasCrossings_) return;
    loadRows(totals, tile.rows, kept_);
    for (std::size_t i = 0; i < tile.vectors; ++i) kept_[i] += crossings_[i];
    storeRows(kept_, tile.rows, totals);
  }

 private:
  Real3 kept_[kTileVectors];
  Real3 crossings_[kTileVectors];
  bool hasCrossings_ = false;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
