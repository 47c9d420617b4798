#pragma once

#include <filesystem>

#include "fieldstep/vector_grid.h"

namespace fieldstep {

/// Reads an FGA file: three counts, the minimum corner, the maximum corner, and then one vector for
/// each cell, with X varying fastest. Throws FileAccess, or InvalidFile with the file and line.
VectorGrid readVectorGrid(const std::filesystem::path& path,
                          GridSamples samples = GridSamples::CellCenters);

}  // namespace fieldstep
