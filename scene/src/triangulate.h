#pragma once

#include <span>
#include <vector>

#include "fieldstep/shapes.h"

namespace fieldstep::detail {

/// Appends triangles that cover a polygon and keep its winding. Its three or more `corners` index
/// `vertices`. It may be concave, and may touch itself. A convex one becomes a fan from its first
/// corner. Returns false if its edges cross so that the triangles fold over each other.
bool triangulate(std::span<const Vec3> vertices, std::span<const std::uint32_t> corners,
                 std::vector<Triangle>& triangles);

}  // namespace fieldstep::detail
