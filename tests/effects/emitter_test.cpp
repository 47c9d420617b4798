#include <algorithm>
#include <numbers>

#include "tests/effects/support.h"

namespace fieldstep::test {

TEST_CASE("after t seconds an emitter has made floor(rate * t) particles") {
  for (const int rate : {0, 1, 7, 60, 100, 1234}) {
    World world;
    world.addEmitter({.rate = static_cast<double>(rate)});
    for (std::size_t step = 1; step <= 180; ++step) {
      world.step();
      if (world.bodyCount() != rate * step / 60) FAIL("rate " << rate << ", step " << step);
    }
  }
}

TEST_CASE("a particle is born with the emitter's attributes, and lives for its lifetime") {
  World world(kSpace);
  const BodyDef particle{{1, 2, 3},       {4, 0, 0}, 2, 0, 0.5, 6, 0.25, {0.1, 0.2, 0.3, 4, 5},
                         {CcdMode::Swept}};
  world.addEmitter({.rate = 1, .lifetime = 0.5, .particle = particle});
  world.advance(60);
  REQUIRE(world.bodyCount() == 1);
  const BodyHandle first = world.bodyAtRow(0);
  const BodyDef born = world.body(first);
  CHECK(born.position == particle.position);
  CHECK(Vec3{born.mass, born.gravityScale, born.radius} == Vec3{2, 0.5, 0.25});
  CHECK((born.groups == 6 && born.contact == particle.contact && born.ccd == particle.ccd));
  world.advance(29);
  CHECK(world.position(first) == near({1 + 4 * 29 * kDt, 2, 3}, 1e-12));
  world.step();
  CHECK_FALSE(world.contains(first));
}

TEST_CASE("an emitter's scatter fills its spreads evenly, and follows its seed alone") {
  const auto scatter = [](std::uint64_t seed, int steps) {
    World world(weightless(1.0 / steps));
    world.addEmitter({.rate = 4000,
                      .seed = seed,
                      .particle = {.velocity = {5, 0, 0}},
                      .positionSpread = {0, 0, 3},
                      .velocitySpread = {1, 2, 0}});
    world.advance(steps);
    std::vector<Vec3> draws;
    for (const BodyHandle body : world.bodies()) {
      const Vec3 velocity = world.velocity(body);
      draws.push_back({velocity.x - 5, velocity.y / 2, world.position(body).z / 3});
    }
    return draws;
  };
  const std::vector<Vec3> draws = scatter(1, 1);
  CHECK((draws == scatter(1, 7)));
  CHECK((draws != scatter(2, 1)));

  Vec3 sum;
  Vec3 squares;
  Vec3 products;
  double widest = 0;
  for (const Vec3 d : draws) {
    sum += d;
    squares += {d.x * d.x, d.y * d.y, d.z * d.z};
    products += {d.x * d.y, d.y * d.z, d.z * d.x};
    widest = std::max({widest, std::abs(d.x), std::abs(d.y), std::abs(d.z)});
  }
  CHECK(widest == near(0.995, 0.005));
  CHECK(sum / 4000 == near(Vec3{}, 0.04));
  CHECK(squares / 4000 == near(Vec3{1, 1, 1} / 3, 0.02));
  CHECK(products / 4000 == near(Vec3{}, 0.02));
}

TEST_CASE("each particle of a stream has flown for its own age") {
  const Accuracy accuracy("Stream");
  const auto integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog);
  const double radius = GENERATE(0.0, 1e-6);
  for (const double rate : {6.0, 600.0, 60'000.0}) {
    for (const double drag : {0.0, 1e4}) {
      CAPTURE(integrator, radius, rate, drag);
      World world({.gravity = {0, drag == 0 ? -kGravity : 0, 0}, .integrator = integrator});
      if (drag != 0) world.fields().add(dragField(drag), Units::Acceleration);
      world.addEmitter(
          {.rate = rate,
           .particle = {.velocity = {6, 0, 0}, .radius = radius, .contact = sparking()}});
      world.advance(30);
      const std::vector<BodyHandle> bodies = world.bodies();
      for (std::size_t made = 0; made < bodies.size(); made += 1 + made / 50) {
        const double age = 0.5 - static_cast<double>(made + 1) / rate;
        REQUIRE(world.age(bodies[made]) == near(age, 1e-12));
        if (drag == 0) {
          accuracy.compare(world.position(bodies[made]).x, 6 * age, 6 / rate);
          accuracy.compare(world.velocity(bodies[made]).y, -kGravity * age, kGravity / rate);
        } else if (age > 0.1) {
          CHECK(world.position(bodies[made]).x == near(6 / drag, 0.25 * 6 / drag));
        }
      }
    }
  }
}

TEST_CASE("a moving emitter leaves an even trail") {
  const int way = GENERATE(0, 1, 2, 3);
  World world(kSpace);
  Emitter emitter{.rate = 600, .inheritedVelocity = 0};
  if (way == 1) emitter.owner = world.addBody({.velocity = {6, 0, 0}});
  if (way == 2)
    emitter.owner =
        world.addRigidBody({.type = BodyType::KinematicVelocity, .velocity = {6, 0, 0}});
  if (way == 3) emitter.owner = world.addRigidBody({.type = BodyType::KinematicPosition});
  const EmitterHandle handle = world.addEmitter(emitter);
  for (int step = 1; step <= 20; ++step) {
    if (way == 0) emitter.particle.position.x = 0.1 * step;
    if (way == 3) world.setKinematicTarget(emitter.owner, {{0.1 * step, 0, 0}});
    world.setEmitter(handle, emitter);
    world.step();
    for (const BirthEvent& birth : birthsOf(world)) {
      if (step > 1) CHECK(world.position(birth.body) == near({6 * birth.time, 0, 0}, 1e-12));
    }
  }
}

TEST_CASE("a sprinkler's drops leave its rim with the rim's velocity, until it is removed") {
  World world(kSpace);
  const BodyHandle wheel =
      world.addRigidBody({.type = BodyType::KinematicVelocity, .angularVelocity = {0, 0, 20}});
  world.addEmitter(
      {.rate = 600, .particle = {.position = {2, 0, 0}, .velocity = {1, 0, 0}}, .owner = wheel});
  world.advance(30);
  REQUIRE(birthsOf(world).size() == 10);
  for (const BirthEvent& birth : birthsOf(world)) {
    const Vec3 out{std::cos(20 * birth.time), std::sin(20 * birth.time), 0};
    CHECK(birth.position == near(out * 2, 1e-6));
    CHECK(birth.velocity == near(out + Vec3{-out.y, out.x, 0} * 40, 1e-5));
  }
  world.removeBody(wheel);
  world.step();
  CHECK(world.bodyCount() == 300);
  refusal([&] { world.addEmitter({.owner = wheel}); }, ErrorCode::StaleHandle);
}

TEST_CASE("what a falling body lets go of falls with it") {
  World world;
  const BodyHandle owner = world.addBody();
  world.addEmitter({.rate = 700, .owner = owner});
  world.advance(60);
  for (const BodyHandle body : world.bodies()) {
    REQUIRE(world.velocity(body) == near(world.velocity(owner), 1e-12));
    REQUIRE(world.position(body) == near(world.position(owner), kGravity * kDt * kDt));
  }
}

TEST_CASE("a trail does not start beneath the floor that its ball bounces on") {
  World world;
  addStatic(world, flatTerrain(2, 10), {{-10, 0, -10}});
  const BodyHandle ball = world.addBody({.position = {0, 1, 0},
                                         .velocity = {0, -40, 0},
                                         .radius = 0.05,
                                         .contact = {.restitution = 0.5, .collisionGroups = 4}});
  world.addEmitter({.rate = 6000, .owner = ball, .inheritedVelocity = 0});
  for (int step = 0; step < 5; ++step) {
    world.step();
    for (const BirthEvent& birth : birthsOf(world)) REQUIRE(birth.position.y > 0);
  }
}

TEST_CASE("a fast newborn passes through no wall and no ball") {
  const bool isWall = GENERATE(true, false);
  World world(kSpace);
  const BodyHandle target =
      isWall ? addStatic(world, Box{{0.001, 1, 1}}, {{1, 0, 0}})
             : world.addBody({.position = {1, 0, 0}, .mass = 1e9, .radius = 0.1});
  world.addEmitter(
      {.rate = 170, .particle = {.velocity = {400, 0, 0}, .radius = 0.004, .contact = sparking()}});
  world.advance(10);
  for (const BodyHandle body : world.bodies())
    CHECK((body == target || world.position(body).x < 1));
}

TEST_CASE("a burst comes once, at the emitter's start, and its stream runs until the stop") {
  World world(kSpace);
  const EmitterHandle emitter = world.addEmitter({.rate = 100,
                                                  .particle = {.velocity = {1, 0, 0}},
                                                  .burst = 7,
                                                  .startTime = 0.11,
                                                  .stopTime = 0.31});
  world.advance(6);
  CHECK(world.bodyCount() == 0);
  world.advance(54);
  REQUIRE(world.bodyCount() == 27);
  CHECK(world.position(world.bodies()[6]).x == near(0.89, 1e-12));
  CHECK(world.position(world.bodies().back()).x == near(0.69, 1e-12));
  Emitter again = world.emitter(emitter);
  CHECK(std::exchange(again.burst, 3) == 0);
  world.setEmitter(emitter, again);
  world.advance(2);
  CHECK(world.bodyCount() == 30);
}

TEST_CASE("spheres, cones and meshes are filled evenly") {
  constexpr std::uint64_t kCount = 20'000;
  const auto shareOf = [](Emitter emitter, auto holds) {
    World world;
    emitter.burst = kCount;
    world.addEmitter(emitter);
    world.step();
    return static_cast<double>(std::ranges::count_if(birthsOf(world), holds)) / kCount;
  };
  for (const double depth : {2.0, 0.0}) {
    const Emitter ball{
        .positionSpread = {2, 2, depth}, .shape = EmitterShape::Sphere, .outwardSpeed = 3};
    CHECK(shareOf(ball, [](const BirthEvent& one) {
            return length(one.position) <= 2 &&
                   one.velocity == near(one.position * (3 / length(one.position)), 1e-12);
          }) == 1);
    CHECK(shareOf(ball, [](const BirthEvent& one) { return length(one.position) < 1; }) ==
          near(depth == 0 ? 0.25 : 0.125, 0.01));
  }
  for (const double angle : {0.003, 0.3, std::numbers::pi}) {
    const Emitter cone{.particle = {.velocity = {1, 2, 2}}, .coneAngle = angle};
    const auto within = [](double most) {
      return [most](const BirthEvent& one) {
        return length(one.velocity) == near(3, 1e-12) &&
               dot(one.velocity, {1, 2, 2}) / 9 >= std::cos(most) - 1e-14;
      };
    };
    CHECK(shareOf(cone, within(angle)) == 1);
    CHECK(shareOf(cone, within(angle / 2)) ==
          near((1 - std::cos(angle / 2)) / (1 - std::cos(angle)), 0.01));
    CHECK(shareOf(cone, [](const BirthEvent& one) { return one.velocity.y > one.velocity.z; }) ==
          near(0.5, 0.01));
  }
  const TriangleMesh steps({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 5}, {3, 0, 5}, {0, 1, 5}},
                           {{0, 0, 1}, {0, 1, 2}, {3, 4, 5}});
  const Emitter skin{.particle = {.radius = 0.25, .contact = sparking()},
                     .shape = EmitterShape::Mesh,
                     .mesh = steps,
                     .outwardSpeed = 2};
  CHECK(shareOf(skin, [](const BirthEvent& one) { return one.velocity == Vec3{0, 0, 2}; }) == 1);
  CHECK(shareOf(skin, [](const BirthEvent& one) { return one.position.z == 5.25; }) ==
        near(0.75, 0.01));
  CHECK(shareOf(skin, [](const BirthEvent& one) { return one.position.y > 0.5; }) ==
        near(0.25, 0.01));
}

