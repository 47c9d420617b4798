#include "kernel/src/collision/solid_part.h"

#include <bit>

namespace fieldstep::detail {
namespace {

std::uint64_t stampOf(const Convex& shape, const Pose& offset) {
  const auto& [at, turned] = offset;
  auto mixed = static_cast<std::uint64_t>(shape.kind);
  for (const double number : {shape.half.x, shape.half.y, shape.half.z, shape.innerRadius,
                              shape.outerRadius, at.x, at.y, at.z, turned.x, turned.y, turned.z})
    mixed = std::rotl(mixed, 7) * 3 + std::bit_cast<std::uint64_t>(number);
  return mixed;
}

}  // namespace

SolidPart SolidPart::ofBall(const BodyArena& bodies, std::size_t row) {
  const BallTraits& traits = bodies.ballTraits()[row];
  const Convex sphere = Convex::ofSphere(bodies.radii()[row], traits.isFlat());
  return {.shape = sphere,
          .size = bodies.radii()[row],
          .position = bodies.positions()[row],
          .traits = traits,
          .stamp = stampOf(sphere, {})};
}

SolidPart SolidPart::of(const Collider& collider, std::uint32_t index, Vec3 centerOfMass) {
  SolidPart part{.shape = Convex::of(collider.shape),
                 .traits = traitsOf(collider.contact, {}),
                 .offset = collider.offset};
  if (part.offset.rotation != Quat{}) part.offset = checkedPose(part.offset);
  part.offset.position -= centerOfMass;
  part.size = sizeOf(part.shape);
  part.traits.collider = index;
  part.stamp = stampOf(part.shape, part.offset);
  return part;
}

void SolidPart::place(Vec3 center, Quat bodyRotation) {
  axes = axesOf(bodyRotation);
  arm = times(axes, offset.position);
  position = center + arm;
  if (offset.rotation != Quat{}) axes = axesOf(composed(bodyRotation, offset.rotation));
}

double SolidPart::swingOf(Vec3 turn) const {
  const double angle = lengthOf(isRevolved() ? cross(turn, axes.y) : turn);
  const double own = std::min(angle, 2.0) * (shape.outerRadius - shape.rounding());
  return arm == Vec3{} ? own : own + std::min(lengthOf(cross(turn, arm)), 2 * lengthOf(arm));
}

double outerRadiusOf(const WorldData& world, std::size_t row) {
  double radius = 0;
  forEachPartOf(world, row, [&](const SolidPart& part) {
    radius = std::max(radius, lengthOf(part.offset.position) + part.shape.outerRadius);
  });
  return radius;
}

bool comesNear(const SolidPart& a, Vec3 move, double swing, const SolidPart& b,
               const PeriodicSpace& space) {
  const double size = std::min(a.size, b.size);
  const double margin = size * kWakingGap + swing;
  const Vec3 position = space.nearestImage(b.position, a.position);
  return pathsMeet({a.position, move, a.shape.outerRadius + margin},
                   {position, {}, b.shape.outerRadius}) &&
         manifoldOf(a.placed(), {&b.shape, position, b.axes}, {move, margin, size * kSlop})
             .comesWithin(margin, move);
}

}  // namespace fieldstep::detail
