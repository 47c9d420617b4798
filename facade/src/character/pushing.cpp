#include "facade/src/character/pushing.h"

namespace fieldstep::detail {
namespace {

/// The weight is steady once it is within this share of its final value.
constexpr double kSteadyWeight = 0.01;
/// A sine. What lies more nearly overhead is not walked into.
constexpr double kLeastLevel = 0.05;
/// A sine and a cosine. A push is passed on through contacts that are this level, and this nearly
/// ahead.
constexpr double kLeastLevelProp = 0.7;
constexpr double kLeastAhead = 0.5;
/// It is passed on within this many of the character's heights, and to this many bodies.
constexpr double kFarthestProp = 4;
constexpr std::size_t kMostPushed = 64;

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

/// Lists them from the back to the front.
void findProps(const Pusher& own) {
  const Vec3 heading = own.walkVelocity / lengthOf(own.walkVelocity);
  const double range = kFarthestProp * own.stance.height();
  const auto consider = [&](const Contact& contact) {
    const Vec3 level = across(contact.normal, own.stance.up);
    const double ahead = dot(level, heading);
    if (contact.sensor || std::fabs(ahead) < kLeastAhead || lengthOf(level) < kLeastLevelProp)
      return;
    const BodyHandle from = ahead > 0 ? contact.b : contact.a;
    const std::optional<DynamicBody> body = DynamicBody::of(own.world, from);
    if (!body || !(lengthOf(body->center() - own.stance.capsule.center) < range)) return;
    own.props.push_back({std::tuple_cat(std::tuple(dot(body->center(), heading)), contact.key()),
                         from, ahead > 0 ? contact.a : contact.b,
                         level / std::copysign(lengthOf(level), ahead)});
  };
  own.props.clear();
  const ContactData& contacts = *own.world.contacts;
  for (const Contact& contact : contacts.active.pairs) consider(contact);
  contacts.restingPairs.forEach([&](auto place) { consider(contacts.restingPairs[place]); });
  std::sort(own.props.begin(), own.props.end(),
            [](const Prop& a, const Prop& b) { return a.order < b.order; });
}

/// A light body takes too little impulse to move what stands behind it, and more could shoot it
/// away. So the `spare` N s go straight to the bodies that are in its way.
void passOn(const Pusher& own, BodyHandle ground, double spare, std::vector<Push>& pushes) {
  const auto pushOn = [&](BodyHandle body) {
    return std::find_if(pushes.begin(), pushes.end(),
                        [&](const Push& push) { return push.body == body; });
  };
  findProps(own);
  for (const auto& [order, from, to, way] : own.props) {
    if (!(spare > 0) || pushes.size() >= kMostPushed) return;
    const auto source = pushOn(from);
    const std::optional<DynamicBody> next = DynamicBody::of(own.world, to);
    if (source == pushes.end() || !next || to == ground || pushOn(to) != pushes.end()) continue;
    const Vec3 pushed = DynamicBody::of(own.world, from).value().velocityAfter(source->impulse);
    const double lacking = dot(pushed - next->velocityAfter({}), way);
    const double mobility = next->mobilityAt(next->center(), way);
    if (!(lacking > 0) || mobility == 0) continue;
    const double impulse = std::min(lacking / mobility, spare);
    pushes.push_back({to, next->center(), way * impulse});
    spare -= impulse;
  }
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
  if (total <= settings.strength * dt) {
    if (total > 0 && walkVelocity != Vec3{})
      passOn(*this, ground, settings.strength * dt - total, pushes);
    return;
  }
  for (Push& push : std::span(pushes).subspan(hits))
    push.impulse = push.impulse * (settings.strength * dt / total);
}

Push Pusher::weighOn(BodyHandle ground, Vec3 point, Vec3 carried, double& sinking) const {
  const DynamicBody body = DynamicBody::of(world, ground).value();
  const double before = sinking;
  const double gained = std::max(-dot(gain, stance.up), 0.0);
  const double yielding = -dot(body.velocityAt(point), stance.up);
  const double closing = std::max(before + gained - yielding, 0.0);
  // Ground that slips free leaves at about this speed: that of a fall from the character's height,
  // or from its own if it is smaller and light.
  const bool rolls = body.rollsUnder(stance.capsule.radius);
  const double drop = rolls || body.isLightFor(settings)
                          ? std::min(stance.height(), 2 * body.size())
                          : stance.height();
  const double fastest = std::sqrt(2 * drop * gained / dt);
  // A walk could keep up with a small ball, and drive it on without end.
  const bool hasRunOff =
      rolls && lengthOf(across(body.velocityAfter({}) - carried, stance.up)) > fastest;
  const double impulse =
      hasRunOff ? 0 : closing / (1 / settings.mass + body.mobilityAt(point, stance.up));
  sinking = std::min(before + gained - impulse / settings.mass, yielding + fastest);
  return {.body = ground,
          .point = point,
          .force = stance.up * (-impulse / dt),
          .wakes = walkVelocity != Vec3{} || std::fabs(sinking - before) > kSteadyWeight * gained};
}

}  // namespace fieldstep::detail
