#pragma once

#include "facade/src/character/pushing.h"
#include "facade/src/character/surroundings.h"
#include "fieldstep/character_controller.h"
#include "fieldstep/collider.h"
#include "kernel/src/state/character_states.h"

namespace fieldstep::detail {

/// Kept from move to move, so that a warm one allocates nothing.
struct StrideScratch {
  std::vector<Surroundings::Mover> movers;
  std::vector<Neighbour> neighbours;
  std::vector<Prop> props;
  std::vector<Push> pushes;
};

/// A character as its move begins.
struct Character {
  BodyHandle body;
  const Collider& capsule;
  Vec3 center;  ///< Of the capsule.
  CharacterSettings settings;
  CharacterState state;  ///< `state.ground` is null, or a body that is still in the world.
  StrideScratch& scratch;
};

struct StrideEnd {
  Vec3 shift;  ///< Of the capsule's centre.
  Vec3 up;
  Quat rotation;  ///< Of the ground that carried the character.
  CharacterState state;
  std::span<const Push> pushes;  ///< In the scratch.
};

/// Computes one move without changing the world. Call it in the standard floating-point mode.
StrideEnd strideOf(const ComingStep& step, const Character& character, Vec3 walkVelocity);

}  // namespace fieldstep::detail