TEST_CASE("a formula sees no negative age, and a pair force no unborn particle") {
  World world(kSpace);
  world.fields().add(formulaField({.value = {"sqrt(age)", "0", "0"}}), Units::Acceleration);
  PairForce atoms;
  atoms.kind = PairKind::LennardJones;
  atoms.epsilon = 1e-6;
  atoms.sigma = 0.01;
  atoms.cutoff = 0.025;
  world.addPairForce(atoms);
  world.addEmitter({.rate = 240, .particle = {.velocity = {0, 6, 0}}});
  world.advance(30);
  for (const BodyHandle body : world.bodies()) CHECK(world.velocity(body).y == near(6, 0.01));
}

TEST_CASE("a stopped emitter's particles run out, and a removed one's stay") {
  World world;
  const EmitterHandle emitter = world.addEmitter({.rate = 60, .lifetime = 0.5});
  world.advance(100);
  REQUIRE(world.bodyCount() == 30);
  SECTION("stopped") {
    world.setEmitter(emitter, {.rate = 0, .lifetime = 100});
    world.removeBody(world.bodies().back());
    world.advance(20);
    CHECK(world.bodyCount() == 9);
    world.advance(10);
    CHECK(world.bodyCount() == 0);
  }
  SECTION("removed") {
    world.removeEmitter(emitter);
    world.advance(60);
    CHECK(world.bodyCount() == 30);
    CHECK_FALSE(world.hasEmitter(emitter));
    refusal([&] { world.emitter(emitter); }, ErrorCode::StaleHandle);
  }
}

