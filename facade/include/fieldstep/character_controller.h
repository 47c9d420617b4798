#pragma once

#include <cstdint>
#include <numbers>
#include <optional>

#include "fieldstep/body.h"
#include "fieldstep/shapes.h"

namespace fieldstep {

class Node;
class PhysicsWorld;
class World;

namespace detail {
struct CharacterLink;
}

struct CharacterSettings {
  double slopeLimit = std::numbers::pi / 4;  ///< Radians, 0 to 1.5. Steeper slopes are slid down.
  double stepHeight = 0.3;                   ///< m, >= 0: how far it steps up, and down.
  double mass = 70;       ///< kg, > 0: what dynamic bodies feel of its weight and its flight.
  double strength = 500;  ///< N, >= 0: the most with which it pushes them, or holds them back.
};

/// What a character stands on.
struct CharacterGround {
  std::uint64_t bodyId = 0;
  Vec3 normal{};  ///< Of length 1, and within the slope limit of up.
};

/// Walks a capsule through a world, upright against gravity. Vectors are in world space.
///
/// The body must be KinematicPosition, and its one collider that is not a sensor or mass only must
/// be a Capsule. All that changes is kept in the world and its snapshots, so a copy or a new
/// controller carries on where another left off. It follows a world or node that is moved. A
/// refused call throws Error and changes nothing.
class CharacterController {
 public:
  CharacterController(World& world, BodyHandle body, const CharacterSettings& settings = {});
  /// The node must be in the world, under Physics authority.
  CharacterController(PhysicsWorld& world, Node& node, const CharacterSettings& settings = {});

  CharacterSettings settings() const { return settings_; }

  /// Decides where the world's next step, which is `dt` seconds long, takes the body. Call it once
  /// before each step, after moving the platforms. The part of `walkVelocity` along up is dropped.
  /// The dynamic bodies that it pushes or stands on take their loads at once.
  void move(Vec3 walkVelocity, double dt);

  /// If grounded, the character leaves at `speed` (m/s, > 0) along up, on top of the ground's own
  /// velocity. Returns whether it jumped.
  bool jump(double speed);
  /// Puts the character in the air with that velocity, to which walking adds.
  void launch(Vec3 velocity);

  // Whether the character is on the ground at the end of the last move.
  bool isGrounded() const { return ground().has_value(); }
  std::optional<CharacterGround> ground() const;

 private:
  detail::Shared<detail::CharacterLink> link_;
  CharacterSettings settings_;
};

}  // namespace fieldstep
