#pragma once

// Each reader throws FileAccess, or InvalidFile with the file and line. docs/scenes.md describes
// the formats.

#include <filesystem>
#include <vector>

#include "fieldstep/shapes.h"

namespace fieldstep {

/// Every face of a Wavefront OBJ file, in order, with polygons cut into triangles.
TriangleMesh readObjMesh(const std::filesystem::path& path);

/// Every vertex of a Wavefront OBJ file, which need have no faces.
std::vector<Vec3> readObjVertices(const std::filesystem::path& path);

/// A table of heights, with a row for each Z and a column for each X. `spacing` is in metres.
Terrain readTerrain(const std::filesystem::path& path, double spacing = 1);

}  // namespace fieldstep
