#pragma once

#include <LinearMath/btScalar.h>

static_assert(sizeof(btScalar) == sizeof(double),
              "fieldstep needs Bullet in double precision: compile the whole host with "
              "BT_USE_DOUBLE_PRECISION, and link bullet-float64");
