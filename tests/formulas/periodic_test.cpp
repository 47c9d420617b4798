#include "tests/formulas/support.h"

namespace fieldstep::test {
namespace {

constexpr ContactProperties kBouncy{.friction = 0, .restitution = 1};

World periodicVoid(double side, Axes axes = Axes::XYZ) {
  return World({.gravity = {}, .periodic = {{}, {side, side, side}, axes}});
}

TEST_CASE("bodies wrap along the chosen axes, and can be unwrapped") {
  const double speed = GENERATE(0.03, 3.0, 3000.0);
  const double radius = GENERATE(0.0, 0.1);
  World world = periodicVoid(4, Axes::XZ);
  const Vec3 velocity = Vec3{1, 2, -1.5} * speed;
  const BodyHandle body =
      world.addBody({.position = {3.99, 1, 0.01}, .velocity = velocity, .radius = radius});
  world.advance(50);
  world = throughBytes(world);
  world.advance(70);
  const Vec3 free = Vec3{3.99, 1, 0.01} + velocity * 2;
  const Vec3 wrapped{free.x - 4 * std::floor(free.x / 4), free.y,
                     free.z - 4 * std::floor(free.z / 4)};
  CHECK(length(world.unwrappedPosition(body) - free) < 1e-9 * speed);
  CHECK(length(world.position(body) - wrapped) < 1e-9 * speed);
  world.setPosition(body, {1, 1, 1});
  CHECK(world.unwrappedPosition(body) == Vec3{1, 1, 1});
}

TEST_CASE("balls meet across a face, an edge and a corner") {
  const double side = GENERATE(0.01, 1.0, 100.0);
  const double speed = GENERATE(0.5, 50.0) * side;
  const bool sleeps = GENERATE(false, true);
  for (const Vec3 way : {Vec3{1, 0, 0}, Vec3{1, 0, 1}, Vec3{1, 1, 1}}) {
    World world({.dt = 0.4 * side / speed, .gravity = {}, .periodic = {{}, {side, side, side}}});
    const Vec3 middle = Vec3{0.5, 0.5, 0.5} * side;
    const Vec3 velocity = way * (speed / length(way));
    const auto add = [&](double along, Vec3 own) {
      return world.addBody({.position = middle + way * (along * side),
                            .velocity = own,
                            .radius = 0.05 * side,
                            .contact = kBouncy});
    };
    const BodyHandle cue = add(0.35, velocity);
    const BodyHandle target = add(-0.47, {});
    if (sleeps) world.sleep(target);
    world.step();
    CAPTURE(side, speed, sleeps, way);
    CHECK(length(world.velocity(cue)) < 1e-6 * speed);
    CHECK(length(world.velocity(target) - velocity) < 1e-6 * speed);
  }
}

TEST_CASE(
    "a gas of balls keeps its momentum and energy, and no two overlap by their nearest images") {
  const int across = GENERATE(2, 3, 8);
  const auto gas = [&] {
    World world = periodicVoid(across);
    Random random(across);
    for (int i = 0; i < across * across * across; ++i) {
      const int row = i / across;
      const int layer = row / across;
      const Vec3 place{1.0 * (i % across), 1.0 * (row % across), 1.0 * layer};
      world.addBody(
          {.position = place, .velocity = random.vector(4), .radius = 0.33, .contact = kBouncy});
    }
    return world;
  };
  World world = gas();
  const auto totals = [&] {
    std::pair<Vec3, double> sums{};
    for (const Vec3 v : world.velocities()) sums = {sums.first + v, sums.second + dot(v, v)};
    return sums;
  };
  const auto before = totals();
  double least = kInf;
  for (int step = 0; step < 120; ++step) {
    world.step();
    const Vec3View places = world.positions();
    for (std::size_t a = 0; a < places.size() && step % 8 == 0; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const Vec3 d = places[a] - places[b];
        least = std::min(least, std::hypot(std::remainder(d.x, across), std::remainder(d.y, across),
                                           std::remainder(d.z, across)));
      }
    }
  }
  CAPTURE(across);
  CHECK(least > 0.66 * 0.99);
  CHECK(length(totals().first - before.first) < 1e-9);
  CHECK(std::abs(totals().second / before.second - 1) < 0.01);

