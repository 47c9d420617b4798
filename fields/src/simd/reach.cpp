// Which bodies of a tile a field reaches. Built once per instruction set.

#include "fields/src/simd/field_pass.h"
#include "fields/src/simd/volumes.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// Sets the tile's `skipped`, or adds to it.
template <class Misses>
FIELDSTEP_FLATTEN void skipWhere(FieldTile& tile, bool isFirst, Misses misses) {
  tile.forVisited([&](std::size_t i) {
    tile.skipped[i] = isFirst ? misses(i) : either(tile.skipped[i], misses(i));
  });
}

/// Lists those of the visited vectors that have a lane that is not skipped.
FIELDSTEP_INLINE void listReached(FieldTile& tile) {
  std::size_t count = 0;
  tile.forVisited([&](std::size_t i) {
    tile.reached[count] = static_cast<std::uint16_t>(i);
    count += allLanes(tile.skipped[i]) ? 0 : 1;
  });
  tile.reachedCount = count;
  tile.isSparse = true;
}

/// A few vectors tell whether it is worth going by a list. No result depends on that.
void listIfSparse(const FieldOp& op, FieldTile& tile) {
  constexpr std::size_t kProbes = 4;
  const std::size_t vectors = tile.vectors;
  std::size_t missed = 0;
  for (std::size_t i = 0; i < kProbes && i < vectors; ++i)
    missed += allLanes(tile.skipped[i]) ? 1 : 0;
  if (op.formula.isCostly || 2 * missed > kProbes) listReached(tile);
}

/// Fills the tile's `skipped` for the visited vectors.
FIELDSTEP_INLINE void findSkipped(const FieldOp& op, double time, FieldTile& tile) {
  bool isFirst = true;
  const auto skip = [&](auto misses) {
    skipWhere(tile, isFirst, misses);
    isFirst = false;
  };
  const Real3* const positions = tile.position;
  const bool acts = shareAt(op, time, tile.span) != 0;
  // A custom field's values come with its volumes applied.
  for (std::size_t level = 0; acts && op.custom == nullptr && level < op.volumeCount; ++level) {
    const Volume& volume = op.volumes[level];
    if (volume.shape == VolumeShape::Box) {
      skip([positions, center = volume.center, extents = volume.extents](std::size_t i) {
        return isOutsideBox(spread(extents), positions[i] - spread(center));
      });
      continue;
    }
    const double squared = level == 0 ? op.innerSquare : squareOnSphere(volume.radius);
    skip([positions, center = volume.center, squared](std::size_t i) {
      Real3 offset = positions[i] - spread(center);
      return dot(offset, offset) >= Real(squared);
    });
  }
  if (op.masked) skip([&](std::size_t i) { return tile.outsideGroups(i, op.groups); });
  if (op.skipsMassless) skip([&](std::size_t i) { return tile.mass[i] == Real(0.0); });
  if (op.formula.isBounded) {
    withFormula(op.formula, [&](const auto& formula) {
      if constexpr (requires { formula.covers(positions[0]); })
        skip([&](std::size_t i) { return opposite(formula.covers(positions[i])); });
    });
  }
  if (isFirst || !acts) skip([acts](std::size_t) { return Mask(!acts); });
}

}  // namespace

void findReached(const FieldOp& op, double time, FieldTile& tile) {
  tile.isSparse = false;
  if (!op.isLimited) return;
  findSkipped(op, time, tile);
  listIfSparse(op, tile);
}

void narrowReached(const FieldOp& op, double time, FieldTile& tile) {
  tile.isSparse = true;
  findSkipped(op, time, tile);
  listReached(tile);
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
