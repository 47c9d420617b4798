#pragma once

#include <cstddef>
#include <cstdint>

#include "fieldstep/body.h"

namespace fieldstep {

enum class ContactPhase {
  Start,  ///< They touched in this step, and not in the one before.
  Stay,   ///< In both. Sleepers report nothing.
  End,    ///< Only in the one before.
};

struct ContactSide {
  BodyHandle body;  ///< Stale in the End that follows the body's removal.
  std::uint64_t bodyId = 0;
  std::size_t collider = 0;  ///< Its index in the body's list; 0 for a particle.

  friend bool operator==(const ContactSide&, const ContactSide&) = default;
};

/// What one step did to one pair of colliders.
struct ContactEvent {
  ContactPhase phase = ContactPhase::Start;
  ContactSide first;  ///< The one with the lower id.
  ContactSide second;
  bool sensor = false;  ///< Whether either is one.

  // These are zero in an End.
  Vec3 point{};        ///< On the surface of the one that is not dynamic, or else of the first.
  Vec3 normal{};       ///< Of length 1, from the first toward the second.
  double impulse = 0;  ///< N s along the normal, over the step

  friend bool operator==(const ContactEvent&, const ContactEvent&) = default;
};

}  // namespace fieldstep