  const ScopedIsa scalar(Isa::Scalar);
  World other = gas();
  other.advance(50);
  other = throughBytes(other);
  other.setExecutor(makeExecutor(3));
  shuffleRows(other, 1);
  other.advance(70);
  CHECK(other.stateHash() == world.stateHash());
}

TEST_CASE("a bed on a periodic floor rests as high at the seam as elsewhere") {
  World world({.periodic = {{}, {1, 0, 1}, Axes::XZ}});
  world.addRigidBody({.type = BodyType::Static}, {{Plane{}}});
  std::vector<BodyHandle> tops;
  for (int i = 0; i < 25; ++i) {
    const int row = i / 5;
    const Vec3 place{0.1 + 0.2 * (i % 5), 0.1, 0.1 + 0.2 * row};
    world.addBody({.position = place, .radius = 0.1});
    tops.push_back(world.addBody({.position = place + Vec3{0.1, 0.16, 0.1}, .radius = 0.1}));
  }
  world.advance(200);
  for (const BodyHandle top : tops) {
    CHECK(std::abs(world.position(top).y - (0.1 + std::sqrt(0.02))) < 2e-3);
    CHECK(world.isSleeping(top));
  }
}

TEST_CASE("a grid that fills the box blends across its faces") {
  // Cells along x hold 1, 2, 3 and 4.
  std::vector<Vec3> values(16);
  for (std::size_t i = 0; i < values.size(); ++i) values[i].y = 1.0 + static_cast<double>(i % 4);
  World world({.dt = 1, .substeps = 1, .gravity = {}, .periodic = {{}, {4, 4, 4}, Axes::X}});
  world.fields().add(gridField({{4, 2, 2}, {}, {4, 4, 4}, values, GridSamples::CellCenters}),
                     Units::Force);
  const std::pair<double, double> expected[] = {
      {0.0, 2.5}, {0.25, 1.75}, {3.75, 3.25}, {2.0, 2.5}, {5.5, 2}};
  for (const auto& [x, value] : expected) world.addBody({.position = {x, 1, 1}});
  world.step();
  for (std::size_t row = 0; row < std::size(expected); ++row)
    CHECK(world.velocities()[row].y == expected[row].second);
}

TEST_CASE("what cannot wrap is refused by name") {
  const auto refusalOf = [](auto add) {
    World world = periodicVoid(4, Axes::XZ);
    world.addBody({.position = {1, 1, 1}, .radius = 0.2});
    add(world);
    const std::uint64_t before = world.stateHash();
    std::string message = refusal([&] { world.step(); }, ErrorCode::UnsupportedContact);
    CHECK(world.stateHash() == before);
    return message;
  };
  const auto fixed = [](const Shape& shape) {
    return [=](World& world) { world.addRigidBody({.type = BodyType::Static}, {{shape}}); };
  };
  CHECK(refusalOf([](World& world) { world.addSoftBody(SoftShape(Cloth{})); }) ==
        Containing{"soft body of particle 1 cannot wrap"});
  CHECK(refusalOf([](World& world) { world.addBody({.radius = 1}); }) ==
        Containing{"body 1 cannot wrap"});
  CHECK(refusalOf(fixed(Sphere{0.5})) == Containing{"collider of body 1 cannot wrap along x"});
  CHECK(refusalOf(fixed(Plane{{0, 1, 1}})) == Containing{"cannot wrap along z"});
  CHECK(refusal([] { World({.periodic = {{}, {1, 0, 1}}}); }) == Containing{"periodic"});
}

}  // namespace
}  // namespace fieldstep::test
