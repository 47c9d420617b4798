#pragma once

#include <memory>

#include "fieldstep/solver.h"

namespace fieldstep {

/// For one PhysicsWorld, in which dynamic bodies of every solid shape then tumble and stack:
///
///     PhysicsWorld world({.dimension = Dimension::Three}, makeBulletSolver());
///
/// Bullet finds and solves the contacts. Fields, gravity, damping and sleep are the kernel's. The
/// determinism promise does not cover it, and docs/bullet.md lists what it refuses. Throws
/// InvalidState unless Bullet is in double precision.
std::unique_ptr<Solver> makeBulletSolver();

}  // namespace fieldstep
