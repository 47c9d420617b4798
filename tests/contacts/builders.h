#pragma once

#include <vector>

#include "fieldstep/world.h"

namespace fieldstep::test {

inline constexpr double kGravity = 9.81;

enum class Kind { Particle, Sphere, Circle };

/// A particle, or a solid rigid body with the same attributes.
BodyHandle addBall(World& world, Kind kind, const BodyDef& ball);
BodyHandle addStatic(World& world, const Shape& shape, const Pose& pose = {},
                     const ContactProperties& contact = {});
BodyHandle addMoving(World& world, const Shape& shape, const Pose& pose, Vec3 velocity,
                     Vec3 angularVelocity = {}, const ContactProperties& contact = {});
/// A floor at y = 0, and four walls that far from the Y axis.
void addBin(World& world, double halfWidth);

/// A shape whose top is at the origin, with +Y as its normal there, when it stands at `offset`.
struct Slab {
  const char* name;
  Shape shape;
  Vec3 offset;
};

/// Of every shape that collides in three dimensions. The bounded solids are that thick.
std::vector<Slab> slabs(double thickness);

/// Flat, with that many square cells along X and along Z from the origin.
Terrain flatTerrain(std::size_t cells, double spacing);

}  // namespace fieldstep::test
