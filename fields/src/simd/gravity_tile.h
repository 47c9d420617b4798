#pragma once

// Sums gravity fields over a tile, each in a pass of its own.

#include "fields/src/simd/field_tile.h"
#include "fields/src/simd/gravity_formulas.h"
#include "layouts/src/simd/staggered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// A tile's running gravity sums and their priorities.
struct GravitySums {
  Real3* sums;
  Real* priorities;
  const Vec3* world;  ///< The world's gravity; null once the two arrays are filled.

  /// The sum for vector `i` with one more field in it.
  template <class Op>
  FIELDSTEP_INLINE Real3 with(const Op& op, std::size_t i, const Pull& pull) const {
    Real3 sum;
    if (world != nullptr) {
      assign(sum, spread(*world) + zero3());
      priorities[i] = Real(-kInfinity);
    } else {
      assign(sum, sums[i]);
    }
    combine(op, pull, sum, priorities[i]);
    return sum;
  }
};

/// Sums the program's fields. A non-null `last` is the final op, which is left to the caller.
void sumGravity(const GravityProgram& program, const FieldTile& tile,
                const GravitySubjects& subjects, GravitySums& sums,
                const GravityOp* last = nullptr);

/// Whether `op` is an inverse-square point, the commonest field, and acts on the whole tile.
FIELDSTEP_INLINE bool isPlanetFor(const GravityOp& op, const FieldTile& tile,
                                  const GravitySubjects& subjects) {
  return op.shape == GravityShape::Point && op.falloff == GravityFalloff::InverseSquare &&
         tile.groups == nullptr && (op.groups & subjects.sharedGroups) != 0 &&
         !(subjects.areBodies && op.ownerRow - tile.firstRow < tile.rows);
}

/// Calls `take(i, pull)` for a Point or Axis field. `toward(position)` gives the offset to it.
template <class Op, class Toward, class Take>
FIELDSTEP_INLINE void forEachCentralPull(const Op& op, const FieldTile& tile, Toward toward,
                                         Take take) {
  Separation apart[kTileVectors];
  // GCC would otherwise call this for each vector, even from a flattened function.
  const auto finish = [&](std::size_t i) __attribute__((always_inline)) {
    take(i, centralPull(op, toward(tile.position[i]), apart[i]));
  };
  forStaggered(
      tile.vectors, [&](std::size_t i) { apart[i].measure(toward(tile.position[i])); }, finish);
}

/// Calls `take(i, sum)` with each vector's sum plus an inverse-square point field, specialised.
template <class Take>
FIELDSTEP_INLINE void addPlanet(const GravityOp& op, const FieldTile& tile, GravitySums sums,
                                Take take) {
  const auto add = [&]<bool kAdds>() {
    Planet<kAdds> planet{op.strength, op.radius, op.reach, op.inverseSpan, op.priority};
    Real3 center = spread(op.position);
    forEachCentralPull(
        planet, tile, [&](const Real3& position) { return center - position; },
        [&](std::size_t i, const Pull& pull) { take(i, sums.with(planet, i, pull)); });
  };
  op.adds ? add.template operator()<true>() : add.template operator()<false>();
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
