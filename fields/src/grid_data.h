#pragma once

#include "fields/src/field_op.h"

namespace fieldstep::detail {

/// The inside of a VectorGrid.
struct GridData {
  GridLayout layout;
  std::array<std::size_t, 3> counts;
  std::vector<Vec3> values;  ///< And a spare one, since a node is read as four numbers.

  /// Null if it has no samples.
  static const GridLayout* layoutOf(const VectorGrid& grid) {
    return grid.data_ ? &grid.data_->layout : nullptr;
  }
};

}  // namespace fieldstep::detail
