#include <cmath>
#include <numbers>

#include "tests/physics/accuracy.h"

namespace fieldstep::test {

TEST_CASE("an elastic ball goes on hopping, however small it and its hop are") {
  const Accuracy accuracy("Hop");
  for (const double radius : {1e-5, 1e-4, 1e-3, 0.1}) {
    for (const double radii : {1.0, 3.0, 10.0}) {
      CAPTURE(radius, radii);
      const double drop = radii * radius;
      World world;
      addStatic(world, Plane{});
      const BodyHandle ball = addMarble(world, {0, radius + drop, 0}, radius);
      world.advance(60);
      double sum = 0;
      for (int step = 0; step < 600; ++step) {
        world.step();
        sum += world.position(ball).y - radius;
      }
      accuracy.compare(sum / 600, drop * 2 / 3);
    }
  }
}

TEST_CASE("a bead that slides off a dome leaves it two thirds of the way up") {
  const Accuracy accuracy("Slide off a dome");
  const bool isFixed = GENERATE(false, true);
  for (const double size : {1e-4, 1e-3, 1e-2, 1.0, 100.0}) {
    CAPTURE(isFixed, size);
    World world;
    if (isFixed) {
      addStatic(world, Sphere{0.9 * size});
    } else {
      addStatic(world, Plane{}, {{0, -0.9 * size, 0}});
      world.addBody({.mass = 1e4 * massOfBall(size / 10), .radius = 0.9 * size});
    }
    const double unit = std::sqrt(kGravity * size);
    const BodyHandle bead = world.addBody({.position = {0, size, 0},
                                           .velocity = {0.1 * unit, 0, 0},
                                           .mass = massOfBall(size / 10),
                                           .radius = size / 10,
                                           .contact = kSlick});
    while (world.position(bead).y > 0) world.step();
    accuracy.compare(world.velocity(bead).x, std::pow(2.01 / 3, 1.5) * unit);
  }
}

TEST_CASE("a ball on a turntable keeps to its circle") {
  const Accuracy accuracy("Turntable");
  for (const double size : kScales) {
    for (const double spin : {0.3, 3.0, 30.0}) {
      CAPTURE(size, spin);
      const double radius = size / 10;
      const double speed = spin * 2 / 7 * radius;
      World world;
      const ContactProperties grip{.friction = 1000};
      world.addRigidBody({.type = BodyType::KinematicVelocity, .angularVelocity = {0, spin, 0}},
                         {{.shape = Plane{}, .contact = grip}});
      const BodyHandle ball = addBall(world, Kind::Sphere,
                                      {.position = {radius, radius, 0},
                                       .velocity = {0, 0, -speed},
                                       .radius = radius,
                                       .contact = grip});
      world.setAngularVelocity(ball, {spin * 5 / 7, 0, 0});
      world.advance(600);
      const Vec3 position = world.position(ball);
      accuracy.compare(std::hypot(position.x, position.z), radius);
    }
  }
}

TEST_CASE("a ball stays inside a spinning drum") {
  constexpr std::uint32_t kFacets = 64;
  std::vector<Vec3> points;
  std::vector<Triangle> faces;
  for (std::uint32_t i = 0; i < kFacets; ++i) {
    const double angle = i * 2 * std::numbers::pi / kFacets;
    for (const double z : {-1.0, 1.0}) points.push_back({std::cos(angle), std::sin(angle), z});
    const std::uint32_t next = (i + 1) % kFacets;
    faces.insert(faces.end(), {{2 * i, 2 * next, 2 * i + 1}, {2 * next, 2 * next + 1, 2 * i + 1}});
  }
  for (const double radius : {0.01, 0.1}) {
    for (const double spin : {5.0, 50.0, 200.0}) {
      CAPTURE(radius, spin);
      World world;
      addMoving(world, TriangleMesh(points, faces), {}, {}, {0, 0, spin});
      const BodyHandle ball = world.addBody(
          {.position = {0.998 - radius, 0, 0}, .velocity = {0, spin, 0}, .radius = radius});
      for (int step = 0; step < 30; ++step) {
        world.step();
        REQUIRE(length(world.position(ball)) < 1 - 0.85 * radius);
      }
    }
  }
}

TEST_CASE("a rolling ball that climbs a step keeps the speed that its momentum gives") {
  const Accuracy accuracy("Roll up a step");
  for (const double radius : {0.001, 0.01, 0.1, 10.0}) {
    for (const double delay : {0.02, 0.021, 0.022, 0.023}) {
      CAPTURE(radius, delay);
      const double height = radius / 5;
      const double speed = std::sqrt(kGravity * radius);
      World world;
      addStatic(world, Plane{});
      addStatic(world, Box{{1e3 * radius, height, radius}}, {{1e3 * radius, 0, 0}});
      const BodyHandle ball = addBall(world, Kind::Sphere,
                                      {.position = {-radius - speed * delay, radius, 0},
                                       .velocity = {speed, 0, 0},
                                       .radius = radius});
      world.setAngularVelocity(ball, {0, 0, -speed / radius});
      world.advance(static_cast<std::uint64_t>(5 * radius / speed / kDt) + 10);
      accuracy.compare(world.velocity(ball).x, speed * std::sqrt(36.0 / 49 - 2.0 / 7));
    }
  }
}

}  // namespace fieldstep::test
