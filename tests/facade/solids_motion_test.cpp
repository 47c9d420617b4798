// Solids in motion, against closed forms.

#include "tests/facade/solids_support.h"

namespace fieldstep::test {

TEST_CASE("a box tips over an edge once its centre of mass is past it") {
  const double overhang = GENERATE(-0.02, 0.02);
  const bool byBallast = GENERATE(false, true);
  PhysicsWorld world = makeWorld(kEarth);
  const Solid table(world, {.type = Static}, {{Box{{2, 1, 2}}}}, {{-2, -1, 0}});
  const double center = byBallast ? 0.3 : 0;
  const Solid crate(world,
                    {.type = Dynamic,
                     .mass = 1,
                     .centerOfMass = Vec3{center, 0, 0},
                     .inertiaTensor = diagonalMatrix(0.2, 0.2, 0.2)},
                    {{kCrate}}, {{overhang - center, 0.5, 0}});
  run(world, 180);
  CHECK(crate.body.sleeping() == (overhang < 0));
  CHECK((crate.node.position().y < -2) == (overhang > 0));
}

TEST_CASE("a box holds on a slope up to the angle of its friction, and then slides by Coulomb") {
  const double slope = GENERATE(0.38, 0.42, 0.6);
  const double angle = std::atan(slope);
  const Vec3 downhill{0.6, 0, 0.8};
  PhysicsWorld world =
      makeWorld({.dimension = Dimension::Three,
                 .gravity = (downhill * std::sin(angle) - Vec3{0, std::cos(angle), 0}) * 10});
  const Solid floor(world, {.type = Static}, {{.shape = Plane{}, .contact = {.friction = 0.2}}});
  const Solid crate =
      loose(world, {.shape = Box{{0.5, 0.2, 0.5}}, .contact = {.friction = 0.8}}, {{0, 0.2, 0}});
  run(world, 120);
  const double gain = std::max(0.0, 10 * (std::sin(angle) - 0.4 * std::cos(angle)));
  CHECK(length(crate.body.linearVelocity() - downhill * (2 * gain)) < 0.005);
  CHECK(length(crate.node.position() - Vec3{0, 0.2, 0} - downhill * (2 * gain)) <
        0.002 + 0.02 * gain);
  CHECK(crate.body.sleeping() == (gain == 0));
}

TEST_CASE("static friction holds a box until it has been set sliding") {
  PhysicsWorld world = makeWorld({.dimension = Dimension::Three, .gravity = {4, -10, 0}});
  const ContactProperties contact{.friction = 0.3, .staticFriction = 0.5};
  const Solid floor(world, {.type = Static}, {{.shape = Plane{}, .contact = contact}});
  const Solid held = loose(world, {.shape = kCrate, .contact = contact}, {{0, 0.5, 0}});
  const Solid nudged =
      loose(world, {.shape = kCrate, .contact = contact}, {{0, 0.5, 3}}, {0.5, 0, 0});
  run(world, 60);
  CHECK(std::abs(held.node.position().x) < 1e-3);
  CHECK(std::abs(nudged.body.linearVelocity().x - 1.5) < 0.01);
}

TEST_CASE("a box slides over the inner edges of a floor, and over its seams") {
  PhysicsWorld world = makeWorld(kEarth);
  const int kind = GENERATE(2, 3, 4);
  std::vector<Collider> floor{floorOfKind(kind)};
  if (kind == 4) floor.clear();
  for (int i = -5; kind == 4 && i <= 5; ++i) floor.push_back({kCrate, {{1.0 * i, -0.5, 0}}});
  const Solid tiles(world, {.type = Static}, floor);
  const Shape shape = GENERATE(Shape(kCrate), Shape(Sphere{0.5}), Shape(Cylinder{0.5, 0.5}));
  const Solid slider =
      loose(world, {.shape = shape, .contact = {.friction = 0}}, {{-4, 0.5, 0.1}}, {8, 0, 0});
  run(world, 60);
  INFO("floor " << kind << ", shape " << shape.index());
  CHECK(length(slider.node.position() - Vec3{4, 0.5, 0.1}) < 0.002);
  CHECK(length(slider.body.linearVelocity() - Vec3{8, 0, 0}) < 0.002);
}

TEST_CASE("a glancing blow keeps momentum and angular momentum") {
  PhysicsWorld world = makeWorld({.dimension = Dimension::Three, .gravity = {}});
  const double mass = GENERATE(3.0, 3e20);
  const Mat3 shape{{0.5, 0.1, 0}, {0.1, 0.4, 0.05}, {0, 0.05, 0.3}};
  const Mat3 tensor{shape.x * mass, shape.y * mass, shape.z * mass};
  const Vec3 center{0.1, -0.1, 0};
  const auto add = [&](double share, const Shape& form, const Pose& start, Vec3 velocity) {
    return Solid(world,
                 {.type = Dynamic,
                  .mass = mass * share,
                  .centerOfMass = center,
                  .inertiaTensor = tensor,
                  .linearVelocity = velocity},
                 {{.shape = form, .contact = {.restitution = 0.5}}}, start);
  };
  const Solid a = add(1, kCrate, {{-2, 0.4, 0.2}, turnAboutZ(0.3)}, {4, 0, 0});
  const Solid b = add(2, nut(), {}, {});
  const auto moment = [&](const Solid& solid, double share) {
    const auto [position, q] = solid.solved();
    const Vec3 spin = rotate({-q.x, -q.y, -q.z, q.w}, solid.body.angularVelocity());
    return cross(position + rotate(q, center), solid.body.linearVelocity()) * share +
           rotate(q, times(shape, spin));
  };
  const Vec3 before = moment(a, 1);
  run(world, 60);
  CHECK(b.body.linearVelocity().x > 1);
  CHECK(length(a.body.angularVelocity()) > 0.1);
  CHECK(a.body.linearVelocity() + b.body.linearVelocity() * 2 == about({4, 0, 0}));
  CHECK(length(moment(a, 1) + moment(b, 2) - before) < 0.02 * length(before));
}

TEST_CASE("a box bounces by the greater restitution of the collider that it hits") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor(world, {.type = Static},
                    {{.shape = kCrate, .offset = {{0, -0.5, 0}}, .contact = {.restitution = 0.8}},
                     {.shape = kCrate, .offset = {{3, -0.5, 0}}}});
  const bool onSpring = GENERATE(true, false);
  const Solid crate = loose(world, {.shape = Box{{0.2, 0.2, 0.2}}, .contact = {.restitution = 0.5}},
                            {{onSpring ? 0.0 : 3.0, 2.2, 0}});
  run(world, 40);
  double top = 0;
  for (int step = 0; step < 40; ++step) {
    world.step(kTick);
    top = std::max(top, crate.node.position().y - 0.2);
  }
  CHECK(std::abs(top - 2 * (onSpring ? 0.64 : 0.25)) < 0.03);
}

