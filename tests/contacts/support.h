#pragma once

#include <vector>

#include "tests/support/support.h"

namespace fieldstep::test {

inline constexpr double kGravity = 9.81;
inline constexpr double kDt = 1.0 / 60;
inline constexpr ContactProperties kSlick{.friction = 0};
inline constexpr ContactProperties kElastic{.friction = 0, .restitution = 1};

/// The defaults, but for gravity.
inline constexpr WorldSettings kSpace{.gravity = {}};
/// The defaults, but for sleep.
inline constexpr WorldSettings kRestless{.sleep = {.enabled = false}};

/// Equal to what is no further from it than the tolerance.
template <class Value>
struct Near {
  Value value;
  double tolerance;
};
bool operator==(double actual, const Near<double>& expected);
bool operator==(Vec3 actual, const Near<Vec3>& expected);
std::ostream& operator<<(std::ostream& out, const Near<double>& expected);
std::ostream& operator<<(std::ostream& out, const Near<Vec3>& expected);

inline Near<double> near(double value, double tolerance) { return {value, tolerance}; }
inline Near<Vec3> near(Vec3 value, double tolerance) { return {value, tolerance}; }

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

std::vector<ContactEvent> eventsOf(const World& world);
/// In metres, by trying every pair.
double worstOverlap(const World& world, const std::vector<BodyHandle>& balls);
double topSpeed(const World& world, const std::vector<BodyHandle>& bodies);
std::size_t sleeperCount(const World& world);

}  // namespace fieldstep::test
