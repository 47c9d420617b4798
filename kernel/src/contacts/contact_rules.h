#pragma once

// Which colliders may share a world. Call these in the standard floating-point mode.

#include <set>
#include <tuple>

#include "kernel/src/state/collider_store.h"

namespace fieldstep::detail {

struct WorldState;

/// All that the rules need to know of a particle or a collider.
struct Party {
  enum class Role : std::uint8_t { Unsupported, Dynamic, Fixed };

  Role role;
  std::uint32_t collisionGroups;
  std::uint32_t collisionMask;

  friend bool operator<(const Party& a, const Party& b) {
    return std::tie(a.role, a.collisionGroups, a.collisionMask) <
           std::tie(b.role, b.collisionGroups, b.collisionMask);
  }
};

/// Spares each addition a look at every body.
struct Census {
  std::set<Party> parties;  ///< Those of the world, and perhaps some that have left.
  std::size_t counted = 0;  ///< How many there were after the last look at every body.
  bool isComplete = true;   ///< If not, the next addition looks at every body.
};

// These come before `body`, which is null if it is new, takes that form. They throw
// UnsupportedContact, and change nothing that a result depends on. Once one has returned, the same
// call cannot run out of memory.

void admitParticle(WorldState& world, BodyHandle body, double radius,
                   const ContactProperties& contact);
/// Returns ballOf the same.
Ball admitRigid(WorldState& world, BodyHandle body, BodyType type, Vec3 centerOfMass,
                std::span<const Collider> colliders, const Ccd& ccd);

}  // namespace fieldstep::detail
