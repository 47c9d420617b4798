#include <map>

#include "tests/effects/support.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {

TEST_CASE("each particle dies in the step in which it comes to its own lifetime") {
  const double longest = GENERATE(0.01, 1.0, 100.0);
  World world(kSpace);
  world.setTime(GENERATE(0.0, 1.7e9));
  const EmitterHandle emitter = world.addEmitter({.rate = 500 / longest,
                                                  .lifetime = longest / 4,
                                                  .stopTime = world.time() + longest,
                                                  .maxLifetime = longest});
  std::map<std::uint64_t, double> born;
  std::map<std::uint64_t, double> lifetimes;
  double sum = 0;
  for (double elapsed = 0; elapsed < 2 * longest + kDt; elapsed += kDt) {
    world.step();
    for (const BirthEvent& birth : birthsOf(world)) {
      born[birth.bodyId] = birth.time;
      if (world.contains(birth.body)) lifetimes[birth.bodyId] = world.lifetime(birth.body);
    }
    for (const DeathEvent& death : deathsOf(world)) {
      REQUIRE((death.cause == DeathCause::Lifetime && death.emitter == emitter &&
               !world.contains(death.body)));
      const double age = world.time() - born.at(death.bodyId);
      if (lifetimes.contains(death.bodyId))
        REQUIRE(age - lifetimes[death.bodyId] == near(kDt / 2, kDt / 2 + 1e-6));
      sum += age - kDt / 2;
    }
  }
  CHECK(world.bodyCount() == 0);
  CHECK(born.size() + 1 >= 500);
  CHECK(sum / 500 == near(longest * 0.625, longest * 0.03 + kDt / 2));
}

TEST_CASE("ages and lifetimes are read by row, and outlast a change of the clock") {
  World world;
  world.addBody();
  world.addEmitter({.rate = 90, .lifetime = 1});
  world.advance(30);
  world.setTime(-5);
  world.setSettings({.dt = 0.01});
  world.advance(60);
  std::vector<double> ages(world.bodyCount());
  std::vector<double> lifetimes(ages.size());
  world.ages(ages);
  world.lifetimes(lifetimes);
  REQUIRE(ages.size() == 91);
  CHECK((ages[0] == near(1.1, 1e-12) && lifetimes[0] == kInf));
  for (std::size_t row = 1; row < ages.size(); ++row) {
    CHECK((ages[row] == world.age(world.bodyAtRow(row)) && ages[row] < 1));
    CHECK(lifetimes[row] == near(1, 1e-12));
  }
  ages.pop_back();
  CHECK(refusal([&] { world.ages(ages); }) == Containing{"ages"});
}

TEST_CASE("a sink takes what passes through it, at any speed, and nothing else") {
  const bool isBox = GENERATE(false, true);
  for (const double speed : {0.1, 10.0, 1e5}) {
    World world(kSpace);
    const Volume volume{
        isBox ? VolumeShape::Box : VolumeShape::Sphere, {1, 0, 0}, 0.01, {0.001, 0.01, 0.01}};
    world.addSink({volume, 1});
    const auto shot = [&](double height, std::uint32_t groups) {
      return BodyDef{
          .position = {1 - speed / 2, height, 0}, .velocity = {speed, 0, 0}, .groups = groups};
    };
    const BodyHandle taken = world.addBody(shot(0.009, 1));
    const BodyHandle rigid =
        addBall(world, Kind::Sphere, {shot(0, 1).position, {speed, 0, 0}, 1, 0, 1, 1, 0.001});
    world.addBody(shot(0.011, 1));
    world.addBody(shot(0, 2));
    addStatic(world, Sphere{1}, {{1, 0, 0}}, {.collisionMask = 0});
    world.addSoftBody(SoftShape(Rope{20, 0.1}), {.contact = {.collisionMask = 0}});
    std::vector<BodyHandle> dead;
    for (int step = 0; step < 60; ++step) {
      world.step();
      for (const DeathEvent& death : deathsOf(world)) {
        CHECK((death.cause == DeathCause::Sink && !death.emitter));
        dead.push_back(death.body);
      }
    }
    CHECK(std::ranges::is_permutation(dead, std::vector{taken, rigid}));
    CHECK(world.bodyCount() == 23);
  }
}

