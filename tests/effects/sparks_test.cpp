#include <numbers>

#include "tests/effects/support.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

/// Of triangles, with the origin at its middle.
TriangleMesh hollowCube(double half) {
  std::vector<Vec3> corners(8);
  for (int corner = 0; corner < 8; ++corner)
    corners[corner] =
        Vec3{(corner & 1) - 0.5, (corner >> 1 & 1) - 0.5, (corner >> 2) - 0.5} * (2 * half);
  std::vector<Triangle> triangles;
  for (const auto [a, b, c, d] : {std::array<std::uint32_t, 4>{0, 1, 3, 2},
                                  {4, 6, 7, 5},
                                  {0, 4, 5, 1},
                                  {2, 3, 7, 6},
                                  {0, 2, 6, 4},
                                  {1, 5, 7, 3}}) {
    triangles.push_back({a, b, c});
    triangles.push_back({a, c, d});
  }
  return {corners, triangles};
}

/// Its tip is at the origin, and its edges lean out by `angle`.
TriangleMesh funnel(std::uint32_t sides, double angle, double height) {
  std::vector<Vec3> corners{{}};
  std::vector<Triangle> triangles;
  for (std::uint32_t side = 0; side < sides; ++side) {
    const double turn = 2 * std::numbers::pi * side / sides;
    corners.push_back(Vec3{std::cos(turn), 1 / std::tan(angle), std::sin(turn)} *
                      (height * std::tan(angle)));
    triangles.push_back({0, 1 + side, 1 + (side + 1) % sides});
  }
  return {corners, triangles};
}

/// Along Z. Each side leans out by `angle`.
void addGroove(World& world, double angle) {
  for (const double side : {-1, 1})
    addStatic(world, Plane{{side * std::cos(angle), std::sin(angle), 0}});
}

}  // namespace

TEST_CASE("an elastic spark keeps the height of its hop, on every shape") {
  const Accuracy accuracy("Spark's hop");
  const auto integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog);
  for (const Slab& slab : slabs(0.5)) {
    for (const double drop : {1e-3, 0.01, 1.0, 100.0}) {
      CAPTURE(slab.name, drop, integrator);
      World world({.integrator = integrator});
      addStatic(world, slab.shape, {slab.offset}, kSlick);
      const double radius = drop / 100;
      const BodyHandle spark = addSpark(world, {0, drop + radius, 0}, {}, radius, kElastic);
      const double lag = integrator == Integrator::Leapfrog ? 0 : kGravity * kDt / 8;
      world.advance(600);
      const double speed = world.velocity(spark).y - lag;
      accuracy.compare(world.position(spark).y - radius + speed * speed / (2 * kGravity),
                       drop + lag * lag / (2 * kGravity));
    }
  }
}

