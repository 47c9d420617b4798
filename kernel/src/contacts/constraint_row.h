#pragma once

#include "geometry/src/bounds.h"

namespace fieldstep::detail {

/// One lane of one row of a batch: a speed that impulses keep from `low` to `high`.
struct ConstraintRow {
  Vec3 direction;
  Vec3 leverA;  ///< In the terms of the rims.
  Vec3 leverB;
  double low = 0;
  double high = 0;
  double mostImpulse = kInfinity;
  double lack = 0;            ///< By how much it is to be pushed.
  double* impulse = nullptr;  ///< In the batch.
  double bend = 0;            ///< What the curve of a joint's path has taken off `low` and `high`.
};

}  // namespace fieldstep::detail
