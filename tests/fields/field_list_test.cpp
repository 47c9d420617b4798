#include "tests/support/reference.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

double forceX(const FieldList& list, double time = 0, const BodyDef& body = {}) {
  Vec3 force;
  list.sumForces({.positions = {&body.position.x, 1},
                  .velocities = {&body.velocity.x, 1},
                  .masses = {&body.mass, 1},
                  .groups = {&body.groups, 1}},
                 time, {&force.x, 1});
  return force.x;
}

ForceField push(double x) { return uniformGravityField({x, 0, 0}); }

}  // namespace

TEST_CASE("units scale each term on its own, and a repeated field counts twice") {
  FieldList list;
  const ForceField field = push(2);
  list.add(field, Units::Force);
  const FieldHandle second = list.add(field, Units::Acceleration);
  CHECK(forceX(list, 0, {.mass = 5}) == 12);
  CHECK(list.units(second) == Units::Acceleration);
  CHECK(refusal([&] { list.add(field, Units{}); }) == Containing{"units"});
  CHECK(list.size() == 2);
}

TEST_CASE("an entry keeps its place through changes and through others' removal") {
  FieldList list;
  const FieldHandle spare = list.add(push(7), Units::Force);
  const FieldHandle first = list.add(push(0), Units::Force);
  list.add(push(1), Units::Force);
  const FieldHandle third = list.add(push(-1e16), Units::Force);
  list.remove(spare);
  list.setParameters(first, UniformParameters{{1e16, 0, 0}});
  CHECK(forceX(list) == 0);  // The 1 is lost in 1e16.
  list.add(push(1), Units::Force);
  CHECK(forceX(list) == 1);
  CHECK(list.handleAt(0) == first);
  CHECK(list.handleAt(2) == third);
  CHECK(std::get<UniformParameters>(list.parameters(third)).acceleration.x == -1e16);
}

TEST_CASE("an entry can be switched off, masked, timed and moved") {
  FieldList list;
  const FieldHandle entry = list.add(volumeField(push(3), {.radius = 1}), Units::Force);
  SECTION("enabled") {
    list.setEnabled(entry, false);
    CHECK(forceX(list) == 0);
    list.setEnabled(entry, true);
    CHECK(forceX(list) == 3);
  }
  SECTION("groups") {
    CHECK(forceX(list, 0, {.groups = 0}) == 0);
    list.setGroups(entry, 0b110);
    CHECK(forceX(list, 0, {.groups = 0b001}) == 0);
    CHECK(forceX(list, 0, {.groups = 0b011}) == 3);
  }
  SECTION("a window includes its start and not its stop") {
    list.setTimeWindow(entry, 1, 2);
    CHECK(forceX(list, 0.999) == 0);
    CHECK(forceX(list, 1) == 3);
    CHECK(forceX(list, 2) == 0);
  }
  SECTION("volume") {
    list.setVolume(entry, {.center = {5, 0, 0}, .radius = 1});
    CHECK(forceX(list) == 0);
    CHECK(forceX(list, 0, {.position = {5, 0, 0}}) == 3);
    CHECK(list.volume(entry).center.x == 5);
  }
}

TEST_CASE("a refused change leaves an entry as it was") {
  FieldList list;
  const FieldHandle entry = list.add(volumeField(push(3), {.radius = 1}), Units::Force);
  const FieldHandle custom =
      list.add(customField([](Vec3, Vec3, double) { return Vec3{}; }), Units::Force);
  CHECK(refusal([&] { list.setParameters(entry, DragParameters{kNan}); }) ==
        Containing{"coefficient"});
  CHECK(refusal([&] { list.setParameters(custom, DragParameters{1}); }) == Containing{"custom"});
  CHECK(refusal([&] { list.setVolume(entry, {.radius = -1}); }) == Containing{"radius"});
  CHECK(refusal([&] { list.setVolume(entry, {.radius = 1}, 1); }) == Containing{"level"});
  CHECK(refusal([&] { list.setTimeWindow(entry, 2, 1); }) == Containing{"stopTime"});
  CHECK(refusal([&] { list.setTimeWindow(entry, kNan, 1); }) == Containing{"startTime"});
  CHECK(refusal([&] { list.handleAt(2); }) == Containing{"index"});
  CHECK(forceX(list) == 3);
}

TEST_CASE("a removed entry's handle is stale, also once its slot is reused") {
  FieldList list;
  const FieldHandle old = list.add(push(1), Units::Force);
  list.remove(old);
  const FieldHandle fresh = list.add(push(2), Units::Force);
  REQUIRE(fresh.index == old.index);
  CHECK_FALSE(list.contains(old));
  refusal([&] { list.setEnabled(old, false); }, ErrorCode::StaleHandle);
  refusal([&] { list.remove(old); }, ErrorCode::StaleHandle);
  CHECK(forceX(list) == 2);
}

TEST_CASE("a copy of a list is independent, and takes the original's handles") {
  FieldList original;
  const FieldHandle entry = original.add(push(1), Units::Force);
  FieldList copy(original);
  copy.setParameters(entry, UniformParameters{{4, 0, 0}});
  CHECK(forceX(original) == 1);
  CHECK(forceX(copy) == 4);
}

TEST_CASE("sumForces matches a plain sum on random lists") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const SceneRecipe scene = randomScene(seed, 1 + seed * 11);
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities;
    std::vector<double> masses;
    std::vector<std::uint32_t> groups;
    for (const BodyDef& body : scene.bodies) {
      positions.push_back(body.position);
      velocities.push_back(body.velocity);
      masses.push_back(body.mass);
      groups.push_back(body.groups);
    }
    const World world = scene.build();
    const Reference reference(scene);
    std::vector<Vec3> forces(positions.size());
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      INFO("seed " << seed << ", " << isaName(isa));
      world.fields().sumForces({positions, velocities, masses, {}, {}, groups}, 0.03, forces);
      for (std::size_t i = 0; i < forces.size(); ++i) {
        REQUIRE(forces[i] == Bits{reference.force(scene.bodies[i], 0.03)});
      }
    }
  }
}

}  // namespace fieldstep::test
