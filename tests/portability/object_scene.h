#pragma once

// A PhysicsWorld that uses every part of the façade whose arithmetic feeds state.

#include <vector>

#include "fieldstep/fieldstep.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {

class ObjectScene {
 public:
  ObjectScene() {
    Random random(7);
    const Shape shapes[] = {Sphere{0.5}, Box{{0.25, 0.5, 1}}, Capsule{0.25, 1}, Cylinder{1, 0.5},
                            Cone{1, 2}};
    for (int i = 0; i < 24; ++i) {
      Node& node = nodes_.emplace_back(Pose{random.vector(8), rotationAboutZ(random.around(16))});
      const bool rests = i % 8 == 5;
      node.attach(RigidBody({.type = i % 8 < 4 ? BodyType(1 + i % 4) : BodyType::Dynamic,
                             .linearVelocity = rests ? Vec3{} : random.vector(2),
                             .angularVelocity = rests ? Vec3{} : random.vector(8),
                             .gravityScale = rests ? 0 : 1.0,
                             .space = i % 3 == 0 ? SpaceMode::LocalPlane : SpaceMode::World}));
      for (int part = 0; part <= i % 2; ++part) {
        node.addCollider({.shape = shapes[random.below(5)],
                          .offset = {random.vector(1), randomRotation(random)},
                          .contact = {.collisionMask = 0}});
      }
      if (i % 8 == 2) node.setTransformAuthority(TransformAuthority::Kinematic);
      world.addBody(node);
    }
    nodes_.erase(nodes_.begin() + 1);
    world.fields().add(turbulenceField({.seed = 3}), Units::Force,
                       {.startTime = 4, .wakesSleepingBodies = true});
    system_.addField(dragField(0.25), Units::Force);
    system_.track(world);
  }

  /// What it does depends on the step count alone.
  void queueInput() {
    Random random(world.stepCount());
    for (Node& node : nodes_) {
      RigidBody& body = *node.body();
      if (body.gravityScale() == 0) continue;
      if (node.transformAuthority() == TransformAuthority::Kinematic) {
        node.setPose({random.vector(1), randomRotation(random)});
      }
      const Vec3 point = random.vector(4);
      if (random.oneIn(4)) body.applyForceAtPoint(random.vector(4), point);
      if (random.oneIn(4)) body.applyImpulseAtPoint(random.vector(0x1p-8), point);
      if (random.oneIn(8)) body.setAngularDamping(random.positive(1));
      if (random.oneIn(8)) random.oneIn(4) ? body.sleep() : body.wake();
    }
    system_.fixedUpdate(world.time());
  }

  /// Starts and ends with a step's input queued.
  void runUntil(std::uint64_t stepCount) {
    while (world.stepCount() < stepCount) {
      world.step(0.02);
      queueInput();
    }
  }

  PhysicsWorld world{{.dimension = Dimension::Three,
                      .sleep = {.timeThreshold = 2},
                      .localPlane = {.origin = {1, 2, 3}, .normal = {1, 1, 3}}}};

 private:
  std::vector<Node> nodes_;
  ForceFieldSystem system_;
};

}  // namespace fieldstep::test
