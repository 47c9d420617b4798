#pragma once

#include "fields/src/field_op.h"
#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

FIELDSTEP_INLINE Real depthInBox(const Real3& extents, const Real3& offset) {
  Real3 gap = extents - magnitudes(offset);
  return atMost(gap.z, atMost(gap.y, gap.x));
}

/// How far inside the volume a point is, in metres. Negative outside.
FIELDSTEP_INLINE Real depthIn(const Volume& volume, const Real3& position) {
  Real3 offset = position - spread(volume.center);
  if (volume.shape == VolumeShape::Sphere) return Real(volume.radius) - length(offset);
  return depthInBox(spread(volume.extents), offset);
}

FIELDSTEP_INLINE Mask isOutside(Real depth) { return depth <= Real(0.0); }

/// The same as isOutside of depthInBox, at a place with no NaN.
FIELDSTEP_INLINE Mask isOutsideBox(const Real3& extents, const Real3& offset) {
  Real3 size = magnitudes(offset);
  return either(either(size.x >= extents.x, size.y >= extents.y), size.z >= extents.z);
}

/// The least squared distance whose root is `radius` or more. It tells what isOutside does, with no
/// root for each body.
inline double squareOnSphere(double radius) {
  if (!(radius > 0)) return 0;
  auto bits = __builtin_bit_cast(std::uint64_t, radius * radius);
  const auto rootOf = [](std::uint64_t square) {
    return __builtin_sqrt(__builtin_bit_cast(double, square));
  };
  while (rootOf(bits) < radius) ++bits;
  while (rootOf(bits - 1) >= radius) --bits;
  return __builtin_bit_cast(double, bits);
}

/// For a volume with a falloff, and a depth inside it.
FIELDSTEP_INLINE Real weightAt(const Volume& volume, Real depth) {
  const Real falloff(volume.falloff);
  const Real u = depth / falloff;
  return choose(depth < falloff, (u * u) * (Real(3.0) - Real(2.0) * u), Real(1.0));
}

FIELDSTEP_INLINE Real weightIn(const Volume& volume, const Real3& position) {
  return weightAt(volume, depthIn(volume, position));
}

/// `evaluate()` weighted by each of the op's volumes, of which it has at least one. It is not
/// called if every lane misses the innermost.
template <class Evaluate>
FIELDSTEP_INLINE Real3 confine(const FieldOp& op, const Real3& position, Evaluate evaluate) {
  Real depth = depthIn(op.volumes[0], position);
  if (allLanes(isOutside(depth))) return zero3();
  Real3 value = evaluate();
  for (std::size_t level = 0; level < op.volumeCount; ++level) {
    const Volume& volume = op.volumes[level];
    if (level != 0) depth = depthIn(volume, position);
    if (volume.falloff != 0) assign(value, value * weightAt(volume, depth));
    assign(value, zeroWhere(isOutside(depth), value));
  }
  return value;
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
