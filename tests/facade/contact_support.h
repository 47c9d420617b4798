#pragma once

#include "fieldstep/shapes.h"
#include "tests/facade/support.h"

namespace fieldstep::test {

inline constexpr double kTick = 1.0 / 60;
inline constexpr PhysicsWorldOptions kEarth{.dimension = Dimension::Three, .gravity = {0, -10, 0}};
inline constexpr ContactProperties kMassOnly{.collisionMask = 0};

/// A body with colliders, in a world.
struct Solid : Actor {
  Solid(PhysicsWorld& world, const RigidBodyDescriptor& descriptor,
        const std::vector<Collider>& colliders, const Pose& start = {})
      : Actor(descriptor, start) {
    for (const Collider& collider : colliders) node.addCollider(collider);
    world.addBody(node);
  }
};

/// A sphere or circle of 1 kg and radius 0.5.
inline Solid marble(PhysicsWorld& world, Vec3 position, Vec3 velocity = {},
                    const ContactProperties& contact = {}) {
  Collider collider{.shape = Sphere{0.5}, .contact = contact};
  if (world.dimension() == Dimension::Two) collider.shape = Circle{0.5};
  return {world, {.type = Dynamic, .mass = 1, .linearVelocity = velocity}, {collider}, {position}};
}

/// Its top is at y = 0.
inline Solid ground(PhysicsWorld& world, BodyType type = Static) {
  Collider collider{Box{{50, 1, 50}}, {{0, -1, 0}}};
  if (world.dimension() == Dimension::Two) collider.shape = Rectangle{50, 1};
  return {world, {.type = type}, {collider}};
}

inline void run(PhysicsWorld& world, int steps) {
  for (int i = 0; i < steps; ++i) {
    world.step(kTick);
    world.dispatchEvents();
  }
}

/// Writes "<name> starts <other's id>", and likewise "stays" and "ends".
inline void logCollisions(RigidBody& body, const std::string& name, Log& log) {
  const auto write = [&](BodyEventType type, const char* verb) {
    body.on(type, [&log, start = name + verb](const BodyEvent& event) {
      log.push_back(start + std::to_string(event.collision.otherId));
    });
  };
  write(BodyEventType::CollisionStart, " starts ");
  write(BodyEventType::CollisionStay, " stays ");
  write(BodyEventType::CollisionEnd, " ends ");
}

/// Moves nothing, and reports whatever contacts it is told to.
class ScriptedSolver final : public Solver {
 public:
  std::string_view name() const override { return "scripted"; }
  bool supportsSnapshots() const override { return true; }
  void addBody(const World& /*world*/, const SolverBody& body) override {
    handles.push_back(body.handle);
  }
  void removeBody(BodyHandle /*body*/) noexcept override {}
  void updateBody(const World& /*world*/, const SolverBody& /*body*/) override {}
  void step(World& world) override { world.publishStep({}); }
  void contactEvents(const World& /*world*/, std::vector<ContactEvent>& events) override {
    ++timesAsked;
    events = script;
  }

  std::vector<BodyHandle> handles;  ///< By id.
  std::vector<ContactEvent> script;
  int timesAsked = 0;
};

}  // namespace fieldstep::test