TEST_CASE("a moment of zero keeps a box from tipping, and a floor holds one against a torque") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor = ground(world);
  const Solid locked(world, {.type = Dynamic, .mass = 1, .inertiaTensor = diagonalMatrix(1, 1, 0)},
                     {{kCrate}}, {{0, 1, 0}, turnAboutZ(0.3)});
  Solid twisted = loose(world, {kCrate}, {{3, 0.5, 0}});
  for (int step = 0; step < 120; ++step) {
    twisted.body.wake();
    twisted.body.applyTorque(4.5);  // Its weight gives 5 N m about an edge.
    world.step(kTick);
  }
  CHECK(gap(locked.solved().rotation, turnAboutZ(0.3)) < 1e-4);
  CHECK(std::abs(locked.node.position().y - (std::sin(0.3) + std::cos(0.3)) / 2) < 0.001);
  CHECK(gap(twisted.solved().rotation, {}) < 1e-3);
}

TEST_CASE("a sleeping box tips once its centre of mass moves out of it") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor = ground(world);
  Solid crate(world, ball(), {{kCrate}}, {{0, 0.5, 0}});
  run(world, 60);
  REQUIRE(crate.body.sleeping());
  crate.body.setCenterOfMass(Vec3{0.9, 0, 0});
  run(world, 30);
  CHECK(crate.body.angularVelocity().z < -1);
}

TEST_CASE("a tilted crate with a lowered centre and no tensor falls flat") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor = ground(world);
  const Solid crate(world, {.type = Dynamic, .mass = 10, .centerOfMass = Vec3{0, -0.1, 0}},
                    {{kCrate}}, {{0, 2, 0}, turnAboutZ(0.5)});
  run(world, 240);
  CHECK(length(rotate(crate.solved().rotation, {0, 1, 0}) - Vec3{0, 1, 0}) < 1e-3);
  CHECK(crate.body.sleeping());
}

TEST_CASE("a turntable carries a box round, and keeps it awake") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid table(world, {.type = KinematicVelocity, .angularVelocity = Vec3{0, 0.5, 0}},
                    {{Cylinder{4, 1}}}, {{0, -1, 0}});
  const Solid crate = loose(world, {kCrate}, {{2, 0.5, 0}}, {0, 0, -1});
  run(world, 120);
  CHECK(length(crate.node.position() - Vec3{2 * std::cos(1.0), 0.5, -2 * std::sin(1.0)}) < 0.02);
  CHECK_FALSE(crate.body.sleeping());
}

TEST_CASE("a thin wall stops a fast box, even one that a blow has just set off") {
  PhysicsWorld world = makeWorld(plain());
  const Solid wall(world, {.type = Static}, {{Box{{0.05, 5, 5}}}}, {{0.5, 0, 0}});
  const Box small{{0.05, 0.05, 0.05}};
  const Solid shot = loose(world, {small}, {{0, 2, 0}}, {60, 0, 0});
  const Solid struck = loose(world, {small}, {});
  const Solid hammer(
      world, {.type = Dynamic, .mass = 1, .linearVelocity = {120, 0, 0}, .ccdMode = CcdMode::Swept},
      {{small}}, {{-0.2, 0, 0}});
  run(world, 1);
  CHECK(std::abs(shot.node.position().x - 0.4) < 0.001);
  CHECK(struck.node.position().x > 0.39);
  CHECK(struck.node.position().x < 0.5);  // The middle of the wall.
}

TEST_CASE("a fast box that passes close by a corner does not feel it") {
  PhysicsWorld world = makeWorld(plain());
  const Solid post(world, {.type = Static}, {{kCrate}});
  const Solid shot = loose(world, {kCrate}, {{-3.2, -1, 0}}, {200, 200, 0});
  run(world, 2);
  CHECK(shot.body.linearVelocity() == Vec3{200, 200, 0});
}

}  // namespace fieldstep::test
