#pragma once

// A trilinear grid, as a formula of formulas.h.

#include "fields/src/field_op.h"
#include "fields/src/simd/formula_values.h"
#include "layouts/src/simd/scattered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

struct GridFormula {
  const GridLayout* layout;
  double scale;
  double coefficient;
  bool isWind;

  struct Cell {
    Real3 fraction;
    Mask inside;
    std::int64_t offsets[kLanes];  ///< Of its first node, in doubles.
  };

  FIELDSTEP_INLINE Mask covers(const Real3& position) const {
    return both(allAtMost(spread(layout->min), position), allAtMost(position, spread(layout->max)));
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
    GridFormula own{&grid, scale, coefficient, isWind};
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
    const auto fractionOf = [&](Real along, double cellsPerMetre, double lastCell,
                                std::size_t stride) {
      Real cells = along * Real(cellsPerMetre);
      if (grid.isCellCentered)
        cells = atMost(atLeast(cells - Real(0.5), Real(0.0)), Real(lastCell + 1));
      const Real cell = choose(cells < Real(lastCell), roundDown(cells), Real(lastCell));
      first = first + cell * Real(static_cast<double>(stride));
      return cells - cell;
    };
    const std::size_t* stride = grid.strides;
    found.fraction.x = fractionOf(offset.x, grid.cellsPerMetre.x, grid.lastCell.x, stride[0]);
    found.fraction.y = fractionOf(offset.y, grid.cellsPerMetre.y, grid.lastCell.y, stride[1]);
    found.fraction.z = fractionOf(offset.z, grid.cellsPerMetre.z, grid.lastCell.z, stride[2]);
    double firsts[kLanes];
    store(firsts, first);
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      found.offsets[lane] = static_cast<std::int64_t>(firsts[lane]);
  }

  FIELDSTEP_INLINE Real3 valueIn(const Cell& cell, const Real3& velocity) const {
    if (!anyLane(cell.inside)) return zero3();
    Real3 value = blend(cell, layout->values) * Real(scale);
    if (isWind) assign(value, (value - velocity) * Real(coefficient));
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
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
