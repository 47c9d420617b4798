#include <algorithm>

#include "tests/contacts/support.h"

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
      {{.velocitySpread = {1e308, 0, 0}}, "velocitySpread"}};
  for (const auto& one : cases) {
    CHECK(refusal([&] { world.addEmitter(one.first); }) == Containing{one.second});
    CHECK(refusal([&] { world.setEmitter(emitter, one.first); }) == Containing{one.second});
  }
  CHECK(world.stateHash() == hash);
}

}  // namespace fieldstep::test
