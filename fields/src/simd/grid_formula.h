#pragma once

// A trilinear grid, as a formula of formulas.h.

#include "fields/src/field_op.h"
#include "fields/src/simd/formula_values.h"
#include "fieldstep/formula.h"
#include "layouts/src/simd/scattered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

struct GridFormula {
  const GridLayout* layout;
  double scale;
  double coefficient;
  ActsAs actsAs;
  /// Along these axes the grid fills a period of the world, so its last samples join its first.
  bool wraps[3]{};

  struct Cell {
    Real3 fraction;
    Mask inside;
    std::int64_t offsets[kLanes];  ///< Of its first node, in doubles.
    Real3 steps;                   ///< To its other nodes, if any axis wraps.
  };

  FIELDSTEP_INLINE Mask covers(const Real3& position) const {
    const auto reach = [&](const Vec3& own, double far) {
      return Real3{Real(wraps[0] ? far : own.x), Real(wraps[1] ? far : own.y),
                   Real(wraps[2] ? far : own.z)};
    };
    constexpr double kFar = 1e15;  // Its cells can still be counted.
    return both(allAtMost(reach(layout->min, -kFar), position),
                allAtMost(position, reach(layout->max, kFar)));
  }

  FIELDSTEP_INLINE Real3 operator()(const Sample& at) const {
    Cell cell;
    locate(at, cell);
    return valueIn(cell, at.velocity);
  }

  /// As forEachValue. Finding a cell, fetching it and blending it make
  /// too long a chain to overlap with the next, so cells are found a run at a time.
  template <class SampleOf, class Take>
  FIELDSTEP_INLINE void forEach(std::size_t vectors, SampleOf sampleOf, Take take) const {
    GridLayout grid = *layout;  // A local, which no store can alias.
    GridFormula own = *this;
    own.layout = &grid;
    constexpr std::size_t kRun = 32 / kLanes;
    Cell cells[kRun];
    for (std::size_t first = 0; first < vectors; first += kRun) {
      const std::size_t count = vectors - first < kRun ? vectors - first : kRun;
      for (std::size_t i = 0; i < count; ++i) own.locate(sampleOf(first + i), cells[i]);
      for (std::size_t i = 0; i < count; ++i)
        take(first + i, own.valueIn(cells[i], sampleOf(first + i).velocity));
    }
  }

 private:
  /// A lane that is outside gets the first cell. If all are, only `inside` is set.
  FIELDSTEP_INLINE void locate(const Sample& at, Cell& found) const {
    const GridLayout& grid = *layout;
    found.inside = covers(at.position);
    if (!anyLane(found.inside)) return;
    Real3 offset = onlyWhere(found.inside, at.position - spread(grid.min));
    Real first(0.0);
    const auto fractionOf = [&](Real along, double cellsPerMetre, double lastCell, std::size_t axis,
                                Real& step) {
      const Real stride(static_cast<double>(grid.strides[axis]));
      Real cells = along * Real(cellsPerMetre);
      if (grid.isCellCentered) cells = cells - Real(0.5);
      if (wraps[axis]) {
        const Real count(lastCell + 2);
        const Real whole = roundDown(cells);
        const Real cell = atMost(atLeast(whole - roundDown(whole / count) * count, Real(0.0)),
                                 Real(lastCell + 1));
        first = first + cell * stride;
        step = choose(cell > Real(lastCell), Real(-(lastCell + 1)), Real(1.0)) * stride;
        return cells - whole;
      }
      if (grid.isCellCentered) cells = atMost(atLeast(cells, Real(0.0)), Real(lastCell + 1));
      const Real cell = choose(cells < Real(lastCell), roundDown(cells), Real(lastCell));
      first = first + cell * stride;
      step = stride;
      return cells - cell;
    };
    found.fraction.x =
        fractionOf(offset.x, grid.cellsPerMetre.x, grid.lastCell.x, 0, found.steps.x);
    found.fraction.y =
        fractionOf(offset.y, grid.cellsPerMetre.y, grid.lastCell.y, 1, found.steps.y);
    found.fraction.z =
        fractionOf(offset.z, grid.cellsPerMetre.z, grid.lastCell.z, 2, found.steps.z);
    double firsts[kLanes];
    store(firsts, first);
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      found.offsets[lane] = static_cast<std::int64_t>(firsts[lane]);
  }

  FIELDSTEP_INLINE Real3 valueIn(const Cell& cell, const Real3& velocity) const {
    if (!anyLane(cell.inside)) return zero3();
    Real3 value = (wraps[0] || wraps[1] || wraps[2] ? blendAcross(cell, cell.offsets)
                                                    : blend(cell, layout->values)) *
                  Real(scale);
    if (actsAs == ActsAs::Wind) assign(value, (value - velocity) * Real(coefficient));
    if (actsAs == ActsAs::Magnetic) assign(value, cross(velocity, value));
    return onlyWhere(cell.inside, value);
  }

  /// Blends along the first `kAxes` of X, Y and Z, in that order, from the node `at`.
  template <int kAxes = 3>
  FIELDSTEP_INLINE Real3 blend(const Cell& cell, const double* at) const {
    if constexpr (kAxes == 0) {
      return valueOf(load4(at, cell.offsets).xyz);
    } else {
      const Real3& shares = cell.fraction;
      Real3 low = blend<kAxes - 1>(cell, at);
      Real3 high = blend<kAxes - 1>(cell, at + layout->strides[kAxes - 1]);
      return low + (high - low) * (kAxes == 1 ? shares.x : kAxes == 2 ? shares.y : shares.z);
    }
  }

  /// The same where each lane has its own steps from node to node.
  template <int kAxes = 3>
  FIELDSTEP_INLINE Real3 blendAcross(const Cell& cell, const std::int64_t* offsets) const {
    if constexpr (kAxes == 0) {
      return valueOf(load4(layout->values, offsets).xyz);
    } else {
      const auto along = [](const Real3& v) { return kAxes == 1 ? v.x : kAxes == 2 ? v.y : v.z; };
      double steps[kLanes];
      store(steps, along(cell.steps));
      std::int64_t further[kLanes];
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        further[lane] = offsets[lane] + static_cast<std::int64_t>(steps[lane]);
      Real3 low = blendAcross<kAxes - 1>(cell, offsets);
      return low + (blendAcross<kAxes - 1>(cell, further) - low) * along(cell.fraction);
    }
  }
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
