#include "kernel/src/contacts/contact_rules.h"

#include <string>

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {
namespace {

using Role = Party::Role;

bool isRefused(const Party& a, const Party& b) {
  return canMeet(a, b) && (a.role == Role::Unsupported || b.role == Role::Unsupported);
}

Party partyOf(const Collider& collider, BodyType type) {
  const Role role = type != BodyType::Dynamic  ? Role::Fixed
                    : isHollow(collider.shape) ? Role::Unsupported
                                               : Role::Dynamic;
  return {role, collider.contact.collisionGroups, collider.contact.collisionMask};
}

/// Calls `visit(party, body)`. An emitter's body is null.
template <class Visit>
void forEachParty(const WorldState& world, Visit visit) {
  const BodyArena& bodies = world.bodies;
  for (std::size_t row = 0; row < bodies.size(); ++row) {
    const BodyHandle body = bodies.handleAt(row);
    if (bodies.isRigid(row)) {
      for (const Collider& collider : world.contacts->colliders.of(body)) {
        visit(partyOf(collider, bodies.typeOf(row)), body);
      }
    } else if (bodies.isBall(row)) {
      const BallTraits& traits = bodies.ballTraits()[row];
      visit({Role::Dynamic, traits.collisionGroups, traits.collisionMask}, body);
    }
  }
  for (const EmitterList::Entry& entry : world.emitters->inOrder) {
    const BodyDef& particle = entry.definition.particle;
    if (particle.radius == 0) continue;
    visit({Role::Dynamic, particle.contact.collisionGroups, particle.contact.collisionMask}, {});
  }
}

[[noreturn]] void refuseMeeting(const BodyArena& bodies, BodyHandle body, const Party& party,
                                BodyHandle other) {
  const auto nameOf = [&](BodyHandle one, const char* otherwise) {
    return one ? "body " + std::to_string(bodies.ids()[bodies.rowOf(one)]) : otherwise;
  };
  std::string names[] = {nameOf(body, "the new body"), nameOf(other, "an emitter's particles")};
  if (party.role != Role::Unsupported) std::swap(names[0], names[1]);
  throw Error(
      ErrorCode::UnsupportedContact,
      names[0] + " could meet " + names[1] +
          ", but a plane, mesh or terrain cannot collide on a dynamic body. Use convex hulls, "
          "make the body static or kinematic, or give that collider a collisionMask of 0 (mask 0)");
}

/// Returns whether there was memory for it.
bool enter(Census& census, const Party& party) noexcept {
  try {
    if (meetsAnything(party)) census.parties.insert(party);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

/// Gives the census up once most of it may have left, which keeps it in proportion to the world.
void enterNewcomer(WorldState& world, const Party& party) {
  Census& census = contactStateOf(world).census;
  census.isComplete = census.isComplete && enter(census, party) &&
                      census.parties.size() <= 2 * census.counted + world.bodies.size() + 1;
}

void admit(WorldState& world, BodyHandle body, const Party& party) {
  if (!meetsAnything(party)) return;
  Census& census = contactStateOf(world).census;
  const auto matters = [&](const Party& other) { return isRefused(party, other); };
  // The others, which come last, never trouble each other.
  const auto end = party.role < Role::Dynamic ? census.parties.end()
                                              : census.parties.lower_bound({Role::Dynamic, 0, 0});
  if (!census.isComplete || std::any_of(census.parties.begin(), end, matters)) {
    census.isComplete = false;
    census.parties.clear();
    bool hasAll = true;
    forEachParty(world, [&](const Party& other, BodyHandle owner) {
      hasAll = hasAll && enter(census, other);
      if (!(body && owner == body) && matters(other))
        refuseMeeting(world.bodies, body, party, owner);
    });
    census.isComplete = hasAll;
    census.counted = census.parties.size();
  }
}

}  // namespace

void admitParticle(WorldState& world, BodyHandle body, double radius,
                   const ContactProperties& contact) {
  if (radius == 0) return;
  const Party party{Role::Dynamic, contact.collisionGroups, contact.collisionMask};
  admit(world, body, party);
  enterNewcomer(world, party);
}

Ball admitRigid(WorldState& world, BodyHandle body, BodyType type, Vec3 centerOfMass,
                std::span<const Collider> colliders, const Ccd& ccd) {
  const Ball ball = ballOf(type, centerOfMass, colliders, ccd);
  for (const Collider& one : colliders) admit(world, body, partyOf(one, type));
  for (const Collider& one : colliders) enterNewcomer(world, partyOf(one, type));
  return ball;
}

}  // namespace fieldstep::detail
