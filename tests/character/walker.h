#pragma once

#include <numbers>

#include "tests/queries/support.h"

namespace fieldstep::test {

inline constexpr double kDt = 1.0 / 60;
inline constexpr double kGravity = 9.81;
inline constexpr double kRadius = 0.4;
inline constexpr double kHalfHeight = 0.5;
/// Well above the few microns by which a character may sink in.
inline constexpr double kClose = 1e-4;

constexpr double degrees(double angle) { return angle * std::numbers::pi / 180; }

/// A character in a world of its own. Its body's origin is its sole.
struct Walker {
  explicit Walker(Vec3 sole = {}, const CharacterSettings& settings = {})
      : body(
            world.addRigidBody({.type = BodyType::KinematicPosition, .pose = {sole}},
                               {{Capsule{kRadius, kHalfHeight}, {{0, kRadius + kHalfHeight, 0}}}})),
        controller(world, body, settings) {}

  void step(Vec3 velocity = {}) {
    controller.move(velocity, kDt);
    world.step();
  }

  /// Returns in how many of the steps it was in the air.
  int walk(Vec3 velocity, int steps) {
    int airborne = 0;
    for (; steps > 0; --steps) {
      step(velocity);
      airborne += controller.isGrounded() ? 0 : 1;
    }
    return airborne;
  }

  Vec3 sole() const { return world.position(body); }
  Vec3 axis() const { return rotate(world.pose(body).rotation, {0, 1, 0}); }
  Vec3 center() const { return sole() + axis() * (kRadius + kHalfHeight); }

  BodyHandle add(const Shape& shape, const Pose& pose = {}) {
    return addStatic(world, shape, pose);
  }
  BodyHandle addBlock(Vec3 min, Vec3 max) { return add(Box{(max - min) / 2}, {(min + max) / 2}); }

  World world{{.dt = kDt}};
  BodyHandle body;
  CharacterController controller;
};

/// Through the origin, rising toward +X.
inline Plane slopeOf(double angle) { return {{-std::sin(angle), std::cos(angle), 0}}; }

/// A line of points in the XY plane, drawn out 5 m to each side.
inline TriangleMesh ribbonOf(const std::vector<Vec3>& outline) {
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
  for (const Vec3 point : outline) {
    const auto next = static_cast<std::uint32_t>(vertices.size());
    vertices.insert(vertices.end(), {{point.x, point.y, -5}, {point.x, point.y, 5}});
    if (next == 0) continue;
    triangles.insert(triangles.end(), {{next - 2, next - 1, next}, {next, next - 1, next + 1}});
  }
  return {vertices, triangles};
}

}  // namespace fieldstep::test
