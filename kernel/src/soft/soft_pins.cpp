#include "kernel/src/soft/soft_pins.h"

#include "kernel/src/collision/obstacles.h"
#include "kernel/src/contacts/solid_bodies.h"
#include "kernel/src/motion/rigid_step.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

/// As a share of the body's radius of gyration.
constexpr double kMostGapOfPin = 0.05;

/// From the centre of mass to the anchor, for a body with that rotation.
Vec3 armOf(const BodyArena& bodies, std::size_t row, const Pin& pin, Quat rotation) {
  if (!bodies.isRigid(row)) return pin.point;
  return rotated(rotation, pin.point - bodies.rigid().centers[bodies.rigidRowOf(row)]);
}

Vec3 presentArmOf(const BodyArena& bodies, std::size_t row, const Pin& pin) {
  return armOf(bodies, row, pin,
               bodies.isRigid(row) ? bodies.rigid().rotation(bodies.rigidRowOf(row)) : Quat{});
}

/// The anchor's position at the end of the substep. It is not on an awake dynamic body.
Vec3 anchorAfter(const BodyArena& bodies, const Pin& pin, Vec3 start, const WorldSettings& settings,
                 int substep) {
  if (!pin.body) {
    const Vec3 goal = pin.point + pin.velocity * settings.dt;
    const int left = settings.substeps - substep;
    return left == 1 ? goal : start + (goal - start) / left;
  }
  const std::size_t row = bodies.rowOf(pin.body);
  if (bodies.typeOf(row) < BodyType::KinematicPosition) return presentAnchorOf(bodies, pin);
  const Pose center =
      kinematicCenterAt(bodies, bodies.rigidRowOf(row), settings, substep + 1, false);
  return center.position + armOf(bodies, row, pin, center.rotation);
}

/// Calls `visit(particle, start, anchor)` for the pins that no particle can pull on.
template <class Visit>
void forEachFixedPin(const AwakeBody& body, const BodyArena& bodies, const WorldSettings& settings,
                     int substep, Visit visit) {
  for (const Pin& pin : body.pins) {
    if (isOnAwakeDynamicBody(bodies, pin)) continue;
    const Vec3 start = body.startPositions[body.particleOf(pin)];
    visit(body.particleOf(pin), start, anchorAfter(bodies, pin, start, settings, substep));
  }
}

}  // namespace

bool isOnAwakeDynamicBody(const BodyArena& bodies, const Pin& pin) {
  return isOnDynamicBody(bodies, pin) && bodies.rowOf(pin.body) < bodies.awakeCount();
}

bool isOnDynamicBody(const BodyArena& bodies, const Pin& pin) {
  return pin.body && bodies.typeOf(bodies.rowOf(pin.body)) == BodyType::Dynamic;
}

Vec3 presentAnchorOf(const BodyArena& bodies, const Pin& pin) {
  if (!pin.body) return pin.point;
  const std::size_t row = bodies.rowOf(pin.body);
  return bodies.positions()[row] + presentArmOf(bodies, row, pin);
}

bool isDriven(const BodyArena& bodies, const Pin& pin) {
  if (!pin.body) return pin.velocity != Vec3{};
  const std::size_t row = bodies.rowOf(pin.body);
  return bodies.typeOf(row) >= BodyType::KinematicPosition && willMove(bodies, row);
}

void startPins(const AwakeBody& body, const BodyArena& bodies, const WorldSettings& settings,
               int substep) {
  forEachFixedPin(
      body, bodies, settings, substep, [&](std::size_t particle, Vec3 start, Vec3 anchor) {
        body.nodes.set(kVelocity, particle, (anchor - start) / (settings.dt / settings.substeps));
        body.nodes.set(kKick, particle, {});
        body.nodes.number(kInverseMass, particle) = 0;
      });
}

void endPins(const AwakeBody& body, const BodyArena& bodies, const WorldSettings& settings,
             int substep) {
  forEachFixedPin(body, bodies, settings, substep, [&](std::size_t particle, Vec3, Vec3 anchor) {
    body.nodes.set(kPosition, particle, anchor);
  });
}

void watchPins(const WorldData& world, SagWatch& sags) {
  const BodyArena& bodies = world.bodies;
  for (const Pin& pin : world.soft->pins) {
    if (!isOnAwakeDynamicBody(bodies, pin)) continue;
    const std::size_t row = bodies.rowOf(pin.body);
    if (!bodies.isSolid(row) && !world.joints->holds(pin.body)) continue;
    const double gap =
        lengthOf(bodies.positions()[bodies.rowOf(pin.particle)] - presentAnchorOf(bodies, pin));
    sags.seeShortfall(bodies.ids()[row],
                      std::sqrt(gap / (radiusOfGyration(bodies, row) * kMostGapOfPin)),
                      "to hold the soft body that is attached to it");
  }
}

void SoftJoint::start(const BodyArena& bodies) {
  arm_ = presentArmOf(bodies, guest_->row, *pin_);
  gap_ = body_->nodes.position(body_->particleOf(*pin_)) - guest_->node().position(0) - arm_;
}

void SoftJoint::foreseePull() {
  const std::size_t particle = body_->particleOf(*pin_);
  const double own = body_->nodes.inverseMass(particle);
  const double share = own != 0 ? own / (own + guest_->node().inverseMass(0)) : 0;
  pull_ = body_->nodes.vector(kForce, particle) * -share;
}

void SoftJoint::press(double seconds, double ago) const {
  body_->nodes.strike(body_->particleOf(*pin_), pull_ * seconds, ago);
}

void SoftJoint::solve(double h, double shareLeft) const {
  const SoftNodes& own = body_->nodes;
  const std::size_t particle = body_->particleOf(*pin_);
  const SoftNodes guest = guest_->node();
  const double inverseMass = own.inverseMass(particle) + guest.inverseMass(0);
  if (inverseMass == 0) return;
  // The impulse acts where the arm began the cycle, so that it does no work on a spin.
  const Vec3 arm = rotated(guest_->turned, arm_);
  const Vec3 endArm = guest_->spin == Vec3{} ? arm : rotated(spun({}, guest_->spin, h), arm);
  const Vec3 gap = own.position(particle) - guest.position(0) - endArm - gap_ * shareLeft;

  // The columns of the joint's inverse effective mass matrix, scaled to about 1.
  const auto column = [&](Vec3 axis) {
    return axis + cross(guest_->spinGain(cross(arm, axis)), arm) / inverseMass;
  };
  const Vec3 x = column({1, 0, 0});
  const Vec3 y = column({0, 1, 0});
  const Vec3 z = column({0, 0, 1});
  const Vec3 impulse = Vec3{dot(gap, cross(y, z)), dot(gap, cross(z, x)), dot(gap, cross(x, y))} /
                       (inverseMass * h * dot(x, cross(y, z)));
  own.strike(particle, -impulse, h);
  guest.strike(0, impulse, h);
  guest_->twist(cross(arm, impulse));
}

}  // namespace fieldstep::detail
