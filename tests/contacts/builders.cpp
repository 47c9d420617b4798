#include "tests/contacts/builders.h"

namespace fieldstep::test {

BodyHandle addBall(World& world, Kind kind, const BodyDef& ball) {
  if (kind == Kind::Particle) return world.addBody(ball);
  const bool flat = kind == Kind::Circle;
  const double moment = (flat ? 0.5 : 0.4) * ball.mass * ball.radius * ball.radius;
  std::vector<Collider> colliders(1);
  colliders[0].contact = ball.contact;
  if (flat) {
    colliders[0].shape.emplace<Circle>().radius = ball.radius;
  } else {
    colliders[0].shape.emplace<Sphere>().radius = ball.radius;
  }
  return world.addRigidBody(
      {.pose = {ball.position},
       .velocity = ball.velocity,
       .massProperties = {ball.mass,
                          {},
                          diagonalMatrix(flat ? 0 : moment, flat ? 0 : moment, moment)},
       .linearDamping = ball.linearDamping,
       .gravityScale = ball.gravityScale,
       .groups = ball.groups,
       .ccd = ball.ccd},
      std::move(colliders));
}

BodyHandle addStatic(World& world, const Shape& shape, const Pose& pose,
                     const ContactProperties& contact) {
  return world.addRigidBody({BodyType::Static, pose}, {{.shape = shape, .contact = contact}});
}

BodyHandle addMoving(World& world, const Shape& shape, const Pose& pose, Vec3 velocity,
                     Vec3 angularVelocity, const ContactProperties& contact) {
  return world.addRigidBody({BodyType::KinematicVelocity, pose, velocity, angularVelocity},
                            {{.shape = shape, .contact = contact}});
}

void addBin(World& world, double halfWidth) {
  addStatic(world, Plane{});
  for (const Vec3 inward : {Vec3{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}}) {
    addStatic(world, Plane{inward}, {inward * -halfWidth});
  }
}

Terrain flatTerrain(std::size_t cells, double spacing) {
  return {cells + 1, cells + 1, std::vector<double>((cells + 1) * (cells + 1)), spacing};
}

std::vector<Slab> slabs(double thickness) {
  const double half = thickness / 2;
  const Vec3 sunk{0, -half, 0};
  std::vector<Vec3> corners;
  for (const double x : {-2.0, 2.0}) {
    for (const double z : {-2.0, 2.0}) corners.insert(corners.end(), {{x, -half, z}, {x, half, z}});
  }
  const std::vector<Vec3> triangle{{-3, 0, -2}, {0, 0, 4}, {3, 0, -2}};
  const Terrain terrain = flatTerrain(4, 1);
  return {{"plane", Plane{}, {}},
          {"sphere", Sphere{half}, sunk},
          {"capsule", Capsule{half / 2, half / 2}, sunk},
          {"box", Box{{2, half, 2}}, sunk},
          {"cylinder", Cylinder{2, half}, sunk},
          {"hull", ConvexHull(corners), sunk},
          {"a triangle's front", TriangleMesh(triangle, {{0, 1, 2}}), {}},
          {"a triangle's back", TriangleMesh(triangle, {{0, 2, 1}}), {}},
          {"a mesh's inner edge", terrain.mesh(), {-2.5, 0, -2}},
          {"a terrain's face", terrain, {-2.25, 0, -1.5}},
          {"a terrain's vertex", terrain, {-2, 0, -2}}};
}

}  // namespace fieldstep::test
