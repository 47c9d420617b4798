#pragma once

// The loads and energies of an island, during an attempt at a substep of `h` seconds.

#include "kernel/src/soft/soft_islands.h"

namespace fieldstep::detail {

/// The sum of mass times squared kick, over its particles.
double squaredKicksOf(const AwakeBody& body);
SofteningError::Load loadOn(const SoftIsland& island, double h);

/// A softened body that is put out of shape, as by `setPosition`, holds an energy that nothing gave
/// it. If that has just flung the island about, returns the share of the velocities' change that
/// its loads can account for.
std::optional<double> trueShareOfMotion(const SoftIsland& island, double h);
/// Keeps that share of what all forces but the fields' have done to the velocities.
void keepShareOfMotion(const SoftIsland& island, double share);

}  // namespace fieldstep::detail
