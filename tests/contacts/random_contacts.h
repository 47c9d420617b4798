#pragma once

#include "fieldstep/world.h"

namespace fieldstep::test {

/// Unlike balls in a bin, among static, moving and sensing colliders of every shape. A few lie
/// apart and soon sleep. The seed also decides the settings, fields and emitters.
World randomContactWorld(std::uint64_t seed, std::size_t ballCount);

/// Perhaps adds, removes or changes something, as the seed and the step count decide.
void editAtRandom(World& world, std::uint64_t seed);

}  // namespace fieldstep::test
