#include "bullet/src/solver/body.h"

#include "bullet/src/convert.h"
#include "geometry/src/convex_parts.h"
#include "kernel/src/motion/rigid_step.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail::bullet {
namespace {

/// From its origin to its furthest point.
double radiusOf(const Part& part) {
  if (part.triangles == nullptr) return part.convex.outerRadius;
  const Bounds& bounds = part.triangles->bounds();
  return (lengthOf(bounds.min + bounds.max) + lengthOf(bounds.max - bounds.min)) / 2;
}

}  // namespace

Part::Part(Body& owner, std::uint32_t place, const Collider& own)
    : body(&owner),
      index(place),
      collider(own),
      convex(Convex::of(collider.shape)),
      triangles(trianglesOf(shapeQueryOf(collider, {}))) {}

double Part::swing(double seconds) const {
  constexpr double kAcross = 2;  // No rotation moves a point further than this many radii.
  const double arm = radius - convex.rounding();
  return std::max(arm, 0.0) * std::min(body->solved.spin.length() * seconds, kAcross);
}

Stance stanceOf(const BodyArena& bodies, BodyHandle body) {
  const std::size_t row = bodies.rowOf(body);
  const std::size_t at = bodies.rigidRowOf(row);
  const RigidArena& rigid = bodies.rigid();
  return {{bodies.positions()[row], rigid.rotation(at)},
          rigid.centers[at],
          bodies.masses()[row],
          rigid.modes[at].type};
}

btVector3 Body::armTo(const btVector3& point) const {
  return point - toBullet(stance.center.position);
}

void Body::place(const Stance& now) {
  stance = now;
  const Pose frame{centerOfMassAt(now.center, -now.localCenter), now.center.rotation};
  for (Part& part : parts) {
    if (!part.collides()) continue;
    part.query = shapeQueryOf(part.collider, frame);
    part.axes = axesOf(part.query.pose.rotation);
    if (part.isPlane()) continue;
    part.radius = lengthOf(part.collider.offset.position - now.localCenter) + radiusOf(part);
  }
}

}  // namespace fieldstep::detail::bullet
