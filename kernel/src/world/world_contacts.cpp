// The members of World that give bodies their radii and colliders.

#include <string>

#include "kernel/src/collision/surface_manifolds.h"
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

/// As a share of the smaller size. `a` and `b` are the contact's rows.
double overlapOfSolid(const WorldState& world, const Contact& contact, std::size_t a, std::size_t b,
                      SurfaceManifolds& surfaces) {
  const BodyArena& bodies = world.bodies;
  const auto partOf = [&](std::size_t row, std::uint32_t collider) {
    std::optional<SolidPart> found;
    if (!bodies.isBall(row) && !bodies.isSolid(row)) return found;
    forEachPartOf(world, row, [&](const SolidPart& part) {
      if (part.traits.collider == collider) found = part;
    });
    return found;
  };
  const std::optional<SolidPart> own = partOf(a, contact.colliderA);
  if (!own) return 0;
  if (std::optional<SolidPart> other = partOf(b, contact.colliderB)) {
    other->position =
        PeriodicSpace::of(world.settings.periodic).nearestImage(other->position, own->position);
    return -separationOf(own->placed(), other->placed(), contact.normal).distance /
           std::min(own->size, other->size);
  }
  const std::span<const Collider> colliders = collidersOf(world, contact.b);
  if (contact.colliderB >= colliders.size()) return 0;
  surfaces.begin(own->placed(), own->size);
  surfaces.add(shapeQueryOf(colliders[contact.colliderB], poseAt(bodies, b)),
               {.slop = own->size * kSlop});
  double deepest = 0;
  for (const SurfaceManifolds::Found& found : surfaces.finish())
    deepest = std::max(deepest, -found.manifold.distance);
  return deepest / own->size;
}

/// As a share of the smaller radius.
double overlapOf(const WorldState& world, const Contact& contact, SurfaceManifolds& surfaces) {
  const BodyArena& bodies = world.bodies;
  if (contact.sensor || !bodies.contains(contact.a) || !bodies.contains(contact.b)) return 0;
  const std::size_t a = bodies.rowOf(contact.a);
  const std::size_t b = bodies.rowOf(contact.b);
  if (bodies.isSolid(a) || bodies.isSolid(b)) return overlapOfSolid(world, contact, a, b, surfaces);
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
    SurfaceManifolds surfaces;
    world.contacts->forEach([&](const Contact& contact) {
      worst = std::max(worst, overlapOf(world, contact, surfaces) / 2);
    });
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
