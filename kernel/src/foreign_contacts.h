#pragma once

#include "kernel/src/world_state.h"

namespace fieldstep::detail {

/// Another engine's contacts within the kernel's step. The kernel moves and turns the awake bodies
/// through each substep as if they were free, and the engine corrects those that met something.
/// Its calls come in the standard floating-point mode.
class ForeignContacts {
 public:
  virtual ~ForeignContacts() = default;

  /// Comes before each substep's free motion. It may wake bodies.
  virtual void prepare(int substep) = 0;
  /// Comes after it, and may wake bodies too.
  virtual void resolve(Overflow& earliest) = 0;
  /// The step is whole, and kinematic bodies have moved. It runs every body's sleep timer, and
  /// returns those that fell asleep.
  virtual std::span<const BodyHandle> finish() = 0;

  std::unique_ptr<BodyArena> undo;  ///< The kernel's, for a step in which a field may throw.
};

/// World::step, for a world that has only rigid bodies, and no colliders or hooks of its own. If a
/// custom field throws, the bodies are put back and `finish` is not called.
void stepWithContacts(WorldState& world, ForeignContacts& contacts);

}  // namespace fieldstep::detail
