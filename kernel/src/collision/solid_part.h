#pragma once

// The convex parts of dynamic bodies. Use them in the standard floating-point mode.

#include "geometry/src/manifold.h"
#include "kernel/src/collision/path.h"
#include "kernel/src/collision/tolerances.h"
#include "kernel/src/state/world_data.h"

namespace fieldstep::detail {

/// m: what the tolerances of a convex shape's contacts are shares of. It is the inner radius, but
/// for a needle or a sheet.
inline double sizeOf(const Convex& shape) {
  return std::max(shape.innerRadius, shape.outerRadius * 0.03);
}

/// As a share of the smaller size: a solid and a body this near to it wake together. It is less
/// than the gap at which they sleep together, or they might wake each other for ever.
inline constexpr double kWakingGap = 0.8 * kSkin;

/// A ball, or one collider of a solid, where it stands.
struct SolidPart {
  static SolidPart ofBall(const BodyArena& bodies, std::size_t row);
  /// It has yet to be placed.
  static SolidPart of(const Collider& collider, std::uint32_t index, Vec3 centerOfMass);

  PlacedConvex placed() const { return {&shape, position, axes}; }
  /// Puts its body's centre of mass there.
  void place(Vec3 center, Quat bodyRotation);
  /// The furthest that its surface moves, in m, when its body turns by that many rad about each
  /// axis. To turn a round shape about its own axis moves nothing.
  double swingOf(Vec3 turn) const;
  bool hasFlatFaces() const { return shape.kind != Convex::Kind::Round; }
  /// m: that of a round shape, for rolling friction
  double rollingRadius() const { return isRevolved() ? shape.half.x : size; }
  bool isRevolved() const {
    return shape.kind != Convex::Kind::Box && shape.kind != Convex::Kind::Hull;
  }

  Convex shape;
  double size = 0;
  Vec3 position;
  Mat3 axes = diagonalMatrix(1, 1, 1);
  Vec3 arm;                 ///< From the centre of mass to `position`.
  BallTraits traits;        ///< With its index among the body's colliders.
  Pose offset;              ///< From the centre of mass, in the body's frame.
  std::uint64_t stamp = 0;  ///< Differs for another shape, or another offset.
};

/// Calls `visit(SolidPart)` for those of a ball or a solid.
template <class Visit>
void forEachPartOf(const WorldData& world, std::size_t row, Visit visit) {
  const BodyArena& bodies = world.bodies;
  if (bodies.isBall(row)) return visit(SolidPart::ofBall(bodies, row));
  const std::span<const Collider> colliders = collidersOf(world, bodies.handleAt(row));
  const std::size_t at = bodies.rigidRowOf(row);
  for (std::uint32_t index = 0; index < colliders.size(); ++index) {
    if (!collides(colliders[index]) || isHollow(colliders[index].shape)) continue;
    SolidPart part = SolidPart::of(colliders[index], index, bodies.rigid().centers[at]);
    part.place(bodies.positions()[row], bodies.rigid().rotation(at));
    visit(part);
  }
}

/// m from the centre of mass to a solid's furthest point
double outerRadiusOf(const WorldData& world, std::size_t row);

inline bool canPush(const BallTraits& a, const BallTraits& b) {
  return !a.sensor && !b.sensor && canMeet(a, b);
}

/// Whether `a` comes within kWakingGap of `b` on its move.
bool comesNear(const SolidPart& a, Vec3 move, double swing, const SolidPart& b,
               const PeriodicSpace& space);

}  // namespace fieldstep::detail
