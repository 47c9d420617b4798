#include <algorithm>
#include <numbers>

#include "tests/contacts/support.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {

TEST_CASE("a ball comes to rest on every shape") {
  const Kind kind = GENERATE(Kind::Particle, Kind::Sphere);
  for (const Slab& slab : slabs(2)) {
    CAPTURE(kind, slab.name);
    World world;
    addStatic(world, slab.shape, {slab.offset});
    const BodyHandle ball = addBall(world, kind, {.position = {0, 1, 0}, .radius = 0.25});
    world.advance(90);
    CHECK(world.position(ball) == near({0, 0.25, 0}, 0.002));
    CHECK(world.isSleeping(ball));
  }
}

TEST_CASE("a ball is reflected by every shape, however its body and its offset are turned") {
  Random random(8);
  for (const Slab& slab : slabs(2)) {
    for (int trial = 0; trial < 4; ++trial) {
      CAPTURE(slab.name, trial);
      const Pose body{random.vector(16), rotationAbout(random.vector(1), random.around(4))};
      const Pose part{random.vector(2), rotationAbout(random.vector(1), random.around(4))};
      const auto turned = [&](Vec3 v) { return rotate(body.rotation * part.rotation, v); };
      const Vec3 top = body.position + rotate(body.rotation, part.position) - turned(slab.offset);

      World world(kSpace);
      world.addRigidBody({BodyType::Static, body}, {{.shape = slab.shape, .offset = part}});
      const Vec3 velocity{1, -3, 0.5};
      const BodyHandle ball =
          world.addBody({.position = top + turned(Vec3{0, 0.25, 0} - velocity * 0.21),
                         .velocity = turned(velocity),
                         .radius = 0.25,
                         .contact = kElastic});
      world.advance(30);
      const bool round =
          std::holds_alternative<Sphere>(slab.shape) || std::holds_alternative<Capsule>(slab.shape);
      CHECK(world.velocity(ball) == near(turned({1, 3, 0.5}), round ? 0.15 : 1e-3));
    }
  }
}

TEST_CASE("a ball comes straight back from a corner, an edge and a capsule's side") {
  const ConvexHull spike({{1, 1, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}});
  const TriangleMesh sheet({{1, 1, 1}, {1, 1, -1}, {0, 1, 0}}, {{0, 1, 2}});
  const Vec3 corner = Vec3{2, 1, 2} / 3;
  const Vec3 edge{0.6, 0.8, 0};
  const std::tuple<Shape, Vec3, Vec3> cases[] = {{Box{{1, 1, 1}}, {1, 1, 1}, corner},
                                                 {Box{{1, 1, 1}}, {1, 1, 0.3}, edge},
                                                 {spike, {1, 1, 1}, corner},
                                                 {spike, {1, 1, 0.3}, edge},
                                                 {sheet, {1, 1, 1}, corner},
                                                 {sheet, {1, 1, 0.3}, edge},
                                                 {Capsule{1, 2}, {0.6, 1.5, 0.8}, {0.6, 0, 0.8}}};
  for (const auto& [shape, point, normal] : cases) {
    CAPTURE(shape.index(), point);
    World world(kSpace);
    addStatic(world, shape);
    const BodyHandle ball = world.addBody(
        {.position = point + normal, .velocity = normal * -3, .radius = 0.25, .contact = kElastic});
    world.advance(30);
    CHECK(world.velocity(ball) == near(normal * 3, 1e-3));
    CHECK(world.position(ball) == near(point + normal, 0.03));
  }
}

TEST_CASE("a ball that passes close by a collider is left alone") {
  const double speed = GENERATE(2.0, 20.0, 200.0);
  for (const Slab& slab : slabs(1)) {
    CAPTURE(speed, slab.name);
    World world(kSpace);
    addStatic(world, slab.shape, {slab.offset});
    const BodyHandle ball =
        world.addBody({.position = {-5, 0.27, 0}, .velocity = {speed, 0, 0}, .radius = 0.25});
    world.advance(static_cast<std::uint64_t>(600 / speed));
    CHECK(world.velocity(ball) == Vec3{speed, 0, 0});
  }
}

TEST_CASE("a ball made inside a solid is pushed out, even from its very centre") {
  for (const Slab& slab : slabs(2)) {
    for (const Vec3 start : {Vec3{0, -0.1, 0}, Vec3{0, slab.offset.y, 0}}) {
      CAPTURE(slab.name, start);
      World world(kSpace);
      const BodyHandle solid = addStatic(world, slab.shape, {slab.offset});
      const BodyHandle ball = world.addBody({.position = start, .radius = 0.25});
      world.advance(60);
      CHECK(nearestPoint(world.colliders(solid), world.position(ball) - slab.offset).distance ==
            near(0.25, 0.01));
      CHECK(length(world.velocity(ball)) < 1e-6);
    }
  }
}

