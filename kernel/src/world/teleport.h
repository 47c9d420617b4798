#pragma once

// Moving soft bodies other than by a step. Call these in the standard floating-point mode.

#include <vector>

#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {

/// Rotates about `from`, and takes that point to `to`.
struct RigidMove {
  Vec3 from;
  Vec3 to;
  Quat rotation{};

  Vec3 operator()(Vec3 point) const;
};

/// What goes along when a body jumps: the soft bodies that it holds, and all that hangs from them.
class Riders {
 public:
  /// Comes before `carrier` takes that centre of mass and rotation, and does all that can fail.
  /// Without a rotation it keeps its own. It allocates only for a jump.
  Riders(WorldState& world, BodyHandle carrier, Vec3 center,
         const std::optional<Quat>& rotation = {});

  /// Comes after the carrier has moved.
  void follow(WorldState& world) const;

 private:
  RigidMove move_;
  std::vector<BodyHandle> bodies_;
};

}  // namespace fieldstep::detail
