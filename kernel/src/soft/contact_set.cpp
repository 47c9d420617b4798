#include "kernel/src/soft/contact_set.h"

#include <cmath>

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

/// As a share of the thickness: an overlap that is left alone, and a gap that counts as a contact.
constexpr double kSoftSlop = 0.01;
/// s. A quicker push would strain the body, which would then spring away.
constexpr double kSecondsToPart = 0.05;

std::uint32_t heaviestOf(const SoftContact& contact, std::size_t begin, std::size_t end) {
  std::size_t best = begin;
  for (std::size_t at = begin + 1; at < end; ++at) {
    if (std::abs(contact.weights[at]) > std::abs(contact.weights[best])) best = at;
  }
  return contact.nodes[best];
}

void note(const SoftContact& contact, double pressed, std::vector<SoftTouch>& touches) {
  if (pressed < 0) return;
  SoftTouch& touch =
      touches.emplace_back(SoftTouch{.particle = heaviestOf(contact, 0, contact.firstOfB),
                                     .normal = contact.normal,
                                     .point = contact.point,
                                     .pressed = contact.normal * pressed});
  if (contact.collider == nullptr) {
    touch.part = heaviestOf(contact, contact.firstOfB, contact.count) + contact.part;
    return;
  }
  touch.part = contact.collider->index;
  touch.colliderBodyId = contact.collider->bodyId;
  touch.colliderBody = contact.collider->body;
}

/// Leaves one for each key.
void combine(std::vector<SoftTouch>& touches) {
  const auto isNotBefore = [](const SoftTouch& a, const SoftTouch& b) {
    return !(a.key() < b.key());
  };
  if (std::ranges::adjacent_find(touches, isNotBefore) == touches.end()) return;
  for (std::size_t at = 0; at < touches.size(); ++at) touches[at].order = at;
  std::ranges::sort(touches, {},
                    [](const SoftTouch& one) { return std::tuple(one.key(), one.order); });
  std::size_t last = 0;
  for (const SoftTouch& touch : std::span(touches).subspan(1)) {
    if (touch.key() == touches[last].key()) {
      touches[last].pressed += touch.pressed;
    } else {
      touches[++last] = touch;
    }
  }
  touches.resize(last + 1);
}

void listForces(std::span<const SoftContact> contacts, std::vector<ContactSet::Force>& forces) {
  forces.clear();
  for (const SoftContact& contact : contacts) {
    if (contact.collider == nullptr && contact.force != Vec3{})
      forces.push_back({contact.feature, contact.force});
  }
}

/// `kIsParticle` promises the commonest contact, of one particle with a collider.
template <bool kIsParticle = false, class Visit>
FIELDSTEP_INLINE void forEachNode(const SoftContact& contact, const ContactSet::Sides& sides,
                                  Visit visit) {
  if (kIsParticle) return visit(sides.a, contact.nodes[0], 1.0);
  for (std::size_t at = 0; at < contact.firstOfB; ++at)
    visit(sides.a, contact.nodes[at], contact.weights[at]);
  for (std::size_t at = contact.firstOfB; at < contact.count; ++at)
    visit(sides.b, contact.nodes[at], contact.weights[at]);
}

template <bool kIsParticle = false>
FIELDSTEP_INLINE void apply(const SoftContact& contact, const ContactSet::Sides& sides,
                            Vec3 impulse, const SolidLever* lever = nullptr) {
  forEachNode<kIsParticle>(contact, sides,
                           [&](const SoftNodes& nodes, std::size_t node, double weight) {
                             nodes.strike(node, impulse * weight, sides.h);
                           });
  if (lever != nullptr) return sides.guest->twist(cross(impulse, lever->arm));
  if (sides.guest != nullptr)
    sides.guest->twist(cross(impulse, contact.normal) * sides.guest->radius);
}

