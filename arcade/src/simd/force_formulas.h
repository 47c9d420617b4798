#pragma once

// The built-in forces. A force along one axis leaves the other component alone, even if it is NaN.

#include "arcade/src/kernels.h"
#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// The share of a difference in speed that air takes from a member in one update.
FIELDSTEP_INLINE Real gripOf(const arcade::ForceTerm& force, Real mass) {
  return atMost(Real(force.rate) / choose(mass > Real(0.0), mass, Real(1.0)), Real(1.0));
}

FIELDSTEP_INLINE Real pulledAlongAxis(const arcade::ForceTerm& force, double sign, Real v) {
  const Real faster = v + Real(force.rate * sign);
  return choose(faster * Real(sign) > Real(force.speed), Real(force.speed * sign), faster);
}

FIELDSTEP_INLINE void applyGravity(const arcade::ForceTerm& force, Real& dx, Real& dy) {
  if (force.ux == 0) {
    dy = pulledAlongAxis(force, force.uy, dy);
  } else if (force.uy == 0) {
    dx = pulledAlongAxis(force, force.ux, dx);
  } else {
    const Real ux(force.ux);
    const Real uy(force.uy);
    dx = dx + Real(force.rate) * ux;
    dy = dy + Real(force.rate) * uy;
    const Real along = dx * ux + dy * uy;
    const Mask tooFast = along > Real(force.speed);
    const Real excess = along - Real(force.speed);
    dx = choose(tooFast, dx - excess * ux, dx);
    dy = choose(tooFast, dy - excess * uy, dy);
  }
}

FIELDSTEP_INLINE void applyWind(const arcade::ForceTerm& force, Real grip, Real& dx, Real& dy) {
  const Real ux(force.ux);
  const Real uy(force.uy);
  const Real along = force.ux == 0 ? dy * uy : force.uy == 0 ? dx * ux : dx * ux + dy * uy;
  const Real gain = (Real(force.speed) - along) * grip;
  if (force.ux != 0) dx = dx + gain * ux;
  if (force.uy != 0) dy = dy + gain * uy;
}

FIELDSTEP_INLINE void applyTerm(const arcade::ForceTerm& force, Real mass, Real& dx, Real& dy) {
  switch (force.kind) {
    case arcade::ForceTerm::Kind::Gravity: return applyGravity(force, dx, dy);
    case arcade::ForceTerm::Kind::Wind: return applyWind(force, gripOf(force, mass), dx, dy);
    case arcade::ForceTerm::Kind::Atmosphere: {
      const Real grip = gripOf(force, mass);
      dx = dx - dx * grip;
      dy = dy - dy * grip;
    }
  }
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
