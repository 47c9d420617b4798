#include "tests/contacts/support.h"

namespace fieldstep::test {
namespace {

/// A ball of radius 0.5 on a plane that falls toward +X.
struct Slope {
  Slope(double gradient, Kind kind, const ContactProperties& own, const ContactProperties& ground,
        double speed = 0)
      : sine(gradient / std::hypot(1, gradient)), cosine(1 / std::hypot(1, gradient)) {
    const Vec3 normal{sine, cosine, 0};
    addStatic(world, Plane{normal}, {}, ground);
    ball = addBall(world, kind,
                   {.position = normal * 0.5,
                    .velocity = down() * speed,
                    .mass = 3,
                    .radius = 0.5,
                    .contact = own});
  }

  Vec3 down() const { return {cosine, -sine, 0}; }
  double travel() const { return dot(world.position(ball), down()); }
  double slidingAcceleration(double friction) const {
    return kGravity * (sine - friction * cosine);
  }

  /// Down the slope, over the next second.
  double measureAcceleration() {
    const Vec3 before = world.velocity(ball);
    world.advance(60);
    return dot(world.velocity(ball) - before, down());
  }

  double sine;
  double cosine;
  World world{kRestless};
  BodyHandle ball;
};

}  // namespace

TEST_CASE("a particle holds below the friction angle, and slides above it") {
  const double friction = GENERATE(0.1, 0.5, 1.5);
  CAPTURE(friction);
  const ContactProperties contact{.friction = friction};
  Slope gentle(friction * 0.98, Kind::Particle, contact, contact);
  gentle.world.advance(60);
  const double settled = gentle.travel();
  gentle.world.advance(600);
  CHECK(settled == near(0, 2e-3));
  CHECK(gentle.travel() == near(settled, 1e-4));

  for (const double excess : {1.02, 2.0}) {
    Slope steep(friction * excess, Kind::Particle, contact, contact);
    steep.world.advance(10);
    const double expected = steep.slidingAcceleration(friction);
    CHECK(steep.measureAcceleration() == near(expected, 0.01 * expected));
  }
}

TEST_CASE("static friction holds a particle that sliding friction cannot stop") {
  const ContactProperties contact{.friction = 0.2, .staticFriction = 0.6};
  Slope resting(0.55, Kind::Particle, contact, contact);
  resting.world.advance(120);
  CHECK(resting.travel() == near(0, 2e-3));

  for (const auto& [gradient, speed] : {std::pair{0.55, 0.5}, {0.65, 0}}) {
    Slope slope(gradient, Kind::Particle, contact, contact, speed);
    slope.world.advance(10);
    CHECK(slope.measureAcceleration() == near(slope.slidingAcceleration(0.2), 0.01));
  }
}

TEST_CASE("two frictions combine by their geometric mean") {
  for (const auto& [own, ground, mean] : {std::tuple{0.1, 0.9, 0.3}, {0.8, 0.2, 0.4}, {0, 5, 0}}) {
    Slope slope(1, Kind::Particle, {.friction = own}, {.friction = ground});
    CHECK(slope.measureAcceleration() == near(slope.slidingAcceleration(mean), 0.01));
  }
  const ContactProperties own{.friction = 0.1, .staticFriction = 0.2};
  const ContactProperties ground{.friction = 0.1, .staticFriction = 0.8};
  CHECK(Slope(0.38, Kind::Particle, own, ground).measureAcceleration() == near(0, 1e-3));
  CHECK(Slope(0.42, Kind::Particle, own, ground).measureAcceleration() > 2);
}

TEST_CASE("a sliding particle stops on its own line, after v^2 / (2 mu g)") {
  for (const Vec3 direction : {Vec3{1, 0, 0}, {0.6, 0, -0.8}}) {
    World world;
    addStatic(world, Plane{});
    const Vec3 start{0, 0.5, 0};
    const BodyHandle ball =
        world.addBody({.position = start, .velocity = direction * 5, .radius = 0.5});
    world.advance(120);
    CHECK(world.position(ball) == near(start + direction * (25 / kGravity), 0.03));
    CHECK(world.velocity(ball) == Vec3{});
  }
}

TEST_CASE("a sphere rolls down a slope at 5/7 of g sin(a), and a disc at 2/3") {
  for (const auto& [kind, share] : {std::pair{Kind::Sphere, 5.0 / 7}, {Kind::Circle, 2.0 / 3}}) {
    for (const double gradient : {0.05, 0.4, 1.0}) {
      CAPTURE(kind, gradient);
      Slope slope(gradient, kind, {}, {});
      const double expected = share * kGravity * slope.sine;
      CHECK(slope.measureAcceleration() == near(expected, 0.005 * expected));
      CHECK(slope.world.angularVelocity(slope.ball) ==
            near({0, 0, -expected / 0.5}, 0.02 * expected));
      const double angle = slope.travel() / 0.5;
      CHECK(rotate(slope.world.pose(slope.ball).rotation, {1, 0, 0}) ==
            near({std::cos(angle), -std::sin(angle), 0}, 0.02 * angle));
    }
  }
}

TEST_CASE("a sphere slips as it rolls where the slope needs more friction than it has") {
  const ContactProperties contact{.friction = 0.2};  // It needs 2/7 of the gradient.
  Slope slope(1, Kind::Sphere, contact, contact);
  CHECK(slope.measureAcceleration() == near(slope.slidingAcceleration(0.2), 0.02));
  CHECK(slope.world.angularVelocity(slope.ball).z ==
        near(-2.5 * 0.2 * kGravity * slope.cosine / 0.5, 0.05));
}

TEST_CASE("a thrown sphere ends up rolling at 5/7 of its speed, and a spun one at 2/7") {
  World world;
  addStatic(world, Plane{});
  const BodyHandle thrown =
      addBall(world, Kind::Sphere, {.position = {0, 0.5, 0}, .velocity = {7, 0, 0}, .radius = 0.5});
  const BodyHandle spun = addBall(world, Kind::Sphere, {.position = {0, 0.5, 5}, .radius = 0.5});
  world.setAngularVelocity(spun, {14, 0, 0});
  world.advance(300);
  CHECK(world.velocity(thrown) == near({5, 0, 0}, 0.02));
  CHECK(world.angularVelocity(thrown) == near({0, 0, -10}, 0.04));
  CHECK(world.velocity(spun) == near({0, 0, 2}, 0.02));
}

TEST_CASE("a spinning ball that hits another grips it, and throws it sideways") {
  // Gripping takes an impulse of 1/7 of the slip: 1/m + r^2/I is 3.5 for each.
  World world(kSpace);
  const BodyHandle a = addBall(
      world, Kind::Sphere, {.velocity = {4, 0, 0}, .radius = 0.5, .contact = {.restitution = 1}});
  const BodyHandle b = addBall(world, Kind::Sphere, {.position = {1.5, 0, 0}, .radius = 0.5});
  world.setAngularVelocity(a, {0, 0, 2.8});
  world.advance(20);
  CHECK(world.velocity(b) == near({4, 0.2, 0}, 0.02));
  CHECK(world.angularVelocity(a) == near({0, 0, 1.8}, 0.05));
  CHECK(world.angularVelocity(b) == near({0, 0, -1}, 0.05));
}

TEST_CASE("a moving collider carries what rests on it") {
  const bool byTargets = GENERATE(false, true);
  for (const Vec3 velocity : {Vec3{1, 0, -0.5}, {0, 2, 0}, {0.5, -1, 0}, {0.005, 0, 0}}) {
    for (const Slab& slab : slabs(1)) {
      if (std::holds_alternative<Sphere>(slab.shape) || std::holds_alternative<Capsule>(slab.shape))
        continue;
      CAPTURE(byTargets, velocity, slab.name);
      World world;
      const BodyHandle lift = addMoving(world, slab.shape, {slab.offset}, velocity);
      if (byTargets) world.setType(lift, BodyType::KinematicPosition);
      const Vec3 start{0, 0.25, 0};
      const BodyHandle ball =
          world.addBody({.position = start, .velocity = velocity, .radius = 0.25});
      for (int step = 1; step <= 240; ++step) {
        if (byTargets) world.setKinematicTarget(lift, {slab.offset + velocity * (step * kDt)});
        world.step();
      }
      CHECK(world.position(ball) == near(start + velocity * 4, 0.005));
      CHECK(world.velocity(ball) == near(velocity, 1e-3));
    }
  }
}

TEST_CASE("a belt brings a particle up to its speed, and a sphere to 2/7 of it") {
  World world;
  addMoving(world, Plane{}, {}, {3.5, 0, 0});
  const BodyHandle particle = world.addBody({.position = {0, 0.5, 0}, .radius = 0.5});
  const BodyHandle sphere = addBall(world, Kind::Sphere, {.position = {0, 0.5, 5}, .radius = 0.5});
  world.advance(30);
  CHECK(world.velocity(particle) == near({0.5 * kGravity * 0.5, 0, 0}, 0.02));
  world.advance(30);
  CHECK(world.velocity(particle) == near({3.5, 0, 0}, 1e-3));
  CHECK(world.velocity(sphere) == near({1, 0, 0}, 0.01));
}

TEST_CASE("a turntable carries a particle round, as far out as friction can hold it") {
  // At 1.5 rad/s that is mu g / w^2 = 2.18 m.
  World world;
  addMoving(world, Box{{50, 0.5, 50}}, {{0, -0.5, 0}}, {}, {0, 1.5, 0});
  const auto place = [&](double x) {
    return world.addBody({.position = {x, 0.1, 0}, .velocity = {0, 0, -1.5 * x}, .radius = 0.1});
  };
  const BodyHandle inner = place(2);
  const BodyHandle outer = place(-2.4);
  world.advance(120);
  CHECK(world.position(inner) == near({2 * std::cos(3.0), 0.1, -2 * std::sin(3.0)}, 0.05));
  CHECK(length(world.position(outer)) > 3);
}

}  // namespace fieldstep::test
