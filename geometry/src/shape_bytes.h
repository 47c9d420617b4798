#pragma once

#include "fieldstep/collider.h"
#include "layouts/src/bytes.h"

namespace fieldstep::detail {

/// Its shape and offset alone.
void writeGeometry(ByteWriter& out, const Collider& collider);
/// Simple shapes and the offset are not checked.
Collider readGeometry(ByteReader& in);

}  // namespace fieldstep::detail
