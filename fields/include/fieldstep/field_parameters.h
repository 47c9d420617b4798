#pragma once

#include <variant>

#include "fieldstep/vector_grid.h"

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

/// coefficient * |u| * u, where u = wind - velocity.
struct QuadraticDragParameters {
  double coefficient = 0;  ///< kg/m as a force, 1/m as an acceleration
  Vec3 wind{};             ///< m/s
};

/// Toward `center` by stiffness * (distance - restLength). Zero at the centre.
struct SpringParameters {
  Vec3 center{};
  double stiffness = 0;   ///< N/m as a force, 1/s^2 as an acceleration
  double restLength = 0;  ///< m, >= 0
};

/// velocity x (charge * field). A step applies it as a rotation, which keeps a body's speed.
struct MagneticParameters {
  Vec3 field{};       ///< T
  double charge = 1;  ///< C as a force, C/kg as an acceleration
};

/// Under a water plane: `strength` along its normal, and drag * (flow - velocity).
struct BuoyancyParameters {
  Vec3 point{};          ///< On the surface.
  Vec3 normal{0, 1, 0};  ///< Out of the water, of any length but zero.
  double strength = 0;   ///< The lift on a body that is fully under.
  double depth = 1;      ///< m, >= 0. Both terms grow linearly from the surface down to here.
  double drag = 0;       ///< kg/s as a force, 1/s as an acceleration
  Vec3 flow{};           ///< m/s
};

/// Away from `center` by strength * (1 - distance / radius), within the radius, while
/// time <= t < time + duration. It wakes sleepers without being asked to.
struct ExplosionParameters {
  Vec3 center{};
  double strength = 0;
  double radius = 1;      ///< m, > 0
  double time = 0;        ///< s
  double duration = 0.1;  ///< s, > 0
};

/// The grid's trilinear blend, times `scale`. Zero outside its box.
struct GridParameters {
  VectorGrid grid{};
  double scale = 1;
};

/// Wind whose velocity is the grid's blend, times `scale`. Zero outside its box.
struct GridWindParameters {
  VectorGrid grid{};
  double coefficient = 0;  ///< kg/s as a force, 1/s as an acceleration
  double scale = 1;
};

/// A magnetic field that is the grid's blend, times `scale`. Zero outside its box.
struct GridMagneticParameters {
  VectorGrid grid{};
  double charge = 1;  ///< C as a force, C/kg as an acceleration
  double scale = 1;
};

/// Later versions add alternatives at the end.
using FieldParameters =
    std::variant<UniformParameters, DragParameters, WindParameters, RadialParameters,
                 VortexParameters, TurbulenceParameters, QuadraticDragParameters, SpringParameters,
                 MagneticParameters, BuoyancyParameters, ExplosionParameters, GridParameters,
                 GridWindParameters, GridMagneticParameters>;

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
