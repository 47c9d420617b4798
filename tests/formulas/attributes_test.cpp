#include <map>

#include "tests/formulas/support.h"

namespace fieldstep::test {
namespace {

TEST_CASE("attributes and ages follow their bodies through sleep, removal and snapshots") {
  Random random(GENERATE(1, 2, 3));
  World world(kVoid);
  struct Known {
    BodyHandle body;
    double born;
    std::map<std::string, double> values;
  };
  std::vector<Known> known;
  for (int round = 0; round < 400; ++round) {
    if (known.empty() || random.oneIn(2))
      known.push_back(
          {world.addBody({.position = {3.0 * round, 0, 0}, .radius = 1}), world.time(), {}});
    const auto one = known.begin() + static_cast<std::ptrdiff_t>(random.below(known.size()));
    const std::string name(1, static_cast<char>('a' + random.below(3)));
    switch (random.below(7)) {
      case 0: world.sleep(one->body); break;
      case 1: world.wake(one->body); break;
      case 2:
        world.removeBody(one->body);
        known.erase(one);
        break;
      case 3: world = throughBytes(world); break;
      case 4: world.step(); break;
      default: world.setAttribute(one->body, name, one->values[name] = random.around(8));
    }
  }
  for (Known& one : known) {
    CHECK(world.age(one.body) == world.time() - one.born);
    for (const std::string& name : world.attributeNames())
      CHECK(world.attribute(one.body, name) == one.values[name]);
  }
}

TEST_CASE("a formula reads each body's own numbers") {
  World world(weightless(1));
  world.step();
  const std::vector<Vec3> places{{0, 0, 0}, {100, 0, 0}};
  const double charges[] = {2, -3};
  const double radii[] = {0.5, 1.5};
  const AttributeArray charge{"charge", charges};
  world.addBodies({.positions = places, .radii = radii, .attributes = {&charge, 1}});
  world.step();
  const EmitterHandle emitter =
      world.addEmitter({.rate = 1, .particle = {.position = {200, 0, 0}}});
  world.setAttribute(emitter, "charge", 7);
  world.step();
  world.fields().add(formulaField({{"charge", "radius", "age"}}), Units::Force);
  world = throughBytes(world);
  world.step();
  const std::vector<BodyHandle> bodies = world.bodies();
  CHECK(world.velocity(bodies[0]) == Vec3{2, 0.5, 2});
  CHECK(world.velocity(bodies[1]) == Vec3{-3, 1.5, 2});
  CHECK(world.velocity(bodies[2]) == Vec3{7, 0, 0});
  CHECK(world.attribute(bodies[3], "charge") == 7);
}

TEST_CASE("bad attributes are refused, and change nothing") {
  World world;
  const std::vector<BodyHandle> bodies = addCloud(world, 2);
  const std::uint64_t before = world.stateHash();
  const double values[] = {1, kNan};
  const std::vector<Vec3> places(2);
  const AttributeArray tooFew{"b", std::span(values).first(1)};
  CHECK(refusal([&] { world.setAttributes(bodies, "b", values); }) == Containing{"must be finite"});
  CHECK(refusal([&] { world.setAttribute(bodies[0], "mass", 1); }) ==
        Containing{"a meaning of its own"});
  CHECK(refusal([&] { world.attribute(bodies[0], "qq"); }) == Containing{"did you mean 'q'"});
  CHECK(refusal([&] {
          world.addBodies({.positions = places, .attributes = {&tooFew, 1}});
        }) == Containing{"1 values of 'b'"});
  const FieldHandle field = world.fields().add(formulaField({{"1 + Q", 0, 0}}), Units::Force);
  CHECK(refusal([&] { world.step(); }) == Containing{"did you mean 'q'"});
  world.fields().remove(field);
  CHECK(world.attributeNames().size() == 1);
  CHECK(world.stateHash() == before);
  world.setAttribute(bodies[1], "q", 9);
  CHECK(world.stateHash() != before);
}

TEST_CASE("a custom field learns which bodies it is given") {
  const bool isPure = GENERATE(false, true);
  World world(weightless(1));
  std::vector<BodyHandle> bodies(600);
  for (BodyHandle& body : bodies)
    body = world.addBody(
        {.position = {0, 10.0 * static_cast<double>(world.bodyCount()), 0}, .radius = 1});
  const auto push = [](const FieldBodies& own, double /*time*/, double* out) {
    for (std::size_t i = 0; i < own.count; ++i)
      out[3 * i] += own.ids[i] % 3 == 0 ? 0 : static_cast<double>(own.ids[i]);
  };
  world.fields().add(customFieldOfBodies(push, isPure), Units::Force);
  for (std::size_t id = 0; id < bodies.size(); id += 3) world.sleep(bodies[id]);
  world.step();
  for (std::size_t id = 0; id < bodies.size(); ++id) {
    REQUIRE(world.isSleeping(bodies[id]) == (id % 3 == 0));
    REQUIRE(world.velocity(bodies[id]).x == (id % 3 == 0 ? 0 : static_cast<double>(id)));
  }
}

}  // namespace
}  // namespace fieldstep::test
