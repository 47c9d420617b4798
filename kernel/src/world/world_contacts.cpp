// The members of World that give bodies their radii and colliders.

#include <string>

#include "kernel/src/contacts/contact_state.h"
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

}  // namespace

void detail::noteTeleport(WorldState& world, BodyHandle body) {
  if (world.bodies.typeOf(world.bodies.rowOf(body)) == BodyType::Dynamic) return;
  if (!collidersOf(world, body).empty())
    world.contacts.edit().colliders.notePlaceChanged(body, true);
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
