#include "facade/src/character/pushing.h"

namespace fieldstep::detail {
namespace {

/// The weight is steady once it is within this share of its final value.
constexpr double kSteadyWeight = 0.01;
/// A sine. What lies more nearly overhead is not walked into.
constexpr double kLeastLevel = 0.05;

/// m/s along the unit `way` that a point lacks, to stay ahead of a character that is `gap` behind.
double shortfall(Vec3 pointVelocity, Vec3 velocity, Vec3 way, double gap, double dt) {
  return dot(velocity - pointVelocity, way) - std::max(gap, 0.0) / dt;
}

/// A dead hit in the air.
Push hit(const Pusher& own, const Blocker& near, const DynamicBody& body, Vec3& velocity) {
  const Vec3 way = -near.normal;
  const double lacking = shortfall(body.velocityAt(near.point), velocity, way, -near.depth, own.dt);
  if (!(lacking > 0) || !(dot(velocity, way) > 0)) return {};
  const Vec3 impulse = way * (lacking / (1 / own.settings.mass + body.mobilityAt(near.point, way)));
  velocity -= impulse / own.settings.mass;
  return {near.body, near.point, impulse};
}

/// The level push that would make room, whatever the character's strength.
Push shove(const Pusher& own, const Neighbour& neighbour, const DynamicBody& body, Vec3 velocity,
           bool isGrounded) {
  const Blocker& near = neighbour.contact;
  const Stance& stance = own.stance;
  const double level = lengthOf(across(near.normal, stance.up));
  if (level < kLeastLevel) return {};
  const Vec3 way = across(near.normal, stance.up) / -level;
  const bool isWalkedInto = dot(own.walkVelocity, way) > 0;
  if (!isWalkedInto && !neighbour.isComing) return {};
  if (!body.isLitterFor(own.settings, stance.capsule.radius) &&
      (own.finder.isWalkable(near.normal) ||
       (isGrounded && own.finder.stepOnto(near, stance.sole())))) {
    return {};
  }

  // At the height of its centre of mass, if that is within reach, so that a crate does not trip.
  const double height = std::clamp(stance.heightOf(body.center()), 0.0, stance.height());
  const Vec3 point = near.point + stance.up * (height - stance.heightOf(near.point));
  // It needs a little more than the walk's speed, since friction takes some within the step.
  const double lacking = shortfall(body.velocityAt(point), velocity + own.walkVelocity, way,
                                   -near.depth / level, own.dt) +
                         (isWalkedInto ? lengthOf(own.gain) : 0);
  const double mobility = body.mobilityAt(point, way);
  if (!(lacking > 0) || mobility == 0) return {};
  return {near.body, point, way * std::min(lacking / mobility, own.settings.strength * own.dt)};
}

}  // namespace

void Pusher::pushAside(std::span<const Neighbour> neighbours, BodyHandle ground, Vec3& velocity,
                       std::vector<Push>& pushes) const {
  const auto forEachBody = [&](auto pushFor) {
    for (const Neighbour& one : neighbours) {
      if (one.contact.body == ground) continue;
      const Push push = pushFor(one, DynamicBody::of(world, one.contact.body).value());
      if (push.impulse != Vec3{}) pushes.push_back(push);
    }
  };
  if (!ground) {
    forEachBody([&](const Neighbour& one, const DynamicBody& body) {
      return hit(*this, one.contact, body, velocity);
    });
  }

  const std::size_t hits = pushes.size();
  double total = 0;
  forEachBody([&](const Neighbour& one, const DynamicBody& body) {
    const auto isOnIt = [&](const Push& push) { return push.body == one.contact.body; };
    if (std::ranges::any_of(std::span(pushes).first(hits), isOnIt)) return Push{};
    const Push push = shove(*this, one, body, velocity, bool(ground));
    total += lengthOf(push.impulse);
    return push;
  });
  if (total <= settings.strength * dt) return;
  for (Push& push : std::span(pushes).subspan(hits))
    push.impulse = push.impulse * (settings.strength * dt / total);
}

Push Pusher::weighOn(BodyHandle ground, Vec3 point, double& sinking) const {
  const DynamicBody body = DynamicBody::of(world, ground).value();
  const double before = sinking;
  const double gained = std::max(-dot(gain, stance.up), 0.0);
  const double yielding = -dot(body.velocityAt(point), stance.up);
  const double closing = std::max(before + gained - yielding, 0.0);
  const double impulse = closing / (1 / settings.mass + body.mobilityAt(point, stance.up));
  // Ground that slips free leaves at about this speed: that of a fall from the character's height,
  // or from its own if it is smaller and light.
  const double drop =
      body.isLightFor(settings) ? std::min(stance.height(), 2 * body.size()) : stance.height();
  const double fastest = std::sqrt(2 * drop * gained / dt);
  sinking = std::min(before + gained - impulse / settings.mass, yielding + fastest);
  return {.body = ground,
          .point = point,
          .force = stance.up * (-impulse / dt),
          .wakes = walkVelocity != Vec3{} || std::fabs(sinking - before) > kSteadyWeight * gained};
}

}  // namespace fieldstep::detail
