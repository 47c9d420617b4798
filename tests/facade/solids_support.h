#pragma once

#include "tests/facade/contact_support.h"

namespace fieldstep::test {

/// A dynamic body of 1 kg.
inline Solid loose(PhysicsWorld& world, const Collider& collider, const Pose& start,
                   Vec3 velocity = {}) {
  return {world, {.type = Dynamic, .mass = 1, .linearVelocity = velocity}, {collider}, start};
}

inline constexpr Box kCrate{{0.5, 0.5, 0.5}};

/// A prism on six sides, 1 m tall, with a point inside each end.
inline ConvexHull nut() {
  std::vector<Vec3> points;
  for (const double y : {-0.5, 0.5}) {
    points.push_back({0.1, y, 0});
    for (int i = 0; i < 6; ++i)
      points.push_back({0.6 * std::cos(i * 1.047), y, 0.6 * std::sin(i * 1.047)});
  }
  return ConvexHull(points);
}

/// Four kinds of floor, whose tops are at y = 0 for 20 m each way.
inline Collider floorOfKind(int kind) {
  if (kind == 0) return {Box{{20, 1, 20}}, {{0, -1, 0}}};
  if (kind == 1) return {Plane{}};
  if (kind == 2) {
    return {TriangleMesh({{-20, 0, -20}, {20, 0, -20}, {20, 0, 20}, {-20, 0, 20}},
                         {{0, 1, 2}, {0, 3, 2}})};
  }
  return {Terrain(81, 81, std::vector<double>(std::size_t{81} * 81), 0.5), {{-20, 0, -20}}};
}

}  // namespace fieldstep::test
