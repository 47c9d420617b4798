#pragma once

#include "facade/src/character/footing.h"

namespace fieldstep::detail {

/// A ball that cannot get out of a walking character's way.
struct TrappedBall {
  double share = 0;  ///< The fraction of the walk after which the character would crush it.
  Vec3 normal;       ///< Toward the character, and across up.
};

/// The first that `walk` runs into. A ball is trapped if a wall stands behind it, or if it has
/// already failed to give way, as in a jam. Call it in the standard floating-point mode.
std::optional<TrappedBall> firstTrappedBall(const WorldState& world,
                                            const Surroundings& surroundings,
                                            const ContactProperties& contact, const Stance& stance,
                                            Vec3 walk);

}  // namespace fieldstep::detail
