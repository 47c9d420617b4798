#pragma once

// Seeded gravity fields and effects, made with integers and exact scaling as random scenes are.

#include "tests/support/random_scene.h"

namespace fieldstep::test {

/// Adds `count` fields, and a new body for each that has an owner. Any 30 fields cover every shape,
/// falloff, kind of collider and kind of owner, except that when `seed % 4 == 3` no owner moves.
void addRandomGravityFields(World& world, std::uint64_t seed, std::size_t count);

/// Quadratic drag, a spring, a magnetic field, buoyancy, an explosion, a grid or a grid of wind.
FieldParameters randomEffect(Random& random);

}  // namespace fieldstep::test
