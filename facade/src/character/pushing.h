#pragma once

// What a character does to dynamic bodies. Its capsule is kinematic, and would push with no limit.
// So a move never takes it into one, and these loads are all that makes a body give way. Use them
// in the standard floating-point mode.

#include <tuple>

#include "facade/src/character/dynamic_body.h"
#include "facade/src/character/footing.h"

namespace fieldstep::detail {

/// A contact through which one dynamic body would push another.
struct Prop {
  std::tuple<double, std::uint64_t, std::uint64_t, std::uint32_t, std::uint32_t> order;
  BodyHandle from;
  BodyHandle to;
  Vec3 way;  ///< Level, and of length 1.
};

/// A character at the end of its move.
struct Pusher {
  const WorldData& world;
  const CharacterSettings& settings;
  const Stance& stance;
  const FootingFinder& finder;
  Vec3 walkVelocity;  ///< Across up.
  Vec3 gain;          ///< m/s, that gravity gives in a step
  double dt;
  std::vector<Prop>& props;  ///< Scratch.

  /// Makes room for the next move among `neighbours`, apart from the ground. In the air it shares
  /// its momentum with them, which changes `velocity`.
  void pushAside(std::span<const Neighbour> neighbours, BodyHandle ground, Vec3& velocity,
                 std::vector<Push>& pushes) const;

  /// The weight on dynamic ground, which wakes it until the load is steady. `sinking` is the
  /// character's speed against up, before and after, and `carried` its velocity with the ground.
  ///
  /// Each step is a dead hit between the two masses. So free ground falls with the character, and
  /// ground that is held up meets a speed which grows until the hits carry the whole weight. The
  /// character does not in fact move at that speed.
  Push weighOn(BodyHandle ground, Vec3 point, Vec3 carried, double& sinking) const;
};

}  // namespace fieldstep::detail
