// The members of World that give bodies their radii and colliders.

#include <string>

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/contacts/overlap_watch.h"
#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/state/periodic_space.h"
#include "kernel/src/state/world_state.h"
#include "kernel/src/world/editing.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

/// `change` edits a BodyDef.
template <class Change>
void editParticle(World& owner, BodyHandle body, Change change) {
  WorldState& world = WorldAccess::edit(owner);
  BodyArena& bodies = world.bodies;
  if (owner.isRigid(body)) {
    throw ParameterError("body", std::to_string(owner.bodyId(body)) +
                                     " is a rigid body, but this call needs a particle: change "
                                     "its colliders instead");
  }
  refuseSoftParticle(bodies, body, "change its radius or surface");
  BodyDef particle = owner.body(body);
  change(particle);
  inStandardFloatMode([&] {
    checkRadius(particle.radius);
    checkContact(particle.contact);
    admitParticle(world, body, particle.radius, particle.contact);
    const Ball ball{particle.radius, traitsOf(particle.contact, particle.ccd)};
    bodies.admitBall(ball);
    detail::wake(bodies, body);
    bodies.storeBall(bodies.rowOf(body), ball);
  });
}

/// As a share of the smaller radius.
double overlapOf(const WorldState& world, const Contact& contact) {
  const BodyArena& bodies = world.bodies;
  if (contact.sensor || !bodies.contains(contact.a) || !bodies.contains(contact.b)) return 0;
  const std::size_t a = bodies.rowOf(contact.a);
  const std::size_t b = bodies.rowOf(contact.b);
  if (!bodies.isBall(a)) return 0;
  const Vec3 center = bodies.positions()[a];
  const double radius = bodies.radii()[a];
  if (bodies.isBall(b))
    return overlapShare(
        PeriodicSpace::of(world.settings.periodic).shortest(center - bodies.positions()[b]), radius,
        bodies.radii()[b]);
  const std::span<const Collider> colliders = collidersOf(world, contact.b);
  if (contact.colliderB >= colliders.size()) return 0;
  const ShapeQuery query = shapeQueryOf(colliders[contact.colliderB], poseAt(bodies, b));
  return 1 - ConvexPart{&query}.proximityTo(pointInShape(query, center)).distance / radius;
}

}  // namespace

void detail::noteTeleport(WorldState& world, BodyHandle body) {
  if (world.bodies.typeOf(world.bodies.rowOf(body)) == BodyType::Dynamic) return;
  wakeJoined(*world.joints, world.bodies, body);
  if (!collidersOf(world, body).empty())
    world.contacts.edit().colliders.notePlaceChanged(body, true);
}

double World::worstOverlap() const {
  const WorldState& world = read();
  return inStandardFloatMode([&] {
    double worst = 0;
    world.contacts->forEach(
        [&](const Contact& contact) { worst = std::max(worst, overlapOf(world, contact) / 2); });
    return worst;
  });
}

void World::setRadius(BodyHandle body, double radius) {
  editParticle(*this, body, [&](BodyDef& particle) { particle.radius = radius; });
}

void World::setContactProperties(BodyHandle body, const ContactProperties& contact) {
  editParticle(*this, body, [&](BodyDef& particle) { particle.contact = contact; });
}

void World::setCcd(BodyHandle body, const Ccd& ccd) {
  BodyArena& bodies = edit().bodies;
  inStandardFloatMode([&] {
    const std::size_t row = bodies.rowOf(body);
    checkCcd(ccd);
    Ball ball = bodies.ballAt(row);
    ball.traits.ccdMode = static_cast<std::uint8_t>(ccd.mode);
    ball.traits.predictionDistance = ccd.predictionDistance;
    bodies.admitBall(ball);
    bodies.storeBall(row, ball);
  });
}

}  // namespace fieldstep
