#pragma once

// How many substeps a step takes. The choice follows from the state alone. Call these in the
// standard floating-point mode.

#include "fields/src/field_entries.h"
#include "fields/src/stiffness.h"
#include "fieldstep/world_settings.h"

namespace fieldstep::detail {

/// The greatest need so far. Of equal ones it keeps that of the lowest id.
struct SubstepNeed {
  double count = 0;
  std::uint64_t id = 0;
  const char* cause = "";  ///< Completes "needs 99 substeps".

  void include(const SubstepNeed& other) {
    if (other.count > count || (other.count == count && other.id < id)) *this = other;
  }
};

inline int mostSubstepsOf(const WorldSettings& settings) {
  return settings.maxSubsteps != 0 ? settings.maxSubsteps
                                   : std::max(kMostSubsteps, settings.substeps);
}

/// The most substeps that those fields could make a step take.
double mostSubstepsFor(const Stiffness& stiffness, const WorldSettings& settings,
                       double lightestMass);
/// False if no body can need more than the least.
bool mayNeedSubsteps(const Stiffness& stiffness, const WorldSettings& settings,
                     double lightestMass);

/// What springs, explosions and magnetic fields ask of the step from `time` on, body by body.
class FieldNeeds {
 public:
  FieldNeeds(const FieldList& fields, double time, double dt)
      : entries_(FieldListAccess::inside(fields)), time_(time), dt_(dt) {}

  void see(std::uint64_t id, double inverseMass, double damping, std::uint32_t groups);
  void include(const SubstepNeed& other) { greatest_.include(other); }
  /// As the function of that name. More substeps are of use only if each has its own sampling.
  WorldSettings settingsToMeet(const WorldSettings& settings, const char* noun, bool& warned) const;

 private:
  const FieldEntries& entries_;
  double time_;
  double dt_;
  std::uint32_t groups_ = 0;
  Stiffness stiffness_;  // For those groups.
  SubstepNeed greatest_;
};

/// If the need is out of reach, this throws StepTooLong, or warns unless it has `warned`. `noun`
/// stands before an id.
void checkReach(const SubstepNeed& need, const WorldSettings& settings, const char* noun,
                bool& warned);
/// The settings of a step with that need, whose reach it checks.
WorldSettings settingsToMeet(const SubstepNeed& need, WorldSettings settings, const char* noun,
                             bool& warned);

}  // namespace fieldstep::detail
