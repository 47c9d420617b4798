#pragma once

#include "facade/src/character/surroundings.h"
#include "fieldstep/character_controller.h"
#include "fieldstep/collider.h"
#include "kernel/src/state/character_states.h"

namespace fieldstep::detail {

/// A character as its move begins.
struct Character {
  BodyHandle body;
  const Collider& capsule;
  Vec3 center;  ///< Of the capsule.
  CharacterSettings settings;
  CharacterState state;  ///< `state.ground` is null, or a body that is still in the world.
  std::vector<Surroundings::Mover>& scratch;
};

struct StrideEnd {
  Vec3 shift;  ///< Of the capsule's centre.
  Vec3 up;
  Quat rotation;  ///< Of the ground that carried the character.
  CharacterState state;
};

/// Computes one move without changing the world. Call it in the standard floating-point mode.
StrideEnd strideOf(const ComingStep& step, const Character& character, Vec3 walkVelocity);

}  // namespace fieldstep::detail
