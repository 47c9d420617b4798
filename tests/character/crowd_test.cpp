// Many characters and platforms, whose courses change between one move and the next.

#include <deque>

#include "tests/character/walker.h"

namespace fieldstep::test {

TEST_CASE("each move in a crowd ends as it does in a fresh copy of the world") {
  Dice dice(5);
  World world({.dt = kDt});
  addStatic(world, Plane{});
  const auto anyPlace = [&] { return Vec3{dice.between(-9, 9), 0.9, dice.between(-9, 9)}; };
  std::vector<BodyHandle> bodies;
  std::deque<CharacterController> crowd;
  for (int i = 0; i < 80; ++i) {
    bodies.push_back(world.addRigidBody({.type = BodyType::KinematicPosition, .pose = {anyPlace()}},
                                        {{Capsule{kRadius, kHalfHeight}}}));
    crowd.emplace_back(world, bodies.back());
  }
  const auto addPlatform = [&](BodyType type) {
    return world.addRigidBody({.type = type, .pose = {anyPlace()}},
                              {{Box{{1, 1, 1}}}, {Sphere{1}, {{3, 0, 0}}}});
  };
  const BodyHandle aimed = addPlatform(BodyType::KinematicPosition);
  BodyHandle driven = addPlatform(BodyType::KinematicVelocity);

  Snapshot snapshot;
  for (int step = 0; step < 12; ++step) {
    for (std::size_t index = 0; index < crowd.size(); ++index) {
      switch (static_cast<int>(dice.between(0, 40))) {
        case 0: world.setKinematicTarget(aimed, {anyPlace()}); break;
        case 1: world.setVelocity(driven, (anyPlace() - world.position(driven)) / kDt); break;
        case 2: world.setAngularVelocity(driven, {0, dice.between(-60, 60), 0}); break;
        case 3: world.setPosition(aimed, anyPlace()); break;
        case 4: world.removeBody(std::exchange(driven, addPlatform(world.type(driven)))); break;
        default: break;
      }
      world.saveSnapshot(snapshot);
      World fresh;
      fresh.restoreSnapshot(snapshot);
      const double speed = index % 8 == 0 ? 400 : 4;
      const Vec3 walk = unit(anyPlace() - world.position(bodies[index])) * speed;
      CharacterController(fresh, bodies[index]).move(walk, kDt);
      crowd[index].move(walk, kDt);
      CAPTURE(step, index);
      REQUIRE(world.stateHash() == fresh.stateHash());
    }
    world.step();
  }
}

TEST_CASE("a character is pushed by a far node that is sent at it after another has moved") {
  PhysicsWorld world({.dimension = Dimension::Three, .gravity = {}});
  const auto add = [&](Node& node, const Shape& shape) {
    node.attach(RigidBody({.type = BodyType::KinematicPosition}));
    node.addCollider({shape});
    world.addBody(node);
  };
  Node first(Pose{{0, 0, 50}});
  Node second;
  Node wall(Pose{{-100, 0, 0}});
  for (Node* node : {&first, &second}) node->setTransformAuthority(TransformAuthority::Physics);
  add(first, Capsule{kRadius, kHalfHeight});
  add(second, Capsule{kRadius, kHalfHeight});
  const bool isBlended = GENERATE(false, true);
  wall.setTransformAuthority(isBlended ? TransformAuthority::Blended : TransformAuthority::Network);
  add(wall, Box{{1, 2, 2}});

  CharacterController(world, first).move({}, kDt);
  isBlended ? wall.setPoseTarget(PoseTarget{.position = {2, 0, 0}}) : wall.setPosition({2, 0, 0});
  CharacterController(world, second).move({}, kDt);
  world.step(kDt);
  CHECK(second.position() == Around{{3 + kRadius, 0, 0}, 1e-3});
}

}  // namespace fieldstep::test
