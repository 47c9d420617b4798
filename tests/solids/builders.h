#pragma once

// Solids for tests. Nothing here needs Catch2.

#include <vector>

#include "fieldstep/world.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {

/// Of randomSolid: a sphere, a box, a capsule, a cylinder, a cone, and hulls of few and many
/// points.
inline constexpr std::uint64_t kSolidKinds = 7;

/// Each of its half widths is from a third of `size` to all of it.
Shape randomSolid(Random& random, std::uint64_t kind, double size);
Quat randomRotation(Random& random);

}  // namespace fieldstep::test
