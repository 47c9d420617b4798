#pragma once

// How quickly a list of fields can change a body's motion, which decides how it must be stepped.
// Call these in the standard floating-point mode.

#include "fields/src/field_op.h"

namespace fieldstep::detail {

struct FieldEntries;

/// Drag is mild while a sampling takes no more than this share of a body's speed through it.
inline constexpr double kMildDrag = 0.25;
/// rad. A substep that takes no more of a swing or a gyration keeps its size to 1%.
inline constexpr double kMostPhase = 0.25;
/// A window is brief if it lasts no more samplings, so that whole ones could be off by 1%.
inline constexpr double kBriefSamplings = 100;

/// A sum of coefficients, kept apart by their units.
struct PerMass {
  double force = 0;
  double acceleration = 0;

  double of(double inverseMass) const {
    return force == 0 ? acceleration : force * inverseMass + acceleration;
  }
  bool isZero() const { return force == 0 && acceleration == 0; }
};

/// Bounds on the built-in entries that may act on a body in `groups`, at some time from `from` to
/// `until`. They hold wherever the body is.
struct Stiffness {
  Stiffness() = default;
  Stiffness(const FieldEntries& entries, std::uint32_t groups, double from, double until);

  bool oscillates() const { return !spring.isZero() || !gyration.isZero(); }
  /// 1/s: how fast a body swings on the springs, or creeps if drag is too thick for that.
  double springPace(double inverseMass, double damping) const;
  /// 1/s: how fast explosions throw a body across their reach, or 0 if they are over before that.
  double blastPace(double inverseMass) const;

  bool hasFormulas = false;
  bool hasFormulaDrag = false;  ///< The springs are then left to FieldPlan::pace, which sees it.
  bool hasHeat = false;
  bool hasNonlinearForce = false;
  PerMass drag;
  PerMass steadyDrag;  ///< The least that acts at every place and time.
  PerMass quadraticDrag;
  PerMass spring;
  PerMass gyration;
  PerMass blast;                            ///< Strength over radius.
  double longestBlast = 0;                  ///< s
  double windSpeed = 0;                     ///< m/s, of the fastest air of quadratic drag
  double briefestWindow = __builtin_inf();  ///< s, of those that open or close in that time
};

/// Whether those bodies would go wrong if their totals were held for that many seconds.
bool outrunsSampling(const Stiffness& stiffness, double seconds, Vec3View velocities,
                     const Attribute& masses);

}  // namespace fieldstep::detail
