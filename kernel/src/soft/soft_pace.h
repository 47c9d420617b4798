#pragma once

// How many cycles a soft body takes in a substep, and how stiff it is in them. A cycle is a step of
// an explicit integrator, so its length bounds the stiffness. docs/soft-bodies.md has the rules.

#include "fieldstep/world_settings.h"
#include "kernel/src/soft/node_pack.h"
#include "kernel/src/state/soft_body_list.h"

namespace fieldstep::detail {

/// Gives the shape's groups their `fastestMode`.
void findFastestModes(SoftTopology& shape);

/// What a world's settings allow.
struct CycleLimits {
  static CycleLimits of(const WorldSettings& settings);

  double longestSubstep = 0;  ///< s. Cycles are counted in one of these.
  int most = 1;
};

/// One body's elements, for one attempt at a substep.
struct SoftPlan {
  /// `mobility` is the greatest ratio of the shape's mass to a particle's own.
  SoftPlan(const SoftTopology& shape, const SoftPace& pace, double mobility, CycleLimits limits);
  SoftPlan() = default;

  int cycles = 1;
  /// With so many, nothing would be softened.
  double fullCycles = 1;
  double wantedCycles = 0;  ///< If the limit softens a group that should be as stated.
  double stiffness[kStiffnessGroups]{};
  double viscosity[kStiffnessGroups]{};
  /// The group is too stiff to step as stated, unless its strain shows that it has to be.
  bool isSoftened[kStiffnessGroups]{};
  bool softensLinks = false;      ///< Any group but that of volumes.
  double mostGrowth = kInfinity;  ///< The factor on the growth that would use up the budget.
  bool dampsJerks = false;        ///< Its springiness is false.
  bool relaxes = false;           ///< It is out of shape, and eases back.
  double modalDamping = 0;        ///< A damping ratio, for vibrations too slow for the viscosity.

  /// Of the kFlex hinges, which act once in a substep of `h` seconds.
  double flexViscosity(const SoftTopology& shape, double mobility, double h) const;
  bool dampsModes() const { return dampsJerks || modalDamping != 0; }
  /// The factor on all of a body's elastic forces that damps the vibration of their energy.
  /// Guests that swing with it bound the tally's `response`.
  double forceScale(const PackTally& tally, std::size_t lane, double h, double mostResponse) const;
};

/// What softening has cost one body, over one attempt.
class SofteningError {
 public:
  /// What acts on the body's island.
  struct Load {
    double weight = 0;   ///< N, from fields and gravity
    double kinetic = 0;  ///< J

    /// J that it can put into a body of that size
    double energyFor(double size) const;
  };

  /// After each `findForces`. If the plan softens links, the last must come after the last cycle,
  /// and be followed by `sumForces`.
  void see(const SoftTopology& shape, const SoftPlan& plan, const PackTally& tally,
           std::size_t lane);

  double worstStrain() const { return worstStrain_; }
  /// J: its energy at the start, if its strain was then more than softening may cause.
  double excessEnergy() const { return beganStrained_ ? startEnergy_ : 0; }
  /// Whether `review` will read the load.
  bool needsLoad(const SoftPlan& plan) const;
  /// Sets the pace of the next attempt, or of the next substep. Returns whether this one will do.
  bool review(const SoftTopology& shape, const SoftPlan& plan, Load load, CycleLimits limits,
              double h, int retries, SoftPace& pace);
  /// After that, if the limit has left it with a gross error. Otherwise 0.
  double wantedCycles() const { return wantedCycles_; }

 private:
  bool hasSeen_ = false;
  bool beganStrained_ = false;
  double startEnergy_ = 0;  // J in the softened groups, as is the next.
  double energy_ = 0;
  double sagEnergy_ = 0;  // J/m: the same, each part over the sag that it may cause.
  double force_ = 0;
  double strainError_ = 0;  // Over its tolerance.
  double volumeError_ = 0;
  double worstStrain_ = 0;
  double growth_ = 0;
  double wantedCycles_ = 0;
};

}  // namespace fieldstep::detail
