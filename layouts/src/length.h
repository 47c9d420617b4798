#pragma once

#include <cmath>

#include "fieldstep/vec3.h"

namespace fieldstep::detail {

inline double lengthOf(Vec3 v) { return std::sqrt(dot(v, v)); }

}  // namespace fieldstep::detail
