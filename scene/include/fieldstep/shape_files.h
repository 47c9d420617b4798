#pragma once

// Each reader throws FileAccess, or InvalidFile with the file and line. docs/scenes.md describes
// the formats.

#include <filesystem>
#include <optional>
#include <vector>

#include "fieldstep/shapes.h"

namespace fieldstep {

/// Every face of a Wavefront OBJ file, in order, with polygons cut into triangles.
TriangleMesh readObjMesh(const std::filesystem::path& path);

/// Every vertex of a Wavefront OBJ file, which need have no faces.
std::vector<Vec3> readObjVertices(const std::filesystem::path& path);

/// A table or .npy array of heights, with a row for each Z and a column for each X; an Esri grid;
/// or a regular list of points. `spacing` is in metres: by default the file's, or else 1.
Terrain readTerrain(const std::filesystem::path& path, std::optional<double> spacing = {});

}  // namespace fieldstep
