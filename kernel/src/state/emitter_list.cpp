#include "kernel/src/state/emitter_list.h"

#include <numbers>

#include "layouts/src/checks.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

void checkSpread(const char* name, Vec3 center, Vec3 spread) {
  for (const auto axis : kAxes) requireNonNegative(name, spread.*axis);
  if (!isFinite(center + spread) || !isFinite(center - spread) || !isFinite(spread + spread)) {
    refuse(name, "small enough to keep the particles finite", spread);
  }
}

void checkShape(const Emitter& emitter) {
  if (emitter.shape < EmitterShape::Box || emitter.shape > EmitterShape::Mesh)
    throw ParameterError("shape", "is not an EmitterShape");
  if (emitter.mesh.has_value() != (emitter.shape == EmitterShape::Mesh)) {
    throw ParameterError("mesh", emitter.mesh ? "is only for an emitter whose shape is a mesh"
                                              : "is needed, since the emitter's shape is a mesh");
  }
  checkSpread("positionSpread", emitter.particle.position, emitter.positionSpread);
  if (emitter.mesh && emitter.positionSpread != Vec3{})
    refuse("positionSpread", "zero, since the mesh gives the places", emitter.positionSpread);
}

void checkVelocities(const Emitter& emitter) {
  checkSpread("velocitySpread", emitter.particle.velocity, emitter.velocitySpread);
  if (!(emitter.coneAngle >= 0 && emitter.coneAngle <= std::numbers::pi * (1 + 1e-3)))
    refuse("coneAngle", "from 0 to pi, in radians", emitter.coneAngle);
  requireFinite("outwardSpeed", emitter.outwardSpeed);
  requireFinite("inheritedVelocity", emitter.inheritedVelocity);
}

void checkLifetime(const Emitter& emitter) {
  if (!(emitter.lifetime > 0)) refuse("lifetime", "greater than 0", emitter.lifetime);
  if (emitter.maxLifetime != 0 && !isFinite(emitter.lifetime))
    throw ParameterError("maxLifetime", "needs a finite lifetime, which is the least");
  if (emitter.maxLifetime != 0 &&
      !(emitter.maxLifetime >= emitter.lifetime && isFinite(emitter.maxLifetime)))
    refuse("maxLifetime", "finite, and no less than the least lifetime", emitter.maxLifetime);
  if (emitter.diesOnContact && emitter.particle.radius == 0)
    throw ParameterError("diesOnContact", "needs a radius: without one a particle touches nothing");
}

}  // namespace

void checkEmitter(const Emitter& emitter) {
  requireNonNegative("rate", emitter.rate);
  if (emitter.burst > SlotTable::kMaxSlots)
    refuse("burst", "no more than a world can hold", static_cast<double>(emitter.burst));
  if (std::isnan(emitter.startTime)) refuse("startTime", "a number", emitter.startTime);
  if (!(emitter.stopTime >= emitter.startTime))
    refuse("stopTime", "no earlier than the start", emitter.stopTime);
  checkBody(emitter.particle);
  checkShape(emitter);
  checkVelocities(emitter);
  checkLifetime(emitter);
}

std::shared_ptr<const std::vector<double>> summedAreasOf(const Emitter& emitter) {
  if (!emitter.mesh) return nullptr;
  const Vec3View vertices = emitter.mesh->vertices();
  std::vector<double> sums;
  double sum = 0;
  for (const auto& [a, b, c] : emitter.mesh->triangles())
    sums.push_back(sum +=
                   lengthOf(cross(vertices[b] - vertices[a], vertices[c] - vertices[a])) / 2);
  if (!(sum > 0 && isFinite(sum))) refuse("mesh", "of an area that is finite, and not 0", sum);
  return std::make_shared<const std::vector<double>>(std::move(sums));
}

Brood EmitterList::Entry::broodAt(double time, double dt) const {
  const auto shareAt = [&](double moment) { return std::clamp((moment - time) / dt, 0.0, 1.0); };
  const double opens = shareAt(definition.startTime);
  const double due = owed + definition.rate * dt * (shareAt(definition.stopTime) - opens);
  if (!(due < static_cast<double>(SlotTable::kMaxSlots))) {
    refuse("an emitter's rate", "low enough for the world to hold a step's particles",
           definition.rate);
  }
  const double whole = std::floor(due);
  const double count = std::max(whole + (due - whole >= 1 - kEmitterSlack ? 1 : 0), 0.0);
  return {opens < 1 - kEmitterSlack ? definition.burst : 0, static_cast<std::uint64_t>(count),
          opens, due - count};
}

void EmitterList::Entry::count(const Brood& brood) noexcept {
  made += brood.size();
  owed = brood.owed;
  definition.burst -= brood.burst;
  movedFrom.reset();
}

void EmitterList::reserveToCopy(const EmitterList& other) {
  inOrder.reserve(other.inOrder.size());
  slots.reserveToCopy(other.slots);
  lives.reserveToCopy(other.lives);
}

}  // namespace fieldstep::detail