TEST_CASE("a shallow drain in the floor takes all that bounces on it within a step") {
  const bool areSparks = GENERATE(true, false);
  for (const double speed : {1.0, 30.0, 300.0}) {
    CAPTURE(areSparks, speed);
    World world;
    addStatic(world, Plane{});
    world.addSink({{.shape = VolumeShape::Box, .extents = {50, 0.002, 50}}});
    for (int i = 0; i < 40; ++i) {
      world.addBody({.position = {i - 20.0, 0.01 + speed * kDt * i / 13, 0},
                     .velocity = {0, -speed, 0},
                     .radius = 0.001,
                     .contact = areSparks ? sparking(kElastic) : kElastic});
    }
    world.advance(5);
    CHECK(world.bodyCount() == 1);
  }
}

TEST_CASE("hundreds of sinks take just the bodies that end up in them") {
  World world(kSpace);
  Random random(8);
  std::vector<Vec3> centers(300);
  std::ranges::generate(centers, [&] { return random.vector(10); });
  for (const Vec3 center : centers) world.addSink({{.center = center, .radius = 1}});
  std::map<std::uint32_t, bool> isInside;
  std::vector<BodyHandle> bodies;
  for (int i = 0; i < 1000; ++i) {
    const Vec3 place = random.vector(10);
    bodies.push_back(world.addBody({.position = place}));
    isInside[bodies.back().index] =
        std::ranges::any_of(centers, [&](Vec3 center) { return length(place - center) < 1; });
  }
  world.step();
  CHECK(world.bodyCount() < 950);
  for (const BodyHandle body : bodies) REQUIRE(world.contains(body) != isInside[body.index]);
}

TEST_CASE("a sink that is put on a sleeper takes it, and a bad one is refused") {
  World world;
  addStatic(world, Plane{});
  const BodyHandle ball = world.addBody({.position = {0, 0.1, 0}, .radius = 0.1});
  const SinkHandle sink = world.addSink({{.center = {5, 0, 0}, .radius = 1}});
  world.advance(60);
  REQUIRE(world.isSleeping(ball));
  CHECK(refusal([&] { world.setSink(sink, {{.radius = 1, .falloff = 1}}); }) ==
        Containing{"falloff"});
  CHECK(refusal([&] { world.addSink({}); }) == Containing{"radius"});
  world.setSink(sink, {{.radius = 1}});
  world.step();
  CHECK_FALSE(world.contains(ball));
  world.removeSink(sink);
  refusal([&] { world.sink(sink); }, ErrorCode::StaleHandle);
  world.step();
  CHECK(deathsOf(world).empty());
}

TEST_CASE("rain dies where it lands, but not in a sensor") {
  const bool areSparks = GENERATE(true, false);
  const double speed = GENERATE(1.0, 300.0);
  World world;
  addStatic(world, Box{{9, 0.01, 9}}, {{0, -0.01, 0}});
  addStatic(world, Box{{9, 0.1, 9}}, {{0, 0.5, 0}}, {.sensor = true});
  const ContactProperties contact{.restitution = 0.8};
  world.addEmitter({.rate = 100,
                    .particle = {.position = {0, 1, 0},
                                 .velocity = {0, -speed, 0},
                                 .radius = 0.001,
                                 .contact = areSparks ? sparking(contact) : contact},
                    .positionSpread = {5, 0, 5},
                    .stopTime = 1,
                    .diesOnContact = true});
  std::size_t count = 0;
  for (int step = 0; step < 120; ++step) {
    world.step();
    for (const DeathEvent& death : deathsOf(world)) {
      ++count;
      CHECK(death.cause == DeathCause::Contact);
      CHECK(death.position.y == near(0.001, 1e-6));
    }
  }
  CHECK(count == 100);
}

}  // namespace fieldstep::test
