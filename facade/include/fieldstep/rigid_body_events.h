#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "fieldstep/unsubscribe.h"
#include "fieldstep/vec3.h"

namespace fieldstep {

class RigidBody;

enum class BodyEventType { Sleep, Wake, CollisionStart, CollisionStay, CollisionEnd };

/// One pair of colliders in one step, as one of their bodies sees it.
struct Collision {
  RigidBody* other = nullptr;  ///< Null if it has been destroyed, or is a soft body's particle.
  std::uint64_t otherId = 0;   ///< As PhysicsWorld::bodyId gave it.
  std::size_t collider = 0;    ///< Its index in the node's list at the last contact.
  std::size_t otherCollider = 0;
  bool sensor = false;  ///< Whether either collider is a sensor.

  // In world space, and zero in a CollisionEnd.
  Vec3 point{};        ///< As in ContactEvent, and so the same for both bodies.
  Vec3 normal{};       ///< Of length 1, from this body toward the other.
  double impulse = 0;  ///< N s along the normal, over the step

  friend bool operator==(const Collision&, const Collision&) = default;
};

struct BodyEvent {
  BodyEventType type;
  RigidBody& body;
  Collision collision{};  ///< Empty for Sleep and Wake, and from RigidBody::emit.
};

/// A callable with an identity, which its copies share. Keep one to pass it to RigidBody::off.
class BodyListener {
 public:
  template <class Call, std::enable_if_t<std::is_invocable_v<Call&, const BodyEvent&>, int> = 0>
  BodyListener(Call call) : call_(std::make_shared<Function>(std::move(call))) {}

  // Declared so that a move copies, and no listener is ever left empty.
  BodyListener(const BodyListener&) = default;
  BodyListener& operator=(const BodyListener&) = default;

  friend bool operator==(const BodyListener&, const BodyListener&) = default;

 private:
  friend class RigidBody;
  using Function = std::function<void(const BodyEvent&)>;

  std::shared_ptr<Function> call_;
};

}  // namespace fieldstep
