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

inline Box cube(double width) { return {Vec3{width, width, width} / 2}; }

/// Of even density. `body` gives all but its mass properties.
BodyHandle addSolid(World& world, const Shape& shape, RigidDef body, double mass = 1,
                    const ContactProperties& contact = {});

/// J of the rigid bodies' motion, and of their height in the world's gravity.
double energyOf(const World& world);

/// Unlike solids, compounds and balls, some on joints of every kind, among static, moving and
/// sensing colliders. A tower and a few others lie apart, and soon sleep.
World randomSolidWorld(std::uint64_t seed, std::size_t count);
/// Perhaps adds, removes or changes something, as the seed and the step count decide.
void editSolidsAtRandom(World& world, std::uint64_t seed);

}  // namespace fieldstep::test
