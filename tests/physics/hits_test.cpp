#include <cmath>
#include <numbers>

#include "tests/physics/accuracy.h"

namespace fieldstep::test {

TEST_CASE("no ball passes through another, at any size, speed and mass ratio") {
  const Accuracy accuracy("Head-on hit");
  for (const double size : kScales) {
    for (const double speed : {0.02, 2.0, 200.0}) {
      for (const double ratio : kScales) {
        CAPTURE(size, speed, ratio);
        const double radius = size / 10;
        World world;
        addStatic(world, Plane{});
        const BodyHandle target = addMarble(world, {0, radius, 0}, radius);
        world.setMass(target, ratio * massOfBall(radius));
        addMarble(world, {-2 * radius - speed * 0.103, radius, 0}, radius, {speed, 0, 0});
        world.advance(10);
        accuracy.compare(world.velocity(target).x, 2 * speed / (1 + ratio));
      }
    }
  }
}

TEST_CASE("a dead hit passes on its momentum wherever it lands, and whenever in a substep") {
  const Accuracy accuracy("Glancing dead hit");
  const bool isFixed = GENERATE(false, true);
  for (const double size : kScales) {
    for (int shot = 0; shot < 50; ++shot) {
      CAPTURE(isFixed, size, shot);
      const double speed = 400 * size;
      const double sine = shot / 51.0;
      World world(kSpace);
      const BodyHandle football =
          isFixed ? addStatic(world, Sphere{0.11 * size})
                  : addBall(world, Kind::Sphere, {.mass = 0.43, .radius = 0.11 * size});
      const BodyHandle bullet =
          world.addBody({.position = Vec3{-5 - 0.037 * shot, 0.1145 * sine, 0} * size,
                         .velocity = {speed, 0, 0},
                         .mass = 0.008,
                         .radius = 0.0045 * size,
                         .contact = kSlick});
      world.advance(3);
      const double lost = speed * (1 - sine * sine) * (isFixed ? 1 : 0.43 / 0.438);
      accuracy.compare(speed - world.velocity(bullet).x, lost);
      if (!isFixed) accuracy.compare(world.velocity(football).x, lost * 0.008 / 0.43);
    }
  }
}

TEST_CASE("a dead hit between rough spheres gives the impulse that friction allows") {
  const Accuracy accuracy("Rough dead hit");
  Random random(5);
  for (const double speed : {3.0, 30.0, 900.0}) {
    for (int shot = 0; shot < 100; ++shot) {
      CAPTURE(speed, shot);
      const double sine = 0.99 * random.positive(1);
      const Vec3 normal{std::sqrt(1 - sine * sine), -sine, 0};
      const Vec3 velocity{speed, 0, 0};
      World world(kSpace);
      const BodyHandle target = addBall(world, Kind::Sphere, {.radius = 0.001});
      addBall(world, Kind::Sphere,
              {.position = normal * -0.002 - velocity * (0.02 + random.positive(0x1p-5)),
               .velocity = velocity,
               .radius = 0.001});
      world.advance(8);
      const double closing = speed * normal.x;
      const double grip = std::min(0.5 * closing, speed * sine / 3.5);
      const Vec3 expected = (normal * closing + Vec3{sine, normal.x, 0} * grip) / 2;
      accuracy.compare(length(world.velocity(target) - expected), 0, speed);
    }
  }
}

TEST_CASE("a swung bat hits a ball, awake or asleep, wherever it is in its swing") {
  const Accuracy accuracy("Swung bat");
  const bool sleeps = GENERATE(false, true);
  for (const double size : kScales) {
    for (const double spin : {3.0, 30.0, 300.0}) {
      for (int shot = 0; shot < 10; ++shot) {
        CAPTURE(sleeps, size, spin, shot);
        const double angle = 0.8 + 0.08 * shot;
        World world(kSpace);
        const BodyHandle ball =
            addMarble(world, Vec3{-std::sin(angle), std::cos(angle), 0} * size, size / 100);
        if (sleeps) world.advance(60);
        addMoving(world, Box{Vec3{0.005, 1.2, 0.2} * size}, {}, {}, {0, 0, spin});
        world.advance(static_cast<std::uint64_t>(2 / spin / kDt) + 1);
        accuracy.compare(length(world.velocity(ball)), 2 * spin * size);
      }
    }
  }
}

TEST_CASE("a cradle of fifty passes on all of a hit") {
  const Accuracy accuracy("Cradle");
  for (const double size : kScales) {
    for (const double speed : kScales) {
      CAPTURE(size, speed);
      const double radius = size / 10;
      World world(kSpace);
      addMarble(world, {-2 * radius - speed * 0.05, 0, 0}, radius, {speed, 0, 0});
      BodyHandle last;
      for (int i = 0; i < 50; ++i) last = addMarble(world, {2 * radius * i, 0, 0}, radius);
      world.advance(30);
      accuracy.compare(world.velocity(last).x, speed);
    }
  }
}

TEST_CASE("a ball that strikes two at once sends them off alike") {
  const Accuracy accuracy("Symmetric hit");
  for (const double size : kScales) {
    for (const double speed : kScales) {
      CAPTURE(size, speed);
      const double radius = size / 10;
      World world(kSpace);
      const BodyHandle cue = addMarble(world, {-std::numbers::sqrt3 * radius - speed * 0.051, 0, 0},
                                       radius, {speed, 0, 0});
      const BodyHandle left = addMarble(world, {0, 0, radius}, radius);
      const BodyHandle right = addMarble(world, {0, 0, -radius}, radius);
      world.advance(10);
      accuracy.compare(world.velocity(cue).x, -0.2 * speed, speed);
      accuracy.compare(world.velocity(left).x, 0.6 * speed, speed);
      accuracy.compare(world.velocity(left).z, -world.velocity(right).z, speed);
    }
  }
}

TEST_CASE("a ball bounces off a resting one as it would off the floor") {
  const Accuracy accuracy("Bounce on a resting ball");
  const double mass = GENERATE(1e-4, 1.0, 100.0);
  for (const double radius : {0.001, 0.1, 10.0}) {
    CAPTURE(mass, radius);
    World world;
    addStatic(world, Plane{});
    addBall(world, Kind::Sphere, {.position = {0, radius, 0}, .mass = mass, .radius = radius});
    const BodyHandle ball = addBall(
        world, Kind::Sphere,
        {.position = {0, 3 * radius + 1, 0}, .radius = radius, .contact = {.restitution = 0.9}});
    world.advance(30);
    double height = 0;
    for (int step = 0; step < 60; ++step) {
      world.step();
      height = std::max(height, world.position(ball).y - 3 * radius);
    }
    accuracy.compare(height, 0.81);
  }
}

TEST_CASE("a ball between two walls makes every bounce, however many there are in a step") {
  const Accuracy accuracy("Rattle");
  for (const double size : kScales) {
    for (const double bounces : {3.0, 30.0, 3000.0}) {
      CAPTURE(size, bounces);
      const double radius = size / 10;
      const double speed = bounces * 2 * radius / kDt;
      World world(kSpace);
      addStatic(world, Plane{});
      const BodyHandle piston =
          addMoving(world, Plane{{0, -1, 0}}, {{0, 4 * radius, 0}}, {0, -radius, 0});
      const BodyHandle ball = addMarble(world, {0, 2 * radius, 0}, radius, {0, speed, 0});
      world.advance(60);
      accuracy.compare(std::abs(world.velocity(ball).y) * (world.position(piston).y - 2 * radius),
                       speed * 2 * radius);
    }
  }
}

TEST_CASE("a light ball bears a heavy one that is dropped on it") {
  const Accuracy accuracy("Heavy on light");
  for (const double size : kScales) {
    for (const double ratio : {10.0, 1e3, 1e5}) {
      CAPTURE(size, ratio);
      const double radius = size / 10;
      World world;
      addStatic(world, Plane{});
      addBall(world, Kind::Sphere, {.position = {0, radius, 0}, .radius = radius});
      const BodyHandle heavy = addBall(
          world, Kind::Sphere, {.position = {0, 8 * radius, 0}, .mass = ratio, .radius = radius});
      world.advance(400);
      accuracy.compare(world.position(heavy).y, 3 * radius, 2 * radius);
    }
  }
}

TEST_CASE("a ball in a meshed pipe keeps what dead hits on its facets leave") {
  const Accuracy accuracy("Meshed pipe");
  for (const double size : {0.1, 1.0, 100.0}) {
    for (const std::uint32_t facets : {1024, 2048, 8192}) {
      CAPTURE(size, facets);
      const double bend = 2 * std::numbers::pi / facets;
      std::vector<Vec3> points;
      std::vector<std::array<std::uint32_t, 3>> faces;
      for (std::uint32_t i = 0; i < facets; ++i) {
        for (const double z : {-1.0, 1.0})
          points.push_back(Vec3{std::cos(i * bend), std::sin(i * bend), z} * size);
        const std::uint32_t next = (i + 1) % facets;
        faces.insert(faces.end(),
                     {{2 * i, 2 * next, 2 * i + 1}, {2 * next, 2 * next + 1, 2 * i + 1}});
      }
      World world;
      addStatic(world, TriangleMesh(points, faces));
      const BodyHandle ball =
          world.addBody({.position = Vec3{std::sin(1), -std::cos(1), 0.3} * (0.8999 * size),
                         .radius = 0.1 * size,
                         .contact = kSlick});
      const auto energy = [&] {
        const Vec3 velocity = world.velocity(ball);
        return dot(velocity, velocity) / 2 + kGravity * (world.position(ball).y + 0.9 * size);
      };
      const double start = energy();
      world.advance(static_cast<std::uint64_t>(600 * std::sqrt(size)));
      // It swings through 20 rad, with two thirds of its energy in its motion on average.
      accuracy.compare(energy() / start, std::exp(-20 * bend * 2 / 3));
    }
  }
}

TEST_CASE("balls and rays hit cylinders and cones") {
  const Accuracy accuracy("Cylinder and cone");
  for (const double size : kScales) {
    for (const bool isCone : {false, true}) {
      CAPTURE(size, isCone);
      World world(kSpace);
      addStatic(world, isCone ? Shape(Cone{size, size / 2}) : Cylinder{size / 2, size});
      accuracy.compare(world.castRay({{-2 * size, 0, 0}, {1, 0, 0}})->distance, 1.5 * size);
      const BodyHandle ball = addMarble(world, {-2 * size, 0, 0}, size / 10, {100, 0, 0});
      world.advance(120);
      const Vec3 miss = world.velocity(ball) - (isCone ? Vec3{0, 100, 0} : Vec3{-100, 0, 0});
      accuracy.compare(std::sqrt(dot(miss, miss)), 0, 100);
    }
  }
}

TEST_CASE("rolling friction stops a ball in the distance that its torque gives") {
  const Accuracy accuracy("Rolling to rest");
  for (const double size : kScales) {
    for (const double friction : {0.01, 0.1}) {
      CAPTURE(size, friction);
      const double radius = size / 10;
      World world;
      addStatic(world, Plane{}, {}, {.rollingFriction = friction});
      const BodyHandle ball = addBall(world, Kind::Sphere,
                                      {.position = {0, radius, 0},
                                       .velocity = {1, 0, 0},
                                       .radius = radius,
                                       .contact = {.rollingFriction = friction}});
      world.setAngularVelocity(ball, {0, 0, -1 / radius});
      world.advance(1000);
      accuracy.compare(world.position(ball).x, 0.7 / (friction * kGravity));
      CHECK(world.isSleeping(ball));
    }
  }
}

}  // namespace fieldstep::test
