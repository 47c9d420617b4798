#pragma once

// The parts of a hand-written loop. bench/lists/hand_loops.cpp writes one such loop for each list
// of fields, with every parameter as a literal, so that the compiler folds the choices here away.

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "fieldstep/field_parameters.h"
#include "fieldstep/world_settings.h"

namespace fieldstep::bench::hand {

/// One array for each axis.
struct Bodies {
  double* positions[3];
  double* velocities[3];
  const double* masses;
  const double* inverseMasses;
  std::size_t count;
};

using Loop = void (*)(const Bodies& bodies, int substeps);

/// Adding it to anything is free.
inline constexpr Vec3 kNothing{-0.0, -0.0, -0.0};
inline constexpr Vec3 kUp{0, 1, 0};

struct Sums {
  Vec3 force = kNothing;
  double dragRate = -0.0;  ///< kg/s
  Vec3 magnetic = kNothing;
  Vec3 gravity{-0.0, WorldSettings{}.gravity.y, -0.0};
};

inline double lengthOf(Vec3 v) { return std::sqrt(dot(v, v)); }
inline double unlessZero(double test, double value) { return test == 0 ? 0 : value; }

inline Vec3 valueOf(UniformParameters f, Vec3 /*p*/, Vec3 /*v*/) { return f.acceleration; }

inline double rateOf(DragParameters f, Vec3 /*p*/, Vec3 /*v*/) { return f.coefficient; }
inline Vec3 valueOf(DragParameters f, Vec3 /*p*/, Vec3 v) { return v * -f.coefficient; }

inline double rateOf(WindParameters f, Vec3 /*p*/, Vec3 /*v*/) { return f.coefficient; }
inline Vec3 valueOf(WindParameters f, Vec3 /*p*/, Vec3 v) { return (f.wind - v) * f.coefficient; }

inline double rateOf(QuadraticDragParameters f, Vec3 /*p*/, Vec3 v) {
  return f.coefficient * lengthOf(f.wind - v);
}
inline Vec3 valueOf(QuadraticDragParameters f, Vec3 p, Vec3 v) {
  return (f.wind - v) * rateOf(f, p, v);
}

inline Vec3 valueOf(RadialParameters f, Vec3 p, Vec3 /*v*/) {
  const double d = lengthOf(p - f.center);
  const double soft = std::max(d, f.minDistance);
  return (p - f.center) * unlessZero(d, f.strength / (soft * soft * d));
}

inline Vec3 valueOf(VortexParameters f, Vec3 p, Vec3 /*v*/) {
  const Vec3 offset = p - f.center;
  const auto scale = [&](double d) {
    return unlessZero(d, f.strength / (std::max(d, f.minDistance) * d));
  };
  if (f.axis == kUp) {
    const double by = scale(std::sqrt(offset.z * offset.z + offset.x * offset.x));
    return {offset.z * by, -0.0, -(offset.x * by)};
  }
  const double length = lengthOf(f.axis);
  const Vec3 arm = cross({f.axis.x / length, f.axis.y / length, f.axis.z / length}, offset);
  return arm * scale(lengthOf(arm));
}

inline Vec3 valueOf(SpringParameters f, Vec3 p, Vec3 /*v*/) {
  if (f.restLength == 0) return (f.center - p) * f.stiffness;
  const double d = lengthOf(f.center - p);
  return (f.center - p) * unlessZero(d, f.stiffness * (1 - f.restLength / d));
}

/// The water is level.
inline double submerged(BuoyancyParameters f, Vec3 p) {
  return std::max(std::min((f.point.y - p.y) * (1 / f.depth), 1.0), 0.0);
}
inline double rateOf(BuoyancyParameters f, Vec3 p, Vec3 /*v*/) { return f.drag * submerged(f, p); }
inline Vec3 valueOf(BuoyancyParameters f, Vec3 p, Vec3 v) {
  return (Vec3{-0.0, f.strength, -0.0} + (f.flow - v) * f.drag) * submerged(f, p);
}

/// The blast lasts for the whole run.
inline Vec3 valueOf(ExplosionParameters f, Vec3 p, Vec3 /*v*/) {
  const double d = lengthOf(p - f.center);
  const double scale = f.strength * (1 - d * (1 / f.radius)) / d;
  return (p - f.center) * unlessZero(d < f.radius ? d : 0, scale);
}

inline double within(Volume volume, Vec3 p, double value) {
  const Vec3 offset = p - volume.center;
  const Vec3 gap =
      volume.extents - Vec3{std::abs(offset.x), std::abs(offset.y), std::abs(offset.z)};
  const double depth = volume.shape == VolumeShape::Sphere
                           ? volume.radius - lengthOf(offset)
                           : std::min(std::min(gap.x, gap.y), gap.z);
  if (volume.falloff == 0) return depth > 0 ? value : 0;
  const double u = std::max(std::min(depth / volume.falloff, 1.0), 0.0);
  return value * (u * u * (3 - 2 * u));
}
inline Vec3 within(Volume volume, Vec3 p, Vec3 value) {
  return {within(volume, p, value.x), within(volume, p, value.y), within(volume, p, value.z)};
}

/// An inverse-square gravity field that adds to the world's. A `range` of 0 is unlimited.
inline Vec3 pullOf(Vec3 center, double strength, double radius, double range, Vec3 p) {
  const double d = lengthOf(center - p);
  const double inverse = 1 / d;
  const double ratio = radius * inverse;
  const double pull =
      unlessZero(d, (d <= radius ? strength : strength * (ratio * ratio)) * inverse);
  return (center - p) * (range == 0 || d <= range ? pull : 0);
}

template <class List>
inline void stepBody(Vec3& p, Vec3& v, double mass, double inverseMass) {
  constexpr double kH = WorldSettings{}.dt / WorldSettings{}.substeps;
  if (List::kLeapfrog) p = p + v * (kH / 2);
  Sums sums = List::sumsAt(p, v, mass);
  if (List::kIsMagnetic) {  // Boris's rotation, as a force.
    const double gain = kH / 2 / mass;
    const Vec3 halfway = v + sums.force * gain + sums.gravity * (kH / 2);
    const Vec3 tangent = sums.magnetic * gain;
    sums.force = sums.force + cross(halfway + cross(halfway, tangent), sums.magnetic) *
                                  (1 / (1 + dot(tangent, tangent)));
  }
  Vec3 a = sums.force * inverseMass + sums.gravity;
  if (List::kLeapfrog && List::kHasDrag) {
    const double divisor = 1 + kH / 2 * sums.dragRate * inverseMass;
    a = {a.x / divisor, a.y / divisor, a.z / divisor};
  }
  v = v + a * kH;
  p = p + v * (List::kLeapfrog ? kH / 2 : kH);
}

template <class List>
[[gnu::noinline, gnu::flatten]] void stepAxes(double* __restrict x, double* __restrict y,
                                              double* __restrict z, double* __restrict vx,
                                              double* __restrict vy, double* __restrict vz,
                                              const double* __restrict masses,
                                              const double* __restrict inverses,
                                              std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    Vec3 p{x[i], y[i], z[i]};
    Vec3 v{vx[i], vy[i], vz[i]};
    stepBody<List>(p, v, List::kOwnMasses ? masses[i] : 1, List::kOwnMasses ? inverses[i] : 1);
    x[i] = p.x;
    y[i] = p.y;
    z[i] = p.z;
    vx[i] = v.x;
    vy[i] = v.y;
    vz[i] = v.z;
  }
}

/// Takes 256 bodies at a time through all the substeps.
template <class List>
void stepInBlocks(const Bodies& bodies, int substeps) {
  constexpr std::size_t kBlock = 256;
  const auto& [p, v, masses, inverses, count] = bodies;
  for (std::size_t at = 0; at < count; at += kBlock) {
    for (int substep = 0; substep < substeps; ++substep) {
      stepAxes<List>(p[0] + at, p[1] + at, p[2] + at, v[0] + at, v[1] + at, v[2] + at, masses + at,
                     inverses + at, std::min(kBlock, count - at));
    }
  }
}

/// A user's own field: a double well along X, with a twist.
inline Vec3 polynomial(Vec3 p, Vec3 /*v*/) {
  return {p.x * (0.1 - 1e-4 * (p.x * p.x)), 1e-3 * (p.x * p.z) - 0.2 * p.y, -0.1 * p.z};
}

}  // namespace fieldstep::bench::hand