/// Turns a contact's normal and moves its points, to suit where its nodes began the cycle. If they
/// lagged behind a face that rocks, the contact would feed the rocking. `arm` is from a solid's
/// centre to its point.
FIELDSTEP_INLINE void follow(SoftContact& contact, const ContactSet::Sides& sides,
                             const Vec3* arm = nullptr) {
  constexpr double kLeastAlike = 0.9;  // The cosine of the normal's turn.
  // As a weight. Further out, another facet takes over. A solid has contacts with its edges.
  const double mostOutside = arm != nullptr ? 0 : 0.2;
  Vec3 places[4];
  double inverseMasses[4];
  std::size_t count = 0;
  forEachNode(contact, sides, [&](const SoftNodes& nodes, std::size_t node, double) {
    places[count] = nodes.position(node) - nodes.velocity(node) * sides.h;
    inverseMasses[count++] = nodes.inverseMass(node);
  });

  if (arm != nullptr) places[count - 1] += *arm;

  // Each node but the first of its side gives a direction in which that side's point can slide.
  const std::size_t firstOfB = contact.firstOfB;
  std::size_t sliders[2]{};
  Vec3 slides[2];
  std::size_t freedom = 0;
  for (std::size_t at = 1; at < count; ++at) {
    if (at == firstOfB) continue;
    sliders[freedom] = at;
    slides[freedom++] = places[at] - places[at < firstOfB ? 0 : firstOfB];
  }
  const auto& [u, v] = slides;
  Vec3 offset = places[0] - places[firstOfB];
  double shares[2]{};
  if (freedom == 2) {
    const double inverse = 1 / (dot(u, u) * dot(v, v) - dot(u, v) * dot(u, v));
    shares[0] = (dot(u, v) * dot(offset, v) - dot(v, v) * dot(offset, u)) * inverse;
    shares[1] = (dot(u, v) * dot(offset, u) - dot(u, u) * dot(offset, v)) * inverse;
  } else if (freedom == 1) {
    shares[0] = -dot(offset, u) / dot(u, u);
  }
  offset += u * shares[0] + v * shares[1];
  const double distance = std::sqrt(dot(offset, offset));
  if (!(dot(offset, contact.normal) > kLeastAlike * distance)) return;

  double weights[4]{1};
  weights[firstOfB] = -1;
  for (std::size_t at = 0; at < freedom; ++at) {
    weights[sliders[at]] = shares[at];
    weights[sliders[at] < firstOfB ? 0 : firstOfB] -= shares[at];
  }
  double inverseMass = 0;
  for (std::size_t at = 0; at < count; ++at) {
    if ((at < firstOfB ? weights[at] : -weights[at]) < -mostOutside) return;
    inverseMass += weights[at] * weights[at] * inverseMasses[at];
  }
  if (!(inverseMass > contact.inverseMass / 2)) return;  // It nears a pin.
  std::ranges::copy(weights, contact.weights);
  contact.inverseMass = inverseMass;
  contact.normal = offset * (1 / distance);
}

/// From a solid's centre to the soft body's point, as the cycle began.
Vec3 startingArmOf(const SoftContact& contact, const ContactSet::Sides& sides) {
  Vec3 arm;
  forEachNode(contact, sides, [&](const SoftNodes& nodes, std::size_t node, double weight) {
    arm += (nodes.position(node) - nodes.velocity(node) * sides.h) * weight;
  });
  return arm;
}

/// Moves a contact to where a solid, which may roll or slide, now faces the soft body.
void followSolid(SoftContact& contact, const ContactSet::Sides& sides, SolidLever& lever) {
  constexpr double kSameSide = 0.9;  // Inside the part, the nearest way out may be another.
  SoftGuest& guest = *sides.guest;
  const GuestPart& part = guest.parts[contact.part];
  const double rounding = part.shape.rounding();
  const bool slides = contact.firstOfB > 1;
  const bool isAtCorner = contact.firstOfB == 3 && !part.isRevolved();
  if (isAtCorner) {
    lever.core = part.arm + times(part.axes, lever.corner);
  } else {
    lever.core += contact.normal * dot(contact.normal, cross(guest.lastTurn, lever.core));
  }
  if (slides) follow(contact, sides, &lever.core);
  lever.arm = startingArmOf(contact, sides);

  // One that stands off is left where it is, or it would creep toward those that touch.
  const double gap = dot(contact.normal, lever.arm - lever.core) - rounding - sides.thickness;
  const bool touches = contact.force != Vec3{} || gap < sides.thickness * kSoftSlop;
  if (!slides || (touches && !isAtCorner)) {
    const auto [normal, distance] = part.proximityTo(part.position - part.arm + lever.arm);
    if (dot(normal, contact.normal) > (distance > 0 ? 0 : kSameSide)) {
      contact.normal = normal;
      lever.core = lever.arm - normal * (distance + rounding);
      if (slides) {
        follow(contact, sides, &lever.core);
        lever.arm = startingArmOf(contact, sides);
      }
    }
  }
  contact.distance = dot(contact.normal, lever.core) + rounding + sides.thickness;

  const auto responseTo = [&](Vec3 direction) {
    return cross(guest.spinGain(cross(lever.arm, direction)), lever.arm);
  };
  const Vec3 tangent = perpendicularTo(contact.normal);
  const Vec3 other = cross(contact.normal, tangent);
  lever.response = responseTo(contact.normal);
  lever.rimInverseMass = dot(tangent, responseTo(tangent)) + dot(other, responseTo(other));
}

