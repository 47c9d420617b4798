#include "fields/src/stiffness.h"

#include <cmath>

#include "fields/src/field_entries.h"
#include "layouts/src/checks.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {

Stiffness::Stiffness(const FieldEntries& entries, std::uint32_t groups, double from, double until) {
  for (const FieldEntry& entry : entries.inOrder) {
    const FieldOptions options = entry.effectiveOptions();
    if (!options.enabled || (options.groups & groups) == 0) continue;
    if (until < options.startTime || from >= options.stopTime) continue;
    const bool isTimed = from < options.startTime || until >= options.stopTime;
    if (isTimed) briefestWindow = std::min(briefestWindow, options.stopTime - options.startTime);

    const Formula& formula = entry.field.formula;
    const auto units = entry.units == Units::Force ? &PerMass::force : &PerMass::acceleration;
    hasFormulas |= formula.kind == kRoutineKind;
    hasFormulaDrag |= formula.kind == kRoutineKind && formula.drag > 0;
    hasNonlinearForce |= entry.field.compiled && entry.field.compiled->isNonlinearForce;
    hasHeat |= entry.field.isThermal();
    spring.*units += std::max(formula.springRate, 0.0);
    gyration.*units += formula.gyration;
    if (const auto* explosion = std::get_if<ExplosionParameters>(&entry.field.parameters)) {
      blast.*units += std::fabs(explosion->strength) / explosion->radius;
      longestBlast = std::max(longestBlast, explosion->duration);
    }
    PerMass& ownDrag = formula.isQuadratic ? quadraticDrag : drag;
    ownDrag.*units += std::max(formula.drag, 0.0);
    if (formula.isQuadratic && entry.field.air)
      windSpeed = std::max(windSpeed, lengthOf(entry.field.air->linear.target));
    if (formula.linear.form != Linear::Form::None && entry.field.volumes.empty() && !isTimed)
      steadyDrag.*units += formula.drag;
  }
  if (hasFormulaDrag) spring = {};
}

double Stiffness::springPace(double inverseMass, double damping) const {
  const double squared = spring.of(inverseMass);
  const double swing = std::sqrt(squared);
  const double friction = steadyDrag.of(inverseMass) + damping;
  return friction > swing ? squared / friction : swing;
}

double Stiffness::blastPace(double inverseMass) const {
  const double pace = std::sqrt(blast.of(inverseMass));
  return pace * longestBlast > 2 * kMostPhase ? pace : 0;
}

bool outrunsSampling(const Stiffness& stiffness, double seconds, Vec3View velocities,
                     const Attribute& masses) {
  if (stiffness.hasFormulas || stiffness.briefestWindow <= kBriefSamplings * seconds) return true;
  double lightest = masses.perRow == nullptr ? masses.shared : __builtin_inf();
  if (stiffness.drag.force != 0 || stiffness.quadraticDrag.force != 0 || stiffness.oscillates()) {
    for (std::size_t row = 0; masses.perRow != nullptr && row < velocities.size(); ++row) {
      if (masses.perRow[row] != 0) lightest = std::min(lightest, masses.perRow[row]);
    }
  }
  const double inverseMass = inverseOrZero(lightest);
  double squaredSpeed = 0;
  for (std::size_t row = 0; !stiffness.quadraticDrag.isZero() && row < velocities.size(); ++row)
    squaredSpeed = std::max(squaredSpeed, dot(velocities[row], velocities[row]));
  // A body at rest may be dropped into quadratic drag.
  constexpr double kEarthGravity = 9.81;
  const double speed = std::sqrt(squaredSpeed) + stiffness.windSpeed + kEarthGravity * seconds / 2;
  const double drag =
      stiffness.drag.of(inverseMass) + 2 * stiffness.quadraticDrag.of(inverseMass) * speed;
  const double pace =
      std::max(stiffness.springPace(inverseMass, 0), stiffness.gyration.of(inverseMass));
  return drag * seconds > kMildDrag || pace * seconds > kMostPhase;
}

}  // namespace fieldstep::detail
