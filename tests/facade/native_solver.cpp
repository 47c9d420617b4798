#include "tests/facade/solver_under_test.h"

namespace fieldstep::test {

PhysicsWorld makeWorld(const PhysicsWorldOptions& options) { return PhysicsWorld(options); }

bool isNative() { return true; }

}  // namespace fieldstep::test
