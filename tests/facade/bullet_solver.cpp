#include "fieldstep/bullet_solver.h"

#include "tests/facade/solver_under_test.h"

namespace fieldstep::test {

PhysicsWorld makeWorld(const PhysicsWorldOptions& options) { return {options, makeBulletSolver()}; }

bool isNative() { return false; }

}  // namespace fieldstep::test