TEST_CASE("an emitted ball expires in its sleep, and what lay on it falls") {
  World world;
  addStatic(world, Plane{});
  const EmitterHandle emitter = world.addEmitter(
      {.rate = 60, .lifetime = 2, .particle = {.position = {0, 0.5, 0}, .radius = 0.5}});
  world.step();
  world.setEmitter(emitter, {});
  const BodyHandle rider = world.addBody({.position = {0, 1.5, 0}, .radius = 0.5});
  world.advance(110);
  CHECK(sleeperCount(world) == 2);
  world.advance(60);
  CHECK(world.bodyCount() == 2);
  CHECK(world.position(rider) == near({0, 0.5, 0}, 0.002));
}

TEST_CASE("a bad emitter is refused by name, and changes nothing") {
  World world;
  const EmitterHandle emitter = world.addEmitter({.rate = 1});
  const std::uint64_t hash = world.stateHash();
  const std::pair<Emitter, const char*> cases[] = {
      {{.rate = -1}, "rate"},
      {{.rate = kInf}, "rate"},
      {{.lifetime = 0}, "lifetime"},
      {{.lifetime = kNan}, "lifetime"},
      {{.particle = {.mass = 0}}, "mass"},
      {{.positionSpread = {0, -1, 0}}, "positionSpread"},
      {{.velocitySpread = {1e308, 0, 0}}, "velocitySpread"},
      {{.shape = EmitterShape::Mesh}, "mesh"},
      {{.shape = EmitterShape::Mesh, .mesh = TriangleMesh({{}}, {{0, 0, 0}})}, "area"},
      {{.coneAngle = 30}, "radians"},
      {{.outwardSpeed = kNan}, "outwardSpeed"},
      {{.burst = ~std::uint64_t{0}}, "burst"},
      {{.startTime = 2, .stopTime = 1}, "stopTime"},
      {{.lifetime = 2, .maxLifetime = 1}, "maxLifetime"},
      {{.maxLifetime = 1}, "needs a finite lifetime"},
      {{.diesOnContact = true}, "radius"}};
  for (const auto& one : cases) {
    CHECK(refusal([&] { world.addEmitter(one.first); }) == Containing{one.second});
    CHECK(refusal([&] { world.setEmitter(emitter, one.first); }) == Containing{one.second});
  }
  CHECK(world.stateHash() == hash);
}

}  // namespace fieldstep::test