TEST_CASE("a spark is reflected by every shape, however fast either is") {
  const Accuracy accuracy("Spark's bounce");
  for (const Slab& slab : slabs(0.001)) {
    for (const double speed : {0.05, 5.0, 500.0, 50'000.0}) {
      for (const double rise : {0.0, speed / 2}) {
        CAPTURE(slab.name, speed, rise);
        World world(kSpace);
        const Pose pose{slab.offset};
        rise == 0 ? addStatic(world, slab.shape, pose)
                  : addMoving(world, slab.shape, pose, {0, rise, 0});
        const double seconds = 1.37 * kDt;
        const BodyHandle spark = addSpark(world, {0, 1e-4 + (speed + rise) * seconds, 0},
                                          {0, -speed, 0}, 1e-4, {.restitution = 0.5});
        world.advance(2);
        const double after = rise + 0.5 * (speed + rise);
        accuracy.compare(world.velocity(spark).y, after);
        accuracy.compare(world.position(spark).y - 1e-4,
                         rise * seconds + after * (2 * kDt - seconds));
        const std::vector<ContactEvent> events = eventsOf(world);
        REQUIRE(events.size() == 1);
        accuracy.compare(events[0].impulse, speed + after);
        CHECK(events[0].normal == near({0, 1, 0}, 1e-9));
        CHECK(events[0].point == near({0, rise * seconds, 0}, speed * 1e-9));
      }
    }
  }
}

TEST_CASE("a spark slides as far as friction lets it, over seams and inner edges, and sleeps") {
  const Accuracy accuracy("Spark's slide");
  const int floor = GENERATE(0, 1, 2);
  for (const double scale : kScales) {
    CAPTURE(floor, scale);
    World world;
    const double speed = 4 * std::sqrt(scale);
    const double distance = speed * speed / (2 * 0.5 * kGravity);
    if (floor == 0) addStatic(world, Plane{});
    if (floor == 1) addStatic(world, flatTerrain(40, scale / 10), {{-scale, 0, -scale}});
    for (int box = 0; floor == 2 && box < 10; ++box)
      addStatic(world, Box{Vec3{0.1, 0.1, 2} * scale}, {Vec3{0.2 * box, -0.1, 0} * scale});
    const double radius = scale / 100;
    const BodyHandle spark = addSpark(world, {0, radius, 0}, {speed * 0.8, 0, speed * 0.6}, radius,
                                      {.restitution = 0.5});
    for (int step = 0; step < 600 && !world.isSleeping(spark); ++step) {
      world.step();
      REQUIRE(world.position(spark).y == near(radius, radius * 0.002));
    }
    CHECK(world.isSleeping(spark));
    accuracy.compare(world.position(spark).x, 0.8 * distance);
  }
}

TEST_CASE("a spark sticks to a slope until its static friction gives way") {
  for (const double slope : {0.55, 0.65}) {
    World world(kRestless);
    const ContactProperties rough{.friction = 0.3, .staticFriction = 0.6};
    const double angle = std::atan(slope);
    addStatic(world, Box{{100, 1, 1}}, {{}, turnAbout({0, 0, 1}, angle)}, rough);
    const Vec3 start = Vec3{-std::sin(angle), std::cos(angle), 0} * 1.01;
    const BodyHandle spark = addSpark(world, start, {}, 0.01, rough);
    world.advance(60);
    const double expected = slope < 0.6 ? 0 : kGravity * (std::sin(angle) - 0.3 * std::cos(angle));
    CHECK(length(world.velocity(spark)) == near(expected, 1e-9));
    CHECK(length(world.position(spark) - start) == near(expected / 2, expected * 0.003 + 1e-12));
  }
}

TEST_CASE("a spark slides off a dome at the speed of the closed form") {
  const Accuracy accuracy("Spark off a dome");
  for (const double dome : kScales) {
    CAPTURE(dome);
    World world;
    addStatic(world, Sphere{dome * 0.99}, {}, kSlick);
    const BodyHandle spark =
        addSpark(world, Vec3{std::sin(0.02), std::cos(0.02), 0} * dome, {}, dome * 0.01, kSlick);
    while (world.position(spark).y > 0) world.step();
    accuracy.compare(world.velocity(spark).x, std::sqrt(8 * kGravity * dome / 27));
  }
}

TEST_CASE("a swung bat gives a spark twice its speed, and a turntable carries one") {
  const Accuracy accuracy("Spark and a rotating collider");
  for (const double spin : {0.3, 3.0, 300.0}) {
    CAPTURE(spin);
    World world(kSpace);
    addMoving(world, Box{{1, 1e-4, 0.1}}, {}, {}, {0, 0, spin});
    const BodyHandle spark =
        addSpark(world, Vec3{std::cos(0.5), std::sin(0.5), 0} * 0.9, {}, 1e-4, kElastic);
    while (world.velocity(spark) == Vec3{} && world.time() < 3) world.step();
    accuracy.compare(length(world.velocity(spark)), 2 * 0.9 * spin);

    World table;
    addMoving(table, Cylinder{100, 1}, {{0, -1, 0}}, {}, {0, spin, 0});
    const double arm = 2 / (spin * spin);
    const BodyHandle rider = addSpark(table, {arm, 0.01, 0}, {0, 0, -arm * spin}, 0.01);
    table.advance(300);
    const Vec3 place = table.position(rider);
    accuracy.compare(std::hypot(place.x, place.z), arm);
    accuracy.compare(length(table.velocity(rider)), arm * spin);
  }
}

TEST_CASE("no spark leaves a closed mesh, still or tumbling, and none gains speed in a still one") {
  const double spin = GENERATE(0.0, 3.0);
  for (const double radius : {1e-6, 1e-3, 0.1}) {
    for (const double speed : {0.1, 10.0, 1000.0}) {
      CAPTURE(spin, radius, speed);
      World world(spin == 0 ? kSpace : WorldSettings{});
      const BodyHandle drum =
          spin == 0 ? addStatic(world, hollowCube(1), {{}, turnAbout({1, 2, 3}, 1)})
                    : addMoving(world, hollowCube(1), {}, {0.5, 0, 0}, Vec3{1, 2, 2} * (spin / 3));
      Random random(3);
      std::vector<BodyHandle> sparks(30);
      for (int i = 0; i < 30; ++i) {
        sparks[i] = addSpark(world, random.vector(0.4), random.vector(speed), radius,
                             {.friction = i % 2 * 0.5, .restitution = i % 3 * 0.5});
      }
      const double before = topSpeed(world, sparks);
      world.advance(120);
      if (spin == 0) CHECK(topSpeed(world, sparks) <= before * (1 + 1e-9));
      const Collider inside{Box{{1, 1, 1}}, world.pose(drum)};
      for (const BodyHandle spark : sparks)
        REQUIRE(nearestPoint({&inside, 1}, world.position(spark)).distance < -0.99 * radius);
    }
  }
}

TEST_CASE("sparks come to rest in the bottom of a narrow funnel") {
  const double friction = GENERATE(0.0, 0.5);
  const int sides = GENERATE(3, 4);
  World world;
  for (int side = 0; side < sides; ++side) {
    const double angle = 2 * std::numbers::pi * side / sides;
    addStatic(world, Plane{{std::cos(angle), 0.1, std::sin(angle)}}, {}, {.friction = friction});
  }
  Random random(4);
  std::vector<BodyHandle> sparks(20);
  for (BodyHandle& spark : sparks)
    spark = addSpark(world, Vec3{0, 2, 0} + random.vector(0.1), random.vector(1), 0.01,
                     {.restitution = 0.3});
  world.advance(400);
  CHECK(sleeperCount(world) == sparks.size());
  for (const BodyHandle spark : sparks)
    CHECK(world.position(spark) == near({0, 0.01 * std::sqrt(101), 0}, 2e-4));
}

TEST_CASE("bouncy sparks of any size gain no energy in a groove or a funnel, and sleep there") {
  const std::uint32_t sides = GENERATE(2, 5, 16);
  for (const double angle : {0.05, 0.3, 1.05}) {
    for (const double radius : {1e-4, 0.01, 1.0}) {
      CAPTURE(sides, angle, radius);
      World world;
      const double bottom = radius / std::sin(angle);
      const double height = 3 * bottom + 10 * radius;
      if (sides == 2) addGroove(world, angle);
      if (sides != 2) addStatic(world, funnel(sides, angle, 10 * height));
      Random random(5);
      std::vector<BodyHandle> sparks(4);
      for (int i = 0; i < 4; ++i) {
        sparks[i] = addSpark(world, Vec3{0, height, 0} + random.vector(radius / 2), {}, radius,
                             {.restitution = i * 0.25});
      }
      for (int step = 0; step < 3000 && sleeperCount(world) < sparks.size(); ++step) {
        world.step();
        REQUIRE(topSpeed(world, sparks) < std::sqrt(2 * kGravity * height) + kGravity * kDt / 4);
      }
      CHECK(sleeperCount(world) == sparks.size());
      for (const BodyHandle spark : sparks) CHECK(world.position(spark).y > 0.99 * bottom);
    }
  }
}

TEST_CASE("the sides of a groove brake a spark as hard as they press on it") {
  const Accuracy accuracy("Spark in a groove");
  for (const double angle : {0.05, 0.25, 0.8, 1.4}) {
    CAPTURE(angle);
    World world;
    addGroove(world, angle);
    const BodyHandle spark = addSpark(world, {0, 0.01 / std::sin(angle), 0}, {0, 0, 20}, 0.01);
    world.advance(300);
    accuracy.compare(world.position(spark).z, 20 * 20 * std::sin(angle) / (2 * 0.5 * kGravity));
  }
}

TEST_CASE("elastic sparks keep their energy among the walls and the ceiling of a closed mesh") {
  const Accuracy accuracy("Sparks in a closed mesh");
  for (const double half : kScales) {
    CAPTURE(half);
    World world({.integrator = Integrator::Leapfrog});
    addStatic(world, hollowCube(half), {{}, turnAbout({1, 2, 3}, 1)}, kSlick);
    Random random(6);
    const auto energyOf = [&](BodyHandle spark) {
      const Vec3 velocity = world.velocity(spark);
      return dot(velocity, velocity) / 2 + kGravity * (world.position(spark).y + 2 * half);
    };
    std::vector<std::pair<BodyHandle, double>> sparks;
    for (int i = 0; i < 10; ++i) {
      const BodyHandle spark = addSpark(world, random.vector(half / 2),
                                        random.vector(5 * std::sqrt(half)), half / 20, kElastic);
      sparks.emplace_back(spark, energyOf(spark));
    }
    world.advance(600);
    for (const auto& [spark, energy] : sparks) accuracy.compare(energyOf(spark), energy);
  }
}

TEST_CASE(
    "a spark that starts in a collider is lifted out, and one that is squeezed stays on the "
    "floor") {
  World world;
  addStatic(world, flatTerrain(2, 10), {{-10, 0, -10}});
  addStatic(world, Box{{1, 3, 1}}, {{5, 0, 0}});
  addMoving(world, Box{{1, 1, 1}}, {{0, 1.5, 0}}, {0, -1, 0});
  const BodyHandle buried = addSpark(world, {5, 2.8, 0}, {}, 0.01, {.restitution = 0.9});
  const BodyHandle squeezed = addSpark(world, {0, 0.01, 0}, {}, 0.01);
  for (int step = 0; step < 45; ++step) {
    world.step();
    REQUIRE(world.position(buried).y < 3.011);
    REQUIRE(world.position(squeezed).y > 0.0099);
  }
  CHECK(world.position(buried) == near({5, 3.01, 0}, 1e-4));
}

TEST_CASE("a spark has the events of a ball, senses, sleeps, and wakes when its support goes") {
  const auto storyOf = [](const ContactProperties& contact) {
    World world;
    const BodyHandle shelf = addStatic(world, Box{{1, 0.5, 1}}, {{0, -0.5, 0}});
    addStatic(world, Box{{1, 0.1, 1}}, {{0, 0.5, 0}}, {.sensor = true});
    const BodyHandle ball =
        world.addBody({.position = {0, 1, 0}, .radius = 0.01, .contact = contact});
    std::vector<std::pair<ContactPhase, std::uint64_t>> story;
    for (int step = 0; step < 120; ++step) {
      if (step == 110) {
        CHECK(world.isSleeping(ball));
        world.removeBody(shelf);
      }
      world.step();
      for (const ContactEvent& event : eventsOf(world)) {
        if (event.phase != ContactPhase::Stay) story.emplace_back(event.phase, event.first.bodyId);
      }
    }
    CHECK(world.position(ball).y < -0.1);
    return story;
  };
  CHECK(storyOf({}).size() == 4);
  CHECK(storyOf(sparking()) == storyOf({}));
}

TEST_CASE("a spark meets only what its mask lets it, and is a ball again once a ball can meet it") {
  World world;
  addStatic(world, Plane{});
  addStatic(world, Box{{1, 0.1, 1}}, {{0, 1, 0}}, {.collisionGroups = 4});
  const BodyHandle through = addSpark(world, {0, 2, 0}, {}, 0.1);
  const BodyHandle stopped = world.addBody({.position = {0, 2, 0},
                                            .radius = 0.1,
                                            .contact = {.collisionGroups = 2, .collisionMask = 5}});
  world.advance(100);
  CHECK(world.position(through).y == near(0.1, 1e-9));
  CHECK(world.position(stopped).y == near(1.2, 1e-9));
  const BodyHandle ball = world.addBody({.position = {0, 1.5, 0}, .radius = 0.1});
  world.advance(60);
  CHECK(world.position(ball).y == near(1.4, 0.005));
}

TEST_CASE("a spark that touches nothing keeps the bits of a free particle") {
  const auto integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog);
  World world({.integrator = integrator});
  addStatic(world, Plane{}, {{0, -100, 0}});
  addStatic(world, hollowCube(50));
  world.fields().add(dragField(0.3), Units::Acceleration);
  const BodyDef free{.position = {1, 2, 3}, .velocity = {4, 5, 6}, .linearDamping = 0.1};
  BodyDef spark = free;
  spark.radius = 0.1;
  spark.contact = sparking();
  const BodyHandle bodies[] = {world.addBody(free), world.addBody(spark)};
  world.advance(100);
  CHECK(world.position(bodies[1]) == Bits{world.position(bodies[0])});
}

}  // namespace fieldstep::test
