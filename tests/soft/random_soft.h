#pragma once

#include "fieldstep/world.h"

namespace fieldstep::test {

/// Closed, with its triangles facing out and its corners on the axes.
TriangleMesh octahedron(double radius);

/// Small soft bodies of every form in a bin, among balls and colliders. Some are held, and some
/// share a shape. One more lies apart and soon sleeps. The seed also decides the settings and
/// fields.
World randomSoftWorld(std::uint64_t seed, std::size_t softBodyCount);

/// Perhaps adds, removes or changes something, as the seed and the step count decide.
void editSoftAtRandom(World& world, std::uint64_t seed);

}  // namespace fieldstep::test