/// For a guest whose bearings would only put it back.
void pushSoftSide(const SoftContact& contact, const ContactSet::Sides& sides, double way) {
  for (std::size_t at = 0; at < contact.firstOfB; ++at) {
    if (sides.a.inverseMass(contact.nodes[at]) != 0)
      sides.a.add(kPosition, contact.nodes[at], contact.normal * (way * contact.weights[at]));
  }
}

/// Returns the depth of the overlap that it undoes.
template <bool kIsParticle = false>
FIELDSTEP_INLINE double solveOne(SoftContact& contact, const ContactSet::Sides& sides, bool isLast,
                                 const SolidLever* lever = nullptr) {
  const double h = sides.h;
  const double inverseH = 1 / h;
  const double slop = sides.thickness * kSoftSlop;
  const double rimInverseMass = lever != nullptr         ? lever->rimInverseMass
                                : sides.guest != nullptr ? sides.guest->rimInverseMass
                                                         : 0;
  const Vec3 normal = contact.normal;
  const auto weighted = [&](std::size_t plane) {
    if (kIsParticle) return sides.a.vector(plane, contact.nodes[0]);
    Vec3 sum;
    forEachNode(contact, sides, [&](const SoftNodes& nodes, std::size_t node, double weight) {
      sum += nodes.vector(plane, node) * weight;
    });
    return sum;
  };
  double endGap = dot(normal, weighted(kPosition)) - contact.distance;
  if (lever != nullptr)
    endGap -= dot(normal, cross(sides.guest->spin * h + sides.guest->nudge, lever->arm));
  if (endGap > slop && contact.force == Vec3{}) return 0;

  Vec3 velocity = weighted(kVelocity) - contact.surfaceVelocity;
  if (lever != nullptr) velocity -= cross(sides.guest->spin, lever->arm);
  const double opening = dot(normal, velocity);
  const double gap = endGap - opening * h;
  const double mass =
      1 / (lever != nullptr ? contact.inverseMass - lever->blocked + dot(normal, lever->response)
                            : contact.inverseMass);
  const Vec3 old = contact.force * h;
  const double pressing =
      std::max(dot(old, normal) - (opening + std::max(gap, 0.0) * inverseH) * mass, 0.0);
  const double depth = std::max(-gap - slop, 0.0);

  const double load = contact.isPinched ? pressing + depth * mass * inverseH : pressing;
  if (lever != nullptr) {
    velocity += lever->response * (pressing - dot(old, normal));
  } else if (sides.guest != nullptr) {
    velocity += cross(normal, sides.guest->spin) * sides.guest->radius;
  }
  const Vec3 stopping =
      old - velocity * (rimInverseMass != 0 ? 1 / (contact.inverseMass + rimInverseMass) : mass);
  Vec3 grip = stopping - normal * dot(stopping, normal);
  const double limit = contact.grip.staticFriction * load;
  if (dot(grip, grip) > limit * limit)
    grip = grip * (contact.grip.friction * load / lengthOf(grip));

  const Vec3 impulse = normal * pressing + grip;
  contact.force = impulse * inverseH;
  apply<kIsParticle>(contact, sides, impulse - old, lever);
  if (!isLast) return 0;
  contact.pressed = std::max(contact.pressed, 0.0) + pressing;
  if (depth == 0 || contact.isPinched) return 0;
  const double way = std::min(depth * std::min(h / kSecondsToPart, 1.0), sides.mostPush);
  if (lever != nullptr && sides.guest->isBorne()) {
    pushSoftSide(contact, sides, way);
    return depth;
  }
  const double push = way * mass;
  if (lever != nullptr)
    sides.guest->nudge += sides.guest->spinGain(cross(normal * push, lever->arm));
  forEachNode<kIsParticle>(
      contact, sides, [&](const SoftNodes& nodes, std::size_t node, double weight) {
        nodes.add(kPosition, node, normal * (push * weight * nodes.inverseMass(node)));
      });
  return depth;
}

}  // namespace

