#pragma once

#include <LinearMath/btTransform.h>

#include "fieldstep/rotation.h"

namespace fieldstep::detail {

inline btScalar toBullet(double number) { return static_cast<btScalar>(number); }
inline btVector3 toBullet(Vec3 v) { return {toBullet(v.x), toBullet(v.y), toBullet(v.z)}; }
inline Vec3 fromBullet(const btVector3& v) { return {v.x(), v.y(), v.z()}; }

inline btTransform toBullet(const Pose& pose) {
  const Quat q = pose.rotation;
  return btTransform(btQuaternion(toBullet(q.x), toBullet(q.y), toBullet(q.z), toBullet(q.w)),
                     toBullet(pose.position));
}

inline Pose fromBullet(const btTransform& frame) {
  const btQuaternion q = frame.getRotation();
  return {fromBullet(frame.getOrigin()), {q.x(), q.y(), q.z(), q.w()}};
}

}  // namespace fieldstep::detail
