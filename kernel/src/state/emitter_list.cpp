#include "kernel/src/state/emitter_list.h"

#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

void checkSpread(const char* name, Vec3 center, Vec3 spread) {
  for (const auto axis : kAxes) requireNonNegative(name, spread.*axis);
  if (!isFinite(center + spread) || !isFinite(center - spread) || !isFinite(spread + spread)) {
    refuse(name, "small enough to keep the particles finite", spread);
  }
}

}  // namespace

void checkEmitter(const Emitter& emitter) {
  requireNonNegative("rate", emitter.rate);
  if (!(emitter.lifetime > 0)) refuse("lifetime", "greater than 0", emitter.lifetime);
  checkBody(emitter.particle);
  checkSpread("positionSpread", emitter.particle.position, emitter.positionSpread);
  checkSpread("velocitySpread", emitter.particle.velocity, emitter.velocitySpread);
}

void EmitterList::reserveToCopy(const EmitterList& other) {
  inOrder.reserve(other.inOrder.size());
  slots.reserveToCopy(other.slots);
  mortals.reserve(grownCapacity(mortals.capacity(), other.mortals.size()));
}

}  // namespace fieldstep::detail
