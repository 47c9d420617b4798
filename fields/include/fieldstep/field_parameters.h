#pragma once

#include <variant>

#include "fieldstep/vec3.h"

namespace fieldstep {

// The built-in fields. Every number must be finite. A field's value is in newtons or in m/s^2,
// according to the Units that it is registered with. docs/fields.md has the exact arithmetic.

/// The same value everywhere.
struct UniformParameters {
  Vec3 acceleration{0, -9.81, 0};
};

/// -coefficient * velocity.
struct DragParameters {
  double coefficient = 0;  ///< kg/s as a force, 1/s as an acceleration
};

/// coefficient * (wind - velocity).
struct WindParameters {
  Vec3 wind{};             ///< m/s
  double coefficient = 0;  ///< kg/s as a force, 1/s as an acceleration
};

/// Away from `center` by strength / distance^2. A negative strength attracts.
struct RadialParameters {
  Vec3 center{};
  double strength = 0;
  double minDistance = 0.01;  ///< m, > 0. The magnitude stops growing inside it.
};

/// Around the line through `center` along `axis`, right-handed, by strength / distance.
struct VortexParameters {
  Vec3 center{};
  Vec3 axis{0, 1, 0};  ///< Any length but zero.
  double strength = 0;
  double minDistance = 0.01;  ///< m, > 0. The magnitude stops growing inside it.
};

/// The curl of seeded lattice noise.
struct TurbulenceParameters {
  double seed = 0;       ///< Truncated, and reduced modulo 2^32.
  double frequency = 1;  ///< Lattice cells per metre, > 0.
  double amplitude = 1;
  Vec3 scroll{};  ///< m/s at which the pattern drifts.
};

/// Later versions add alternatives at the end.
using FieldParameters = std::variant<UniformParameters, DragParameters, WindParameters,
                                     RadialParameters, VortexParameters, TurbulenceParameters>;

enum class VolumeShape { Sphere, Box };

/// A region that confines a field. On its boundary and outside, the field is zero.
struct Volume {
  VolumeShape shape = VolumeShape::Sphere;
  Vec3 center{};
  double radius = 0;   ///< m, > 0 for a sphere
  Vec3 extents{};      ///< Half sizes in m, each > 0 for a box
  double falloff = 0;  ///< m, >= 0. The field fades in smoothly over this depth.
};

}  // namespace fieldstep
