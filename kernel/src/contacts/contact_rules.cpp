#include "kernel/src/contacts/contact_rules.h"

#include <string>

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/support/warn.h"

namespace fieldstep::detail {
namespace {

using Role = Party::Role;

enum class Verdict { Fine, PassesThrough, Refused };

Verdict judge(const Party& a, const Party& b) {
  if (!canMeet(a, b) || (a.role == Role::Fixed && b.role == Role::Fixed)) return Verdict::Fine;
  if (a.role == Role::MassOnly || b.role == Role::MassOnly) return Verdict::PassesThrough;
  return a.role == Role::Unsupported || b.role == Role::Unsupported ? Verdict::Refused
                                                                    : Verdict::Fine;
}

Party partyOf(const Collider& collider, BodyType type, bool isBall) {
  const Role role = type != BodyType::Dynamic    ? Role::Fixed
                    : isCylinderOrCone(collider) ? Role::MassOnly
                    : isBall                     ? Role::Ball
                                                 : Role::Unsupported;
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
        visit(partyOf(collider, bodies.typeOf(row), bodies.isBall(row)), body);
      }
    } else if (bodies.isBall(row)) {
      const BallTraits& traits = bodies.ballTraits()[row];
      visit({Role::Ball, traits.collisionGroups, traits.collisionMask}, body);
    }
  }
  for (const EmitterList::Entry& entry : world.emitters->inOrder) {
    const BodyDef& particle = entry.definition.particle;
    if (particle.radius == 0) continue;
    visit({Role::Ball, particle.contact.collisionGroups, particle.contact.collisionMask}, {});
  }
}

[[noreturn]] void refuseMeeting(const BodyArena& bodies, BodyHandle body, const Party& party,
                                BodyHandle other) {
  const auto nameOf = [&](BodyHandle one, const char* otherwise) {
    return one ? "body " + std::to_string(bodies.ids()[bodies.rowOf(one)]) : otherwise;
  };
  std::string names[] = {nameOf(body, "the new body"), nameOf(other, "an emitter's particles")};
  if (party.role != Role::Unsupported) std::swap(names[0], names[1]);
  throw Error(ErrorCode::UnsupportedContact,
              names[0] + " could meet " + names[1] +
                  ", but the native solver collides a dynamic body only if it is one sphere or "
                  "circle about its centre of mass. Give its other colliders a collisionMask of 0 "
                  "(mask 0), so that they count for mass only, or use the Bullet solver");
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
  const auto matters = [&](const Party& other) {
    const Verdict verdict = judge(party, other);
    return verdict == Verdict::Refused ||
           (verdict == Verdict::PassesThrough && !census.warnedOfMassOnly);
  };
  // Balls and fixed colliders, which come last, never trouble each other.
  const auto end = party.role < Role::Ball ? census.parties.end()
                                           : census.parties.lower_bound({Role::Ball, 0, 0});
  if (!census.isComplete || std::any_of(census.parties.begin(), end, matters)) {
    census.isComplete = false;
    census.parties.clear();
    bool passesThrough = false;
    bool hasAll = true;
    forEachParty(world, [&](const Party& other, BodyHandle owner) {
      hasAll = hasAll && enter(census, other);
      if ((body && owner == body) || !matters(other)) return;
      if (judge(party, other) == Verdict::Refused) refuseMeeting(world.bodies, body, party, owner);
      passesThrough = true;
    });
    census.isComplete = hasAll;
    census.counted = census.parties.size();
    census.warnedOfMassOnly |= passesThrough;
    if (passesThrough) {
      warn(
          "a dynamic body's cylinders and cones give mass only, and so pass through others. Use "
          "the Bullet solver, or give them a collisionMask of 0");
    }
  }
}

}  // namespace

void admitParticle(WorldState& world, BodyHandle body, double radius,
                   const ContactProperties& contact) {
  if (radius == 0) return;
  const Party party{Role::Ball, contact.collisionGroups, contact.collisionMask};
  admit(world, body, party);
  enterNewcomer(world, party);
}

Ball admitRigid(WorldState& world, BodyHandle body, BodyType type, Vec3 centerOfMass,
                std::span<const Collider> colliders, const Ccd& ccd) {
  const Ball ball = ballOf(type, centerOfMass, colliders, ccd);
  for (const Collider& one : colliders) admit(world, body, partyOf(one, type, ball.collides()));
  for (const Collider& one : colliders) enterNewcomer(world, partyOf(one, type, ball.collides()));
  return ball;
}

}  // namespace fieldstep::detail
