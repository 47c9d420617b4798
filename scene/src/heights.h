#pragma once

// The formats of a terrain. Call these in the standard floating-point mode.

#include <filesystem>
#include <optional>
#include <vector>

#include "fieldstep/shapes.h"
#include "scene/src/data_reading.h"

namespace fieldstep::detail {

/// A file's numbers, row after row.
struct Heights {
  std::size_t columns = 0;
  std::size_t rows = 0;
  std::vector<double> values{};
  std::optional<double> spacing{};  ///< m, if the file gives it.
  bool arePoints = false;           ///< A header has named the columns x, y and z.
};

/// Throws InvalidFile unless a terrain of that many heights fits in memory.
void requireRoomForHeights(const std::filesystem::path& path, double count);

inline constexpr double kUsualNoData = -9999;

/// A terrain has no holes, so cells that hold NaN, `noData` or the least float get the lowest
/// height.
void fillGaps(const std::filesystem::path& path, std::vector<double>& heights, double noData);

Heights readHeightRows(const std::filesystem::path& path, std::string text, DataReading reading);
/// Nothing if the text does not start as an Esri ASCII grid does.
std::optional<Heights> readEsriGrid(const std::filesystem::path& path, std::string_view text);

/// readTerrain.
Terrain readHeights(const std::filesystem::path& path, std::optional<double> spacing,
                    DataReading reading);

}  // namespace fieldstep::detail
