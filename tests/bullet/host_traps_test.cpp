#include <btBulletDynamicsCommon.h>

#include "fieldstep/bullet_fields.h"
#include "tests/support/catch.h"

TEST_CASE("the linked Bullet has the precision of its headers") {
  CHECK(btIsDoublePrecision());
  CHECK(btSphereShape(0.1).getMargin() == 0.1);
}
