#include "kernel/src/soft/soft_pins.h"

#include "kernel/src/collision/obstacles.h"
#include "kernel/src/motion/rigid_step.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

/// From the centre of mass to the anchor, for a body with that rotation.
Vec3 armOf(const BodyArena& bodies, std::size_t row, const Pin& pin, Quat rotation) {
  if (!bodies.isRigid(row)) return pin.point;
  return rotated(rotation, pin.point - bodies.rigid().centers[bodies.rigidRowOf(row)]);
}

/// The arm from a body's centre to its pin, after `seconds` of rotation. Not for kinematic bodies.
Vec3 armAfter(const BodyArena& bodies, std::size_t row, const Pin& pin, double seconds) {
  if (!bodies.isRigid(row)) return pin.point;
  const Quat now = bodies.rigid().rotation(bodies.rigidRowOf(row));
  const Vec3 spin = bodies.spinOf(row);
  return armOf(bodies, row, pin, seconds == 0 || spin == Vec3{} ? now : spun(now, spin, seconds));
}

/// The anchor's position at the end of the substep. The fused step has moved a dynamic body's
/// centre, but not rotated it.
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

/// An upper bound, over all directions, on the body's effective inverse mass at `arm`.
double inverseMassAt(const BodyArena& bodies, std::size_t row, Vec3 arm) {
  if (!bodies.isRigid(row)) return bodies.inverseMasses()[row];
  const Vec3 inverse = bodies.rigid().inverseMoments[bodies.rigidRowOf(row)];
  return bodies.inverseMasses()[row] + dot(arm, arm) * std::max({inverse.x, inverse.y, inverse.z});
}

/// Applies an impulse as if it had come before the body moved in this substep.
void strike(BodyArena& bodies, std::size_t row, Vec3 impulse, double h) {
  const Vec3 gain = impulse * bodies.inverseMasses()[row];
  bodies.velocities().set(row, bodies.velocities()[row] + gain);
  bodies.positions().set(row, bodies.positions()[row] + gain * h);
}

/// A ball joint: brings the particle and its anchor together, by opposite impulses.
void join(BodyArena& bodies, const Pin& pin, std::size_t particle, double h) {
  const std::size_t row = bodies.rowOf(pin.body);
  const Vec3 arm = armAfter(bodies, row, pin, h);
  const auto rotateBy = [&](Vec3 impulse) {
    return bodies.isRigid(row)
               ? spinGain(bodies.rigid(), bodies.rigidRowOf(row), cross(arm, impulse))
               : Vec3{};
  };
  // The columns of the joint's inverse effective mass matrix, scaled to about 1.
  const double mass = 1 / (bodies.inverseMasses()[particle] + bodies.inverseMasses()[row]);
  const auto column = [&](Vec3 axis) { return axis + cross(rotateBy(axis), arm) * mass; };
  const Vec3 x = column({1, 0, 0});
  const Vec3 y = column({0, 1, 0});
  const Vec3 z = column({0, 0, 1});
  const Vec3 gap = (bodies.positions()[particle] - bodies.positions()[row]) - arm;
  const Vec3 impulse = Vec3{dot(gap, cross(y, z)), dot(gap, cross(z, x)), dot(gap, cross(x, y))} *
                       (mass / (h * dot(x, cross(y, z))));
  strike(bodies, particle, -impulse, h);
  strike(bodies, row, impulse, h);
  if (bodies.isRigid(row)) bodies.editRigid().spins[bodies.rigidRowOf(row)] += rotateBy(impulse);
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

/// Joints that share a body disturb each other. A reverse pass corrects that without adding energy.
void SoftPins::joinAll(BodyArena& bodies, double h) const {
  for (const Hold& hold : holds_) {
    if (hold.yields) join(bodies, *hold.pin, hold.row, h);
  }
  for (auto hold = holds_.rbegin(); hold != holds_.rend(); ++hold) {
    if (hold->yields && sharers_[hold->pin->body.index] > 1) join(bodies, *hold->pin, hold->row, h);
  }
}

void SoftPins::beforeLinks(BodyArena& bodies, SoftRoster& roster, const WorldSettings& settings,
                           int substep) {
  const double h = settings.dt / settings.substeps;
  for (Hold& hold : holds_) {
    const Pin& pin = *hold.pin;
    double ofBody = 0;
    if (pin.body && bodies.rowOf(pin.body) < bodies.awakeCount()) {
      const std::size_t row = bodies.rowOf(pin.body);
      ofBody = inverseMassAt(bodies, row, armAfter(bodies, row, pin, 0)) * sharers_[pin.body.index];
    }
    const double own = bodies.inverseMasses()[hold.row];
    roster.inverseMasses[hold.place] = own * (ofBody / (own + ofBody));
    hold.yields = roster.inverseMasses[hold.place] != 0;
    if (hold.yields) continue;
    const Vec3 anchor = anchorAfter(bodies, pin, hold.position, settings, substep);
    bodies.velocities().set(hold.row, (anchor - hold.position) / h);
    bodies.positions().set(hold.row, anchor);
  }
  joinAll(bodies, h);
  for (Hold& hold : holds_) {
    hold.position = bodies.positions()[hold.row];
    hold.velocity = bodies.velocities()[hold.row];
  }
}

void SoftPins::afterLinks(BodyArena& bodies, const SoftRoster& roster, double h) const {
  // The links' impulse goes to the particle alone, and its joint passes that on.
  for (const Hold& hold : holds_) {
    if (!hold.yields) continue;
    const Vec3 impulse =
        (bodies.velocities()[hold.row] - hold.velocity) / roster.inverseMasses[hold.place];
    bodies.positions().set(hold.row, hold.position);
    bodies.velocities().set(hold.row, hold.velocity);
    strike(bodies, hold.row, impulse, h);
  }
  joinAll(bodies, h);
}

}  // namespace fieldstep::detail
