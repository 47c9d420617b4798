#pragma once

#include "fieldstep/collider.h"
#include "layouts/src/bytes.h"

namespace fieldstep::detail {

/// Writes only the collider's shape and offset.
void writeGeometry(ByteWriter& out, const Collider& collider);
/// Simple shapes and the offset are not checked.
Collider readGeometry(ByteReader& in);

}  // namespace fieldstep::detail
