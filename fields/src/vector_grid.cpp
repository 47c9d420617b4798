#include "fieldstep/vector_grid.h"

#include <string>

#include "fields/src/grid_data.h"
#include "geometry/src/bounds.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/length.h"

namespace fieldstep {

using namespace detail;

namespace {

void checkCounts(const std::array<std::size_t, 3>& counts, std::size_t values) {
  std::size_t left = values;
  for (const std::size_t count : counts) {
    if (count == 0) throw ParameterError("counts", "must each be 1 or more");
    left = left % count == 0 ? left / count : 0;
  }
  if (left == 1) return;
  throw ParameterError("values", "must be " + std::to_string(counts[0]) + " x " +
                                     std::to_string(counts[1]) + " x " + std::to_string(counts[2]) +
                                     " vectors, but there are " + std::to_string(values));
}

GridLayout layoutOf(const std::array<std::size_t, 3>& counts, Vec3 min, Vec3 max,
                    GridSamples samples) {
  requireFinite("min", min);
  requireFinite("max", max);
  GridLayout layout{.min = min, .max = max, .isCellCentered = samples == GridSamples::CellCenters};
  std::size_t stride = 3;
  for (int k = 0; k < 3; stride *= counts[k++]) {
    const auto axis = kAxes[k];
    const double size = max.*axis - min.*axis;
    const auto cells = static_cast<double>(counts[k] - 1);
    const double cellsPerMetre = (layout.isCellCentered ? cells + 1 : cells) / size;
    if (size < 0 || !isFinite(size) || (cells != 0 && !isFinite(cellsPerMetre))) {
      refuse("max", "above min on each axis", max);
    }
    if (cells == 0) continue;
    layout.cellsPerMetre.*axis = cellsPerMetre;
    layout.lastCell.*axis = cells - 1;
    layout.strides[k] = stride;
  }
  return layout;
}

}  // namespace

VectorGrid::VectorGrid(std::array<std::size_t, 3> counts, Vec3 min, Vec3 max,
                       std::vector<Vec3> values, GridSamples samples) {
  checkCounts(counts, values.size());
  for (const Vec3 value : values) requireFinite("values", value);
  const GridLayout layout = inStandardFloatMode([&] {
    GridLayout own = layoutOf(counts, min, max, samples);
    for (const Vec3 value : values) own.greatest = std::max(own.greatest, lengthOf(value));
    return own;
  });
  values.reserve(values.size() + 1);
  values.emplace_back();
  auto data = std::make_shared<GridData>(GridData{layout, counts, std::move(values)});
  data->layout.values = &data->values.front().x;
  data_ = std::move(data);
}

std::array<std::size_t, 3> VectorGrid::counts() const {
  return data_ ? data_->counts : std::array<std::size_t, 3>{};
}
Vec3 VectorGrid::min() const { return data_ ? data_->layout.min : Vec3{}; }
Vec3 VectorGrid::max() const { return data_ ? data_->layout.max : Vec3{}; }
GridSamples VectorGrid::samples() const {
  return data_ && data_->layout.isCellCentered ? GridSamples::CellCenters : GridSamples::OnNodes;
}
Vec3View VectorGrid::values() const {
  return data_ ? Vec3View(data_->layout.values, data_->values.size() - 1) : Vec3View();
}

}  // namespace fieldstep
