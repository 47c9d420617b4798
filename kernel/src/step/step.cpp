#include "kernel/src/step/step.h"

#include "fieldstep/world.h"
#include "kernel/src/motion/simd/wrapping.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {

void checkRoomForSteps(const Clock& clock, double dt, std::uint64_t taken, std::uint64_t steps) {
  if (steps > kMaxSteps - taken) {
    throw ParameterError(
        "steps", "is " + std::to_string(steps) + ", which would take the step count past 2^53");
  }
  if (steps != 0 && !isFinite(timesOfSteps(clock, dt, steps).second)) {
    throw ParameterError("steps", "would take the time past the largest double");
  }
}

const double* wrappedCopyOf(const double* positions, std::size_t count, const PeriodicSpace& space,
                            Column<Vec3>& copy) {
  if (!space.wraps) return positions;
  copy.clear();
  for (const Vec3 position : Vec3View(positions, count)) {
    scalar::Real3 place = scalar::spread(position);
    scalar::wrap(place, space);
    copy.push_back({place.x, place.y, place.z});
  }
  return reinterpret_cast<const double*>(copy.data());
}

double mildSpeedOf(const WorldSettings& settings, const Stiffness& stiffness, BodyBounds bodies) {
  constexpr double kRoundingRoom = 1 + 1e-9;
  const double damping = bodies.greatestDamping * kRoundingRoom;
  if (settings.integrator == Integrator::Leapfrog &&
      damping * settings.dt > scalar::kMildDamping * settings.substeps) {
    return -1;
  }
  if (stiffness.drag.isZero() && stiffness.quadraticDrag.isZero()) return kInfinity;

  const double inverseMass = inverseOrZero(bodies.lightestMass);
  const double spare = scalar::mildDragOf(settings) / scalar::samplingInterval(settings) -
                       stiffness.drag.of(inverseMass) * kRoundingRoom -
                       (scalar::dampingStiffensDrag(settings) ? damping : 0);
  if (!(spare > 0)) return -1;
  if (stiffness.quadraticDrag.isZero()) return kInfinity;
  return (spare / (stiffness.quadraticDrag.of(inverseMass) * kRoundingRoom) -
          scalar::unseenSpeedOf(settings)) /
         2;
}

}  // namespace fieldstep::detail
