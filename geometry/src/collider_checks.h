#pragma once

// These throw ParameterError. Call them in the standard floating-point mode.

#include "fieldstep/collider.h"

namespace fieldstep::detail {

/// The rules that hold in any dimension.
void checkCollider(const Collider& collider);
void checkFits(const Collider& collider, Dimension dimension);

void checkDimension(Dimension dimension);

// The rules of two dimensions.
void requireInPlane(const char* name, Vec3 vector);
void requireAboutZ(const char* name, Vec3 axis);
void requireAboutZ(const char* name, Quat rotation);

}  // namespace fieldstep::detail
