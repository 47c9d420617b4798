#pragma once

// Magnetic fields as a rotation. Their sum is the tile's `magnetic`.

#include "fields/src/simd/field_tile.h"
#include "layouts/src/simd/staggered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Half the seconds between samplings, over the mass.
FIELDSTEP_INLINE Real gyrationGain(const FieldTile& tile, Real mass) {
  return zeroWhere(mass == Real(0.0), Real(tile.span.length * 0.5) / mass);
}

/// Adds onto the tile's sums the steady force that does what Boris's method does between two
/// samplings: half of the other accelerations, a rotation by the magnetic field, and the other
/// half. `gravities` are the accelerations that the sums leave out.
FIELDSTEP_FLATTEN inline void addGyration(FieldTile& tile, const Real3* gravities,
                                          const Real* gains) {
  const Real half(tile.span.length * 0.5);
  Real shrinks[kTileVectors];
  forStaggered(
      tile.vectors,
      [&](std::size_t i) {
        Real3 tangent = tile.magnetic[i] * gains[i];
        shrinks[i] = Real(1.0) / (Real(1.0) + dot(tangent, tangent));
      },
      [&](std::size_t i) {
        const Real3& field = tile.magnetic[i];
        Real3 velocity = (tile.velocity[i] + tile.force[i] * gains[i]) + gravities[i] * half;
        tile.force[i] += cross(velocity + cross(velocity, field * gains[i]), field) * shrinks[i];
      });
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
