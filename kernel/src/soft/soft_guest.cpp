#include "kernel/src/soft/soft_guest.h"

#include "kernel/src/motion/rigid_step.h"
#include "layouts/src/checks.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {

SoftGuest::SoftGuest(const BodyArena& bodies, std::uint32_t ownRow, bool isHeld)
    : row(ownRow),
      isAttached(isHeld),
      isSolid(bodies.isSolid(ownRow)),
      radius(bodies.radii()[ownRow]) {}

void SoftGuest::noteStart(const BodyArena& bodies) {
  startPosition_ = bodies.positions()[row];
  startVelocity_ = bodies.velocities()[row];
}

void SoftGuest::load(const BodyArena& bodies, double h) {
  const SoftNodes own = node();
  own.set(kPosition, 0, startPosition_);
  own.set(kVelocity, 0, startVelocity_);
  own.set(kKick, 0, bodies.velocities()[row] - startVelocity_);
  own.number(kInverseMass, 0) =
      bodies.inverseMasses()[row] / (1 + h * bodies.linearDampings()[row]);
  spin = bodies.spinOf(row);
  turned = {};
  nudge = lastTurn = borneImpulse_ = borneSpin_ = {};
  isDisturbed_ = isAttached;
  isBorne_ = false;
  for (Support& support : supports) support.impulse = 0;
  if (!bodies.isRigid(row)) return;
  const std::size_t at = bodies.rigidRowOf(row);
  const auto column = [&](Vec3 axis) { return detail::spinGain(bodies.rigid(), at, axis); };
  inverseInertia_ = {column({1, 0, 0}), column({0, 1, 0}), column({0, 0, 1})};
  const Vec3 inverse = bodies.rigid().inverseMoments[at];
  rimInverseMass = std::max({inverse.x, inverse.y, inverse.z}) * radius * radius;
  startRotation_ = bodies.rigid().rotation(at);
  placeParts();
}

void SoftGuest::placeParts() {
  if (parts.empty()) return;
  const Quat rotation = composed(turned, startRotation_);
  for (GuestPart& part : parts) part.place(node().position(0), rotation);
}

Vec3 SoftGuest::spinGain(Vec3 angularImpulse) const {
  return inverseInertia_.x * angularImpulse.x + inverseInertia_.y * angularImpulse.y +
         inverseInertia_.z * angularImpulse.z;
}

void SoftGuest::advance(double h, double kickShare) {
  const SoftNodes own = node();
  own.add(kVelocity, 0, own.vector(kKick, 0) * kickShare);
  freeVelocity_ = own.velocity(0);
  own.add(kPosition, 0, freeVelocity_ * h);
}

void SoftGuest::restOnSupports(double h) {
  const SoftNodes own = node();
  if (own.inverseMass(0) == 0) return;
  for (Support& support : supports) {
    const double sinking = dot(startVelocity_ - own.velocity(0), support.normal);
    if (!(sinking > 0)) continue;
    support.impulse += sinking / own.inverseMass(0);
    own.strike(0, support.normal * (sinking / own.inverseMass(0)), h);
  }
}

double SoftGuest::endCycle(double h) {
  if (isSolid) {
    lastTurn = spin * h + std::exchange(nudge, {});
    turned = spun(turned, lastTurn, 1);
    placeParts();
  } else if (isAttached && spin != Vec3{}) {
    turned = spun(turned, spin, h);
  }
  const Vec3 acceleration = (node().velocity(0) - freeVelocity_) / h;
  const bool isFree = supports.empty() && !isBorne_ && node().inverseMass(0) != 0;
  return isFree ? dot(acceleration, acceleration) / node().inverseMass(0) : 0;
}

void SoftGuest::store(BodyArena& bodies, double h) {
  if (!isDisturbed_) return;
  // The contact solver is left to find the supports' impulses itself.
  const SoftNodes own = node();
  for (const Support& support : supports) own.strike(0, support.normal * -support.impulse, h);
  if (isBorne_) {
    own.strike(0, -borneImpulse_, h);
    spin -= borneSpin_;
  }
  bodies.positions().set(row, own.position(0));
  bodies.velocities().set(row, own.velocity(0));
  if (!bodies.isRigid(row)) return;
  RigidArena& rigid = bodies.editRigid();
  const std::size_t at = bodies.rigidRowOf(row);
  rigid.spins[at] = spin;
  // What bears it has found it as it stood, and it must not be turned into that.
  if ((isAttached || isSolid) && !isBorne_ && turned != Quat{}) storeTurn(rigid, at, h);
}

void SoftGuest::storeTurn(RigidArena& rigid, std::size_t at, double h) const {
  // The step goes on to turn it by its final spin.
  const Quat rotation = spun(composed(turned, rigid.rotation(at)), spin, -h);
  if (!isSolid) return rigid.setRotation(at, rotation);

  // Its inertia turns too, and its angular momentum must not.
  const Quat axes = composed(rigid.rotation(at), rigid.inertia(at).axes);
  const Vec3 inverse = rigid.inverseMoments[at];
  Vec3 momentum = rotated(inverseOf(axes), spin);
  for (const auto axis : kAxes) momentum.*axis *= inverseOrZero(inverse.*axis);
  momentum = rotated(axes, momentum);
  const Vec3 before = detail::spinGain(rigid, at, momentum);
  rigid.setRotation(at, rotation);
  rigid.spins[at] += detail::spinGain(rigid, at, momentum) - before;
}

}  // namespace fieldstep::detail
