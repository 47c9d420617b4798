// Chooses a terrain's reader, and tells a list of points from a grid that is three wide.

#include <algorithm>
#include <cmath>

#include "fieldstep/shape_files.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/text.h"
#include "layouts/src/support/warn.h"
#include "scene/src/heights.h"
#include "scene/src/npy_header.h"
#include "scene/src/table_doubts.h"

namespace fieldstep {
namespace detail {
namespace {

Heights readNpyHeights(const std::filesystem::path& path) {
  InputFile file(path);
  const NpyHeader header = readNpyHeader(file);
  if (header.isStructured || header.shape.size() != 2 || std::ranges::min(header.shape) < 2) {
    failIn(path, "a terrain is a plain array of at least 2 rows of 2 heights, but the shape is " +
                     header.describeShape());
  }
  const std::string items = readNpyItems(file, header);
  Heights grid{header.shape[1], header.shape[0]};
  requireRoomForHeights(path, static_cast<double>(grid.columns * grid.rows));
  for (std::size_t row = 0; row < grid.rows; ++row) {
    for (std::size_t column = 0; column < grid.columns; ++column) {
      const std::size_t item =
          header.byColumns ? column * grid.rows + row : row * grid.columns + column;
      grid.values.push_back(header.fields[0].type.valueAt(items.data() + item * header.itemBytes));
      if (std::isfinite(grid.values.back())) continue;
      failIn(path, "the height in row " + std::to_string(row) + " and column " +
                       std::to_string(column) + " must be finite, but is " +
                       toText(grid.values.back()));
    }
  }
  return grid;
}

/// The places that a list's points take along one of its three columns.
struct LatticeAxis {
  LatticeAxis(const Heights& list, std::size_t own) : column(own) {
    for (std::size_t row = 0; row < list.rows; ++row)
      places.push_back(list.values[3 * row + column]);
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end()), places.end());
  }

  double spacing() const {
    return (places.back() - places.front()) / static_cast<double>(places.size() - 1);
  }
  std::size_t indexOf(const Heights& list, std::size_t row) const {
    return std::ranges::lower_bound(places, list.values[3 * row + column]) - places.begin();
  }
  /// To within the rounding of printed coordinates.
  bool isSpacedBy(double step) const {
    const auto isUneven = [&](double a, double b) {
      return !(std::abs(b - a - step) <= 0.02 * step);
    };
    return std::ranges::adjacent_find(places, isUneven) == places.end();
  }

  std::size_t column;
  std::vector<double> places;
};

/// Nothing unless the points fill a lattice. With the height last, they are east, north and up, as
/// on a map, and north becomes -Z. With it in the middle, they are our own X, Y and Z.
std::optional<Heights> gridOfPoints(const std::filesystem::path& path, const Heights& list,
                                    std::size_t up) {
  const LatticeAxis across(list, 0);
  const LatticeAxis along(list, 3 - up);
  Heights grid{across.places.size(), along.places.size()};
  if (grid.columns < 2 || grid.rows < 2 || grid.columns * grid.rows != list.rows)
    return std::nullopt;
  grid.values.resize(list.rows, std::nan(""));
  for (std::size_t row = 0; row < list.rows; ++row) {
    const std::size_t z =
        up == 1 ? along.indexOf(list, row) : grid.rows - 1 - along.indexOf(list, row);
    double& height = grid.values[z * grid.columns + across.indexOf(list, row)];
    if (!std::isnan(height)) return std::nullopt;
    height = list.values[3 * row + up];
  }
  grid.spacing = across.spacing();
  fillGaps(path, grid.values, kUsualNoData);
  if (!across.isSpacedBy(across.spacing()) || !along.isSpacedBy(across.spacing())) {
    failIn(path,
           "this is a list of x,y,z points, but a terrain's must be evenly spaced, and alike on "
           "both axes");
  }
  return grid;
}

Heights fromThreeColumns(const std::filesystem::path& path, Heights list) {
  for (const std::size_t up : {2, 1}) {
    if (std::optional<Heights> grid = gridOfPoints(path, list, up)) return std::move(*grid);
  }
  const std::string problem = "a list of x,y,z points must fill a regular grid to be a terrain";
  if (list.arePoints || isPointCloudName(path))
    failIn(path, problem + "; resample it, or make it a mesh");
  constexpr std::size_t kMostRowsOfSmallGrid = 5;
  if (list.rows > kMostRowsOfSmallGrid) {
    warn(path.string() + ": took its rows as three heights each; " + problem);
  }
  return list;
}

Heights readAnyHeights(const std::filesystem::path& path, DataReading reading) {
  if (toLower(path.extension().string()) == ".npy") {
    Heights array = readNpyHeights(path);
    return array.columns == 3 ? fromThreeColumns(path, std::move(array)) : array;
  }
  std::string text = readTextFile(path);
  if (std::optional<Heights> grid = readEsriGrid(path, text)) return std::move(*grid);
  Heights rows = readHeightRows(path, std::move(text), reading);
  return rows.columns == 3 && reading == DataReading::AsMeant
             ? fromThreeColumns(path, std::move(rows))
             : rows;
}

}  // namespace

void fillGaps(const std::filesystem::path& path, std::vector<double>& heights, double noData) {
  const auto isGap = [&](double height) { return !(std::abs(height) < 1e38) || height == noData; };
  const auto gaps = std::ranges::count_if(heights, isGap);
  if (gaps == 0) return;
  if (gaps == std::ssize(heights)) failIn(path, "no cell has a height");
  double lowest = std::numeric_limits<double>::infinity();
  for (const double height : heights) lowest = isGap(height) ? lowest : std::min(lowest, height);
  std::ranges::replace_if(heights, isGap, lowest);
  warn(path.string() + ": " + std::to_string(gaps) +
       " of its cells have no data, and get the lowest height, " + toText(lowest));
}

void requireRoomForHeights(const std::filesystem::path& path, double count) {
  if (const auto shortfall = memoryShortfall(2 * kBytesPerTriangle * count)) {
    failIn(path, "a terrain of " + std::to_string(static_cast<std::uint64_t>(count)) + " heights " +
                     *shortfall);
  }
}

Terrain readHeights(const std::filesystem::path& path, std::optional<double> spacing,
                    DataReading reading) {
  const Heights grid = readAnyHeights(path, reading);
  if (!spacing && grid.spacing.value_or(1) < 0.01) {
    warn(path.string() + ": took its cells as " + toText(grid.spacing.value_or(1)) +
         " m wide. If that is in degrees, give the 'spacing' in metres");
  }
  return {grid.columns, grid.rows, grid.values, spacing.value_or(grid.spacing.value_or(1))};
}

}  // namespace detail

Terrain readTerrain(const std::filesystem::path& path, std::optional<double> spacing) {
  return detail::inStandardFloatMode(
      [&] { return detail::readHeights(path, spacing, detail::DataReading::AsMeant); });
}

}  // namespace fieldstep
