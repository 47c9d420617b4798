#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "fieldstep/vec3.h"

namespace fieldstep {

namespace detail {
struct GridData;
}

enum class GridSamples {
  OnNodes,      ///< The first sits on the corner `min`, and the last on `max`.
  CellCenters,  ///< Each is in the middle of a cell. The outermost hold as far as the box's faces.
};

/// Vectors on a regular grid that fills a box. Along an axis with one sample the value does not
/// change. It is immutable, and copies are cheap.
class VectorGrid {
 public:
  /// Has no samples, and no field takes it.
  VectorGrid() = default;
  /// `counts` are >= 1 along X, Y and Z. In `values` X varies fastest, and then Y. Every number
  /// must be finite, and `max` above `min` on each axis; with one sample there, they may be equal.
  VectorGrid(std::array<std::size_t, 3> counts, Vec3 min, Vec3 max, std::vector<Vec3> values,
             GridSamples samples = GridSamples::OnNodes);

  std::array<std::size_t, 3> counts() const;
  Vec3 min() const;
  Vec3 max() const;
  Vec3View values() const;
  GridSamples samples() const;

 private:
  friend struct detail::GridData;

  std::shared_ptr<const detail::GridData> data_;
};

}  // namespace fieldstep