TEST_CASE("nothing snags on the inner edges of a mesh or a terrain") {
  const Terrain terrain = flatTerrain(40, 0.5);
  // The same triangles, with no vertex shared.
  std::vector<Vec3> corners;
  std::vector<Triangle> loose;
  for (const Triangle& triangle : terrain.mesh().triangles()) {
    const auto first = static_cast<std::uint32_t>(corners.size());
    for (const std::uint32_t vertex : triangle)
      corners.push_back(terrain.mesh().vertices()[vertex]);
    loose.push_back({first, first + 1, first + 2});
  }
  const Kind kind = GENERATE(Kind::Particle, Kind::Sphere);
  const double radius = GENERATE(0.1, 1.0);
  for (const Shape& ground : {Shape(terrain), Shape(TriangleMesh(corners, loose))}) {
    // Along edges, along diagonals, across them, and fast.
    for (const Vec3 velocity : {Vec3{3, 0, 0}, {2, 0, 2}, {0.3, 0, 0.1}, {7, 0, 15}}) {
      CAPTURE(kind, radius, ground.index(), velocity);
      World world;
      addStatic(world, ground);
      const BodyHandle ball =
          addBall(world, kind,
                  {.position = {2, radius, 2},
                   .velocity = velocity,
                   .radius = radius,
                   .contact = kind == Kind::Particle ? kSlick : ContactProperties{}});
      if (kind == Kind::Sphere) world.setAngularVelocity(ball, cross({0, 1 / radius, 0}, velocity));
      world.advance(10);
      double worst = 0;
      for (int step = 0; step < 50; ++step) {
        world.step();
        worst = std::max(worst, length(world.velocity(ball) - velocity));
      }
      CHECK(worst < 0.01);
    }
  }
}

TEST_CASE("both sides of a mesh's valley hold a ball") {
  World world;
  addStatic(world, Terrain(3, 2, {4, 0, 4, 4, 0, 4}, 4), {}, kSlick);
  const BodyHandle ball =
      world.addBody({.position = {4.5, 2, 1}, .linearDamping = 2, .radius = 0.5});
  world.advance(300);
  CHECK(world.position(ball) == near({4, 0.5 * std::numbers::sqrt2, 1}, 0.005));
  CHECK(world.isSleeping(ball));
}

TEST_CASE("a circle comes to rest on a circle, a rectangle and a capsule") {
  for (const Shape& shape :
       {Shape(Circle{1}), Shape(Rectangle{3, 1}), Shape(Capsule{0.25, 0.75})}) {
    CAPTURE(shape.index());
    World world;
    addStatic(world, shape, {{0, -1, 0}});
    const BodyHandle disc = addBall(world, Kind::Circle, {.position = {0, 1, 0}, .radius = 0.25});
    world.advance(90);
    CHECK(world.position(disc) == near({0, 0.25, 0}, 0.002));
  }
}

TEST_CASE("circles stay exactly in their plane, even those that start on one spot") {
  World world;
  addStatic(world, Rectangle{4, 0.5}, {{0, -0.5, 0}});
  for (const double side : {-1.0, 1.0}) {
    addStatic(world, Rectangle{0.5, 9}, {{3 * side, 4, 0}, rotationAboutZ(-0.1 * side)});
  }
  addStatic(world, Circle{0.4}, {{-1, 2, 0}});
  addMoving(world, Capsule{0.2, 0.6}, {{1, 1.6, 0}}, {}, {0, 0, 2});
  Random random(4);
  std::vector<BodyHandle> discs;
  const auto addDisc = [&](Vec3 position) {
    discs.push_back(addBall(world, Kind::Circle,
                            {.position = position, .radius = 0.125 + random.positive(0.125)}));
  };
  for (int i = 0; i < 60; ++i) addDisc({random.around(2), 3 + random.positive(4), 0});
  for (const Vec3 spot : {Vec3{0, 1, 0}, {0, 1, 0}, {0, 1, 0}, {-1, 2, 0}, {1, 1.6, 0}})
    addDisc(spot);
  world.advance(180);

  double fastestSpin = 0;
  for (const BodyHandle disc : discs) {
    const RigidDef body = world.rigidBody(disc);
    CHECK(Vec3{body.pose.position.z, body.pose.rotation.x, body.pose.rotation.y} == Vec3{});
    CHECK(Vec3{body.velocity.z, body.angularVelocity.x, body.angularVelocity.y} == Vec3{});
    CHECK(body.pose.position.y > 0.1);
    fastestSpin = std::max(fastestSpin, std::abs(body.angularVelocity.z));
  }
  CHECK(fastestSpin > 1);
  CHECK(worstOverlap(world, discs) < 0.03);
}

}  // namespace fieldstep::test
