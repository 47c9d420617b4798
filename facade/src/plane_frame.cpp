#include "facade/src/plane_frame.h"

#include "layouts/src/checks.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
PlaneFrame::PlaneFrame(const LocalPlane& plane) : origin_(plane.origin) {
  requireFinite("localPlane.origin", plane.origin);
  const Vec3 normal = unitVector("localPlane.normal", plane.normal);
  Vec3 x = unitVector("localPlane.xAxis", plane.xAxis.value_or(Vec3{1, 0, 0}));
  if (areParallel(x, normal)) {
    if (plane.xAxis) refuse("localPlane.xAxis", "at an angle to the normal", *plane.xAxis);
    x = {0, 1, 0};
  }
  x = unitVector("localPlane.xAxis", x - normal * dot(x, normal));
  const Vec3 y = unitVector("localPlane.xAxis", cross(normal, x));
  axes_ = {unitVector("localPlane.xAxis", cross(y, normal)), y, normal};
  rotation_ = rotationOfAxes(axes_);
}

Vec3 PlaneFrame::vectorToWorld(Vec3 vector) const {
  return isRotated() ? (axes_.x * vector.x + axes_.y * vector.y) + axes_.z * vector.z : vector;
}

Vec3 PlaneFrame::vectorFromWorld(Vec3 vector) const {
  return isRotated() ? Vec3{dot(vector, axes_.x), dot(vector, axes_.y), dot(vector, axes_.z)}
                     : vector;
}

Pose PlaneFrame::toWorld(const Pose& pose) const {
  const Vec3 offset = vectorToWorld(pose.position);
  return {origin_ == Vec3{} ? offset : origin_ + offset,
          isRotated() ? composed(rotation_, pose.rotation) : pose.rotation};
}

Pose PlaneFrame::fromWorld(const Pose& pose) const {
  return {vectorFromWorld(pose.position - origin_),
          isRotated() ? composed(inverseOf(rotation_), pose.rotation) : pose.rotation};
}

}  // namespace fieldstep::detail
