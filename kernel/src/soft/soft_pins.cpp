#include "kernel/src/soft/soft_pins.h"

#include "kernel/src/contacts/in_order.h"
#include "kernel/src/contacts/obstacles.h"
#include "kernel/src/rigid_step.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

/// From the centre of mass to the anchor, for a body with that rotation.
Vec3 armOf(const BodyArena& bodies, std::size_t row, const Pin& pin, Quat rotation) {
  if (!bodies.isRigid(row)) return pin.point;
  return rotated(rotation, pin.point - bodies.rigid().centers[bodies.rigidRowOf(row)]);
}

/// Of a body that is not kinematic, once it has turned for that long.
Vec3 armAfter(const BodyArena& bodies, std::size_t row, const Pin& pin, double seconds) {
  if (!bodies.isRigid(row)) return pin.point;
  const Quat now = bodies.rigid().rotation(bodies.rigidRowOf(row));
  const Vec3 spin = bodies.spinOf(row);
  return armOf(bodies, row, pin, seconds == 0 || spin == Vec3{} ? now : spun(now, spin, seconds));
}

/// At the end of the substep. The fused step has moved a dynamic body's centre, but not turned it.
Vec3 anchorAfter(const BodyArena& bodies, const Pin& pin, Vec3 start, const WorldSettings& settings,
                 int substep) {
  if (!pin.body) {
    const Vec3 goal = pin.point + pin.velocity * settings.dt;
    const int left = settings.substeps - substep;
    return left == 1 ? goal : start + (goal - start) / left;
  }
  const std::size_t row = bodies.rowOf(pin.body);
  if (bodies.typeOf(row) < BodyType::KinematicPosition) {
    return bodies.positions()[row] + armAfter(bodies, row, pin, settings.dt / settings.substeps);
  }
  const Pose center =
      kinematicCenterAt(bodies, bodies.rigidRowOf(row), settings, substep + 1, false);
  return center.position + armOf(bodies, row, pin, center.rotation);
}

/// No impulse there, in any direction, moves the anchor more than this says.
double inverseMassAt(const BodyArena& bodies, std::size_t row, Vec3 arm) {
  if (!bodies.isRigid(row)) return bodies.inverseMasses()[row];
  const Vec3 inverse = bodies.rigid().inverseMoments[bodies.rigidRowOf(row)];
  return bodies.inverseMasses()[row] + dot(arm, arm) * std::max({inverse.x, inverse.y, inverse.z});
}

/// As if it had come before the body moved in this substep.
void strike(BodyArena& bodies, const Pin& pin, Vec3 impulse, double h) {
  const std::size_t row = bodies.rowOf(pin.body);
  const Vec3 gain = impulse * bodies.inverseMasses()[row];
  bodies.velocities().set(row, bodies.velocities()[row] + gain);
  bodies.positions().set(row, bodies.positions()[row] + gain * h);
  if (!bodies.isRigid(row)) return;
  const std::size_t at = bodies.rigidRowOf(row);
  const Vec3 arm = armAfter(bodies, row, pin, 0);
  bodies.editRigid().spins[at] += spinGain(bodies.rigid(), at, cross(arm, impulse));
}

}  // namespace

bool isOnDynamicBody(const BodyArena& bodies, const Pin& pin) {
  return pin.body && bodies.typeOf(bodies.rowOf(pin.body)) == BodyType::Dynamic;
}

Vec3 presentAnchorOf(const BodyArena& bodies, const Pin& pin) {
  if (!pin.body) return pin.point;
  const std::size_t row = bodies.rowOf(pin.body);
  return bodies.positions()[row] + armAfter(bodies, row, pin, 0);
}

bool isDriven(const BodyArena& bodies, const Pin& pin) {
  if (!pin.body) return pin.velocity != Vec3{};
  const std::size_t row = bodies.rowOf(pin.body);
  return bodies.typeOf(row) >= BodyType::KinematicPosition && willMove(bodies, row);
}

void SoftPins::beforeKick(const BodyArena& bodies, const SoftRoster& roster) {
  holds_.clear();
  for (const SoftRoster::Body& body : roster.bodies) {
    for (const Pin& pin : body.pins) {
      const std::size_t place = body.first + (pin.particleId - body.entry->firstId);
      holds_.push_back({&pin, place, roster.rows[place], bodies.positions()[roster.rows[place]]});
      if (!pin.body) continue;
      resizeAmply(sharers_, std::max<std::size_t>(sharers_.size(), pin.body.index + 1));
      sharers_[pin.body.index] = 0;
    }
  }
  for (const Hold& hold : holds_) {
    if (hold.pin->body) ++sharers_[hold.pin->body.index];
  }
}

void SoftPins::beforeLinks(BodyArena& bodies, SoftRoster& roster, const WorldSettings& settings,
                           int substep) {
  const double h = settings.dt / settings.substeps;
  // What the fields gave a particle, it shares with its body.
  for (Hold& hold : holds_) {
    const Pin& pin = *hold.pin;
    if (!pin.body || bodies.rowOf(pin.body) >= bodies.awakeCount()) continue;
    const std::size_t row = bodies.rowOf(pin.body);
    const Vec3 arm = armAfter(bodies, row, pin, 0);
    hold.bodyInverseMass = inverseMassAt(bodies, row, arm) * sharers_[pin.body.index];
    const double own = bodies.inverseMasses()[hold.row];
    const Vec3 carried = bodies.velocities()[row] + cross(bodies.spinOf(row), arm);
    const Vec3 impulse = (bodies.velocities()[hold.row] - carried) / (own + hold.bodyInverseMass);
    hold.velocity = bodies.velocities()[hold.row] - impulse * own;
    strike(bodies, pin, impulse, h);
  }
  for (const Hold& hold : holds_) {
    const Vec3 anchor = anchorAfter(bodies, *hold.pin, hold.start, settings, substep);
    const double own = bodies.inverseMasses()[hold.row];
    const bool yields = hold.bodyInverseMass != 0;
    bodies.positions().set(hold.row, anchor);
    bodies.velocities().set(hold.row, yields ? hold.velocity : (anchor - hold.start) / h);
    roster.inverseMasses[hold.place] = own * (hold.bodyInverseMass / (own + hold.bodyInverseMass));
  }
}

void SoftPins::afterLinks(BodyArena& bodies, double h) const {
  for (const Hold& hold : holds_) {
    if (hold.bodyInverseMass == 0) continue;
    strike(bodies, *hold.pin,
           (bodies.velocities()[hold.row] - hold.velocity) / hold.bodyInverseMass, h);
  }
  for (const Hold& hold : holds_) {
    if (hold.bodyInverseMass == 0) continue;
    const std::size_t row = bodies.rowOf(hold.pin->body);
    bodies.positions().set(hold.row, bodies.positions()[row] + armAfter(bodies, row, *hold.pin, h));
  }
}

}  // namespace fieldstep::detail
