#include "facade/src/character/trapped_balls.h"

#include <tuple>

#include "kernel/src/queries/query_index.h"
#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {
namespace {

/// As shares of its radius. A ball that is free to move sinks less far into the capsule, and into
/// other balls.
constexpr double kJammed = 0.05;
constexpr double kCrushed = 0.08;
/// Cosines. The character treads on a ball that lies lower, and a ball slides off a wall that is
/// more oblique.
constexpr double kLeastLevel = 0.7;
constexpr double kLeastOpposed = 0.8;

/// Whether the ball in that row is being pressed into another that lies ahead of it.
bool isCrushed(const WorldState& world, std::size_t row, Vec3 ahead) {
  const BodyArena& bodies = world.bodies;
  const Vec3 center = bodies.positions()[row];
  const double radius = bodies.radii()[row];
  const SweptBox box(center, radius, {});
  bool crushed = false;
  QueryIndex::forEachBall(
      world, [&](const Bounds& bounds) { return box.reaches(bounds, 0); },
      [&](std::size_t other) {
        const BallTraits& traits = bodies.ballTraits()[other];
        const Vec3 offset = bodies.positions()[other] - center;
        const double depth = radius + bodies.radii()[other] - lengthOf(offset);
        crushed |= dot(offset, ahead) > 0 && depth > kCrushed * radius && !traits.sensor &&
                   canMeet(bodies.ballTraits()[row], traits);
      });
  return crushed;
}

}  // namespace

std::optional<TrappedBall> firstTrappedBall(const WorldState& world,
                                            const Surroundings& surroundings,
                                            const ContactProperties& contact, const Stance& stance,
                                            Vec3 walk) {
  if (walk == Vec3{}) return {};
  const BodyArena& bodies = world.bodies;
  const PlacedCapsule& capsule = stance.capsule;
  const double halfHeight = lengthOf(capsule.halfCore);
  const SweptBox swept(capsule.center, capsule.halfExtents(), walk);
  std::optional<TrappedBall> first;
  std::uint64_t firstId = 0;

  const auto consider = [&](std::size_t row) {
    const BallTraits& traits = bodies.ballTraits()[row];
    if (traits.sensor || !canMeet(contact, traits) || bodies.isSoft(row)) return;
    const PlacedCapsule ball{bodies.positions()[row], {}, bodies.radii()[row]};
    const Vec3 fromCenter = ball.center - capsule.center;
    const Vec3 offset =
        fromCenter - stance.up * std::clamp(dot(fromCenter, stance.up), -halfHeight, halfHeight);
    const double distance = lengthOf(offset);
    const double level = lengthOf(across(offset, stance.up)) / distance;
    if (!(level > kLeastLevel)) return;

    // In metres along `away`.
    const Vec3 away = across(offset, stance.up) / (level * distance);
    const double gap = (distance - capsule.radius - ball.radius) / level;
    const double closing = dot(walk, away);
    if (!(closing > std::max(gap, lengthOf(walk) * 1e-9))) return;
    double room = 0;
    if (gap > -kJammed * ball.radius && !isCrushed(world, row, away)) {
      const std::optional<Blocker> wall = surroundings.cast(ball, away * (closing - gap));
      if (!wall || -dot(wall->normal, away) < kLeastOpposed) return;
      room = wall->share * (closing - gap);
    }
    const double share = std::max(gap + room, 0.0) / closing;
    if (first && std::tie(first->share, firstId) < std::tie(share, bodies.ids()[row])) return;
    first = {share, -away};
    firstId = bodies.ids()[row];
  };
  QueryIndex::forEachBall(
      world, [&](const Bounds& bounds) { return swept.reaches(bounds, 1); }, consider);
  return first;
}

}  // namespace fieldstep::detail
