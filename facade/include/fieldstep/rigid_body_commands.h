#pragma once

#include <memory>
#include <optional>
#include <span>

#include "fieldstep/vec3.h"

namespace fieldstep {

namespace detail {
struct BodyState;
}

/// A force in N, or an impulse in N s, and where in the world it acts.
struct PointLoad {
  Vec3 value{};
  Vec3 point{};

  friend constexpr bool operator==(const PointLoad&, const PointLoad&) = default;
};

enum class SleepCommand { Wake, Sleep };

/// A live view of what a body has been asked to do since a world last stepped it. It shows later
/// commands too, and is empty after each step, or once the body is gone.
class RigidBodyCommands {
 public:
  // Declared so that a move copies, and no view is ever left without a body.
  RigidBodyCommands(const RigidBodyCommands&) = default;
  RigidBodyCommands& operator=(const RigidBodyCommands&) = default;

  Vec3 force() const;           ///< N
  Vec3 torque() const;          ///< N m
  Vec3 impulse() const;         ///< N s
  Vec3 angularImpulse() const;  ///< N m s

  /// In the order given. A span lasts until the body's next command or step.
  std::span<const PointLoad> pointForces() const;
  std::span<const PointLoad> pointImpulses() const;
  std::size_t pointForceCount() const { return pointForces().size(); }
  std::size_t pointImpulseCount() const { return pointImpulses().size(); }

  /// The latest of wake() and sleep().
  std::optional<SleepCommand> sleepCommand() const;

 private:
  friend class RigidBody;

  explicit RigidBodyCommands(std::shared_ptr<const detail::BodyState> body);

  std::shared_ptr<const detail::BodyState> body_;
};

}  // namespace fieldstep
