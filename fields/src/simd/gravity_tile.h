#pragma once

#include "fields/src/gravity_op.h"
#include "fields/src/simd/field_tile.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Sets `gravity` for each of the tile's vectors, from its positions.
void sumGravity(const GravityProgram& program, const FieldTile& tile,
                const GravitySubjects& subjects, Real3* gravity);

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
