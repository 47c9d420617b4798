#pragma once

// The façade's tests are compiled once and linked twice: with native_solver.cpp, and with
// bullet_solver.cpp. A case tagged [native] runs in the first program alone, and only such a case
// may construct a PhysicsWorld for itself.

#include "fieldstep/physics_world.h"

namespace fieldstep::test {

PhysicsWorld makeWorld(const PhysicsWorldOptions& options);

/// Whether makeWorld gives worlds whose solver is the kernel.
bool isNative();

}  // namespace fieldstep::test
