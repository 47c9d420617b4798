#pragma once

#include <memory>
#include <optional>
#include <span>

#include "fieldstep/rigid_body.h"

namespace fieldstep {

namespace detail {
struct NodeState;
}

/// Who writes a node's pose. A world treats all but Physics and Blended as written by the caller.
enum class TransformAuthority {
  Manual,
  Animation,
  Kinematic,
  Physics,
  Blended,
  Constraint,
  Network
};

/// Where an animation wants a node, and where it wanted it one step earlier.
struct PoseTarget {
  Vec3 position{};
  Quat rotation{};
  Vec3 scale{1, 1, 1};
  Vec3 previousPosition{};
  Quat previousRotation{};

  /// Call it once per step, before the animation writes the new pose.
  void capturePrevious() {
    previousPosition = position;
    previousRotation = rotation;
  }
};

/// Stands in for a node of the host's scene graph: a pose, colliders, and at most one body.
///
/// It can be moved, and its body and worlds follow. Destroying it takes its body out of them.
class Node {
 public:
  explicit Node(const Pose& pose = {});
  Node(Node&& other) noexcept;
  Node& operator=(Node&& other) noexcept;
  ~Node();

  /// Throws InvalidSceneGraph if the node has a body already, or the body a node.
  RigidBody& attach(RigidBody& body);
  /// Attaches a body that the node then owns, until it is detached or the node destroyed.
  RigidBody& attach(RigidBody&& body);
  /// Takes the body, if any, out of its worlds and off the node. It is not disposed.
  void detach();
  /// Null if there is none.
  RigidBody* body() const;

  /// At first Physics, under which the node shows a dynamic body's solved pose.
  TransformAuthority transformAuthority() const;
  void setTransformAuthority(TransformAuthority authority);

  // In the body's space. Under Physics authority a write also teleports the body, and wakes it.
  // Numbers must be finite, and a rotation is normalised.

  Pose pose() const;
  Vec3 position() const;
  Quat rotation() const;
  void setPose(const Pose& pose);
  void setPosition(Vec3 position);
  void setRotation(Quat rotation);

  /// Pose blending writes the scale, which has no effect on physics.
  Vec3 scale() const;
  void setScale(Vec3 scale);

  /// Blended authority needs a pose target.
  std::optional<PoseTarget> poseTarget() const;
  void setPoseTarget(const std::optional<PoseTarget>& target);

  // If the body is in a world, a change of colliders derives its mass properties again at once.
  // If any of its worlds refuses the change, none takes it.

  /// The span lasts until the next change.
  std::span<const Collider> colliders() const;
  void addCollider(const Collider& collider);
  /// Later colliders move down by one.
  void removeCollider(std::size_t index);

 private:
  friend class detail::FacadeAccess;

  const detail::NodeState& read() const;
  detail::NodeState& edit();

  std::unique_ptr<detail::NodeState> state_;
};

}  // namespace fieldstep
