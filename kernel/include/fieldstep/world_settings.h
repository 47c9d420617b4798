#pragma once

#include "fieldstep/vec3.h"

namespace fieldstep {

enum class FieldSampling {
  PerSubstep,  ///< Fields see where the body stands in every substep.
  PerStep,     ///< Sampled once, at the step's start, and held. Cheaper, but springs gain energy.
};

enum class Integrator {
  SemiImplicitEuler,  ///< First order and symplectic.
  Leapfrog,           ///< Second order and symplectic, when fields are sampled per substep.
};

/// A body sleeps once it has been slow and steady for a while. Each threshold is >= 0.
struct SleepSettings {
  bool enabled = true;
  double linearThreshold = 0.01;   ///< m/s
  double angularThreshold = 0.01;  ///< rad/s
  double timeThreshold = 0.5;      ///< s

  friend constexpr bool operator==(const SleepSettings&, const SleepSettings&) = default;
};

struct ContactSettings {
  int iterations = 3;             ///< >= 1, in each substep
  double maxSeparationSpeed = 3;  ///< m/s, >= 0, at which overlaps are undone

  friend constexpr bool operator==(const ContactSettings&, const ContactSettings&) = default;
};

/// Which axes, as the sum of 1 for X, 2 for Y and 4 for Z.
enum class Axes { X = 1, Y, XY, Z, XZ, YZ, XYZ };

/// Space that wraps round: a body that leaves through one face comes in through the opposite one.
/// With `min` and `max` both at the origin, there is none.
struct PeriodicBox {
  Vec3 min{};
  Vec3 max{};  ///< Above `min` along those axes. The others are not read.
  Axes axes = Axes::XYZ;

  friend constexpr bool operator==(const PeriodicBox&, const PeriodicBox&) = default;
};

inline constexpr int kMostSubsteps = 65536;

/// docs/stepping.md gives the arithmetic behind each of these.
struct WorldSettings {
  double dt = 1.0 / 60;       ///< Seconds per step, > 0.
  int substeps = 4;           ///< >= 1: the least. A step takes more if its bodies need them.
  Vec3 gravity{0, -9.81, 0};  ///< m/s^2
  FieldSampling fieldSampling = FieldSampling::PerSubstep;
  Integrator integrator = Integrator::SemiImplicitEuler;
  bool stableDrag = false;  ///< Takes mild drag implicitly too, as stiff drag always is.
  SleepSettings sleep{};
  ContactSettings contacts{};
  /// 0, or >= `substeps`. A step that needs more takes that many, with a warning. With 0 it throws
  /// StepTooLong if it needs more than kMostSubsteps.
  int maxSubsteps = 0;
  PeriodicBox periodic{};
};

}  // namespace fieldstep
