#pragma once

#include "fields/src/simd/formulas.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// How far inside the volume a point is, in metres. Negative outside.
FIELDSTEP_INLINE Real depthIn(const Volume& volume, const Real3& position) {
  const Real3 offset = position - spread(volume.center);
  if (volume.shape == VolumeShape::Sphere) return Real(volume.radius) - length(offset);
  const Real3 gap = spread(volume.extents) - magnitudes(offset);
  const Real nearest = choose(gap.x < gap.y, gap.x, gap.y);
  return choose(nearest < gap.z, nearest, gap.z);
}

FIELDSTEP_INLINE Mask isOutside(Real depth) { return depth <= Real(0.0); }

/// Scales a value by the volume's weight at `depth`.
FIELDSTEP_INLINE Real3 fade(const Real3& value, const Volume& volume, Real depth) {
  if (volume.falloff == 0) return zeroWhere(isOutside(depth), value);
  const Real falloff(volume.falloff);
  const Real u = depth / falloff;
  const Real weight = choose(depth < falloff, (u * u) * (Real(3.0) - Real(2.0) * u), Real(1.0));
  return zeroWhere(isOutside(depth), value * weight);
}

/// `evaluate()` weighted by each of the op's volumes, of which it has at least one. It is not
/// called if every lane misses the innermost.
template <class Evaluate>
FIELDSTEP_INLINE Real3 confine(const FieldOp& op, const Real3& position, Evaluate evaluate) {
  const Real depth = depthIn(op.volumes[0], position);
  if (allLanes(isOutside(depth))) return zero3();
  Real3 value = fade(evaluate(), op.volumes[0], depth);
  for (std::size_t level = 1; level < op.volumeCount; ++level) {
    assign(value, fade(value, op.volumes[level], depthIn(op.volumes[level], position)));
  }
  return value;
}

/// A formula within the op's volumes.
template <class Inner>
struct ConfinedFormula {
  static constexpr bool kReadsPosition = true;
  static constexpr bool kReadsVelocity = Inner::kReadsVelocity;
  const FieldOp& op;
  const Inner& inner;

  FIELDSTEP_INLINE Real3 operator()(const Real3& position, const Real3& velocity) const {
    return confine(op, position, [&] { return inner(position, velocity); });
  }
};

/// Calls `use` with the functor of a built-in op, volumes included. `arrange` is as for
/// withFormula, and applies only where the functor is per component.
template <class Arrange, class Use>
FIELDSTEP_INLINE void withConfinedFormula(const FieldOp& op, double time, Arrange arrange,
                                          Use use) {
  if (op.volumeCount == 0) return withFormula(op.formula, time, arrange, use);
  withFormula(op.formula, time, InLanes{}, [&]<class Inner>(const Inner& inner) {
    use(ConfinedFormula<Inner>{op, inner});
  });
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
