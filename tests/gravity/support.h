#pragma once

#include "tests/facade/support.h"
#include "tests/support/random_gravity.h"

namespace fieldstep::test {

using enum GravityShape;
using enum GravityFalloff;
using enum GravityCombine;

/// A world's vector that no field in these tests gives, so it shows where none reaches.
inline constexpr Vec3 kAmbient{0.25, -0.5, 0.125};

/// Equal to any vector within `tolerance` of it.
struct Within {
  Vec3 value;
  double tolerance = 0;

  friend bool operator==(const Vec3& actual, const Within& expected) {
    return length(actual - expected.value) <= expected.tolerance;
  }
  friend std::ostream& operator<<(std::ostream& out, const Within& expected) {
    return out << "within " << expected.tolerance << " of " << expected.value;
  }
};

inline Vec3 unit(Vec3 vector) { return vector / length(vector); }

inline Vec3 toWorld(const Pose& frame, Vec3 point) {
  return frame.position + rotate(frame.rotation, point);
}

inline Vec3 toLocal(const Pose& frame, Vec3 point) {
  const Quat turn = frame.rotation;
  return rotate({-turn.x, -turn.y, -turn.z, turn.w}, point - frame.position);
}

inline Vec3 nearestOnSegment(Vec3 from, Vec3 to, Vec3 point) {
  const Vec3 along = to - from;
  if (along == Vec3{}) return from;
  return from + along * std::clamp(dot(point - from, along) / dot(along, along), 0.0, 1.0);
}

/// A field that gives `gravity` everywhere.
inline GravityField everywhere(Vec3 gravity, double priority = 0,
                               GravityCombine combine = Priority) {
  return {.shape = Direction,
          .strength = length(gravity),
          .direction = gravity,
          .priority = priority,
          .combine = combine};
}

/// The planet of radius 10 that the orbits go round.
inline GravityField planet(double range = 80) {
  return {.strength = 9.81, .falloff = InverseSquare, .radius = 10, .range = range};
}

/// `settings` under each integrator and each sampling.
inline std::vector<WorldSettings> everyScheme(WorldSettings settings) {
  std::vector<WorldSettings> schemes;
  for (const Integrator integrator : {Integrator::SemiImplicitEuler, Integrator::Leapfrog}) {
    for (const FieldSampling sampling : {FieldSampling::PerSubstep, FieldSampling::PerStep}) {
      settings.integrator = integrator;
      settings.fieldSampling = sampling;
      schemes.push_back(settings);
    }
  }
  return schemes;
}

inline std::string schemeName(const WorldSettings& settings) {
  return std::string(settings.integrator == Integrator::Leapfrog ? "leapfrog" : "Euler") +
         (settings.fieldSampling == FieldSampling::PerStep ? " per step" : " per substep");
}

}  // namespace fieldstep::test