void ContactSet::beginStep() {
  slack = -1;
  hasOwnForces_ = false;
  contacts_.clear();
  levers_.clear();
  keptForces.clear();
  touches_.clear();
  attemptTouches_.clear();
}

FIELDSTEP_FLATTEN void ContactSet::clear() {
  for (const SoftContact& contact : contacts_) {
    note(contact, contact.pressedBefore, touches_);
    note(contact, contact.pressed, attemptTouches_);
  }
  for (std::vector<SoftTouch>* touches : {&touches_, &attemptTouches_}) {
    if (touches->size() > 8 * contacts_.size() + 64) combine(*touches);
  }
  listForces(contacts_, forces_);
  hasFacets_ = false;
  levers_.clear();
  contacts_.clear();
}

void ContactSet::inheritForces() {
  std::ranges::sort(contacts_, {}, &SoftContact::feature);
  const std::vector<Force>& known = std::exchange(hasOwnForces_, true) ? forces_ : keptForces;
  auto next = known.begin();
  for (SoftContact& contact : contacts_) {
    while (next != known.end() && next->feature < contact.feature) ++next;
    if (next != known.end() && next->feature == contact.feature &&
        dot(next->force, contact.normal) > 0)
      contact.force = next->force;
  }
}

void ContactSet::openWithColliders(double h) {
  for (SoftContact& contact : contacts_) {
    contact.force = {};
    contact.distance += dot(contact.normal, contact.surfaceVelocity) * h;
  }
}

void ContactSet::press(const SoftNodes& nodes, const ContactSet& withColliders, double seconds,
                       double ago) const {
  for (const SoftContact& contact : contacts_) {
    for (std::size_t at = 0; at < contact.firstOfB; ++at) {
      if (!withColliders.findAt(contact.nodes[at]))
        nodes.strike(contact.nodes[at], contact.force * (contact.weights[at] * seconds), ago);
    }
  }
}

std::optional<std::size_t> ContactSet::findAt(std::uint32_t particle) const {
  // Those of particles come first, and in order.
  const auto found = std::ranges::partition_point(contacts_, [&](const SoftContact& contact) {
    return contact.count == 1 && contact.nodes[0] < particle;
  });
  if (found == contacts_.end() || found->count != 1 || found->nodes[0] != particle)
    return std::nullopt;
  return found - contacts_.begin();
}

FIELDSTEP_FLATTEN void ContactSet::warmStartWithSolid(const Sides& sides) {
  for (const SoftContact& contact : std::span(contacts_).subspan(levers_.size())) {
    const Vec3 arm = startingArmOf(contact, sides);
    const GuestPart& part = sides.guest->parts[contact.part];
    const double standoff = sides.thickness + part.shape.rounding();
    const Vec3 core =
        arm - contact.normal * (dot(contact.normal, arm) - contact.distance + standoff);
    levers_.push_back({core, transposeTimes(part.axes, core - part.arm)});
  }
  for (std::size_t at = 0; at < contacts_.size(); ++at) {
    SoftContact& contact = contacts_[at];
    followSolid(contact, sides, levers_[at]);
    if (contact.force != Vec3{}) apply(contact, sides, contact.force * sides.h, &levers_[at]);
  }
}

FIELDSTEP_FLATTEN void ContactSet::warmStart(const Sides& sides) {
  if (sides.guest != nullptr && sides.guest->isSolid) return warmStartWithSolid(sides);
  for (SoftContact& contact : contacts_) {
    if (contact.force == Vec3{}) continue;
    follow(contact, sides);
    apply(contact, sides, contact.force * sides.h);
  }
}

FIELDSTEP_FLATTEN void ContactSet::settleFacets(const Sides& sides) {
  constexpr int kPasses = 4;
  for (int left = hasFacets_ ? kPasses : 0; left != 0; --left) {
    for (SoftContact& contact : contacts_) {
      if (contact.count > 1) solveOne(contact, sides, false);
    }
  }
}

FIELDSTEP_FLATTEN double ContactSet::refine(const Sides& sides, ContactSet& withColliders,
                                            bool goesBack) {
  constexpr double kMostlyBorne = 0.8;
  constexpr double kMostBlocked = 1 - 1e-9;  // Rounding must leave some inverse mass.
  const double ofGuest = sides.b.inverseMass(0);
  double load = 0;
  double change = 0;
  double softOverSolid = 0;  // Of their masses.
  for (std::size_t rank = 0; rank < levers_.size(); ++rank) {
    const std::size_t index = goesBack ? levers_.size() - 1 - rank : rank;
    SoftContact& contact = contacts_[index];
    SolidLever& lever = levers_[index];
    const Vec3 before = contact.force;
    // A particle that a collider bears hands its load straight on, as a rug does under a crate.
    SoftContact* backings[3]{};
    for (std::size_t at = 0; at < contact.firstOfB && before != Vec3{} && ofGuest != 0; ++at) {
      const std::optional<std::size_t> found = withColliders.findAt(contact.nodes[at]);
      if (!found) continue;
      SoftContact& backing = withColliders.contacts_[*found];
      const double weight = contact.weights[at];
      const double pressing = -dot(before, backing.normal) * weight;
      if (!(pressing > 0 && dot(backing.force, backing.normal) > pressing * kMostlyBorne)) continue;
      backings[at] = &backing;
      const double share = dot(contact.normal, backing.normal) * weight;
      lever.blocked += share * share * sides.a.inverseMass(contact.nodes[at]) * kMostBlocked;
    }
    solveOne(contact, sides, false, &lever);
    lever.blocked = 0;
    for (std::size_t at = 0; at < contact.firstOfB; ++at) {
      if (backings[at] == nullptr) continue;
      const Vec3 normal = backings[at]->normal;
      const Vec3 answer = normal * (dot(before - contact.force, normal) * contact.weights[at]);
      backings[at]->force += answer;
      sides.a.strike(contact.nodes[at], answer * sides.h, sides.h);
    }

    if (contact.force == Vec3{} && before == Vec3{}) continue;
    load += lengthOf(contact.force) + lengthOf(before);
    change += lengthOf(contact.force - before);
    if (contact.inverseMass > ofGuest) softOverSolid += ofGuest / (contact.inverseMass - ofGuest);
  }
  return change == 0 ? 0 : 2 * change / load * std::max(softOverSolid, 1.0);
}

FIELDSTEP_FLATTEN double ContactSet::solve(const Sides& sides, bool isLast) {
  const Sides own = sides;  // No store can alias a copy.
  double deepest = 0;
  if (!levers_.empty()) {
    for (std::size_t at = 0; at < contacts_.size(); ++at)
      deepest = std::max(deepest, solveOne(contacts_[at], own, isLast, &levers_[at]));
    return deepest / sides.thickness;
  }
  for (SoftContact& contact : contacts_) {
    deepest = std::max(deepest, contact.count == 1 ? solveOne<true>(contact, own, isLast)
                                                   : solveOne(contact, own, isLast));
  }
  return deepest / sides.thickness;
}

void ContactSet::keepAttempt() {
  touches_.insert(touches_.end(), attemptTouches_.begin(), attemptTouches_.end());
  attemptTouches_.clear();
  for (SoftContact& contact : contacts_) {
    if (contact.pressed < 0) continue;
    contact.pressedBefore =
        std::max(contact.pressedBefore, 0.0) + std::exchange(contact.pressed, -1);
  }
  if (hasOwnForces_) listForces(contacts_, keptForces);
}

void ContactSet::dropAttempt() {
  clear();
  attemptTouches_.clear();
  slack = -1;
  hasOwnForces_ = false;
}

void ContactSet::endStep() {
  clear();
  combine(touches_);
}

}  // namespace fieldstep::detail
