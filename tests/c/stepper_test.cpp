#include "tests/c/twins.h"

using namespace fieldstep;
using namespace fieldstep::test;

namespace {

struct HostBody {
  float position[3], velocity[3];
  double force[3], total[3], gravity[3];
  float mass, damping;
  double gravityScale;
  std::uint32_t groups;

  friend bool operator==(const HostBody&, const HostBody&) = default;
};

std::vector<HostBody> randomHostBodies(Random& random, std::size_t count) {
  std::vector<HostBody> bodies(count);
  for (HostBody& body : bodies) {
    body = {.mass = float(0.5 + random.positive(2)),
            .damping = float(random.positive(1)),
            .gravityScale = random.around(2),
            .groups = std::uint32_t(random.below(8))};
    for (int axis = 0; axis < 3; ++axis) {
      body.position[axis] = float(random.around(4));
      body.velocity[axis] = float(random.around(4));
      body.force[axis] = random.around(1);
    }
  }
  return bodies;
}

}  // namespace

TEST_CASE("a stepper gives an array of structs the bits of C++") {
  const std::uint64_t seed = GENERATE(range(0, 8));
  const SceneRecipe scene = randomScene(seed, 0);
  ArrayStepper cpp(scene.settings);
  const auto c =
      resultOf<fieldstep_stepper>(fieldstep_stepper_create, at(prepared(fieldstep_settings_init)));
  ok(fieldstep_stepper_set_settings(c, at(inC(scene.settings))));
  CHECK(resultOf<fieldstep_settings>(fieldstep_stepper_get_settings, c).dt == scene.settings.dt);
  for (const FieldRecipe& field : scene.fields) {
    cpp.fields().add(field.field(), field.units, field.options);
    addInC(resultOf<fieldstep_field_list>(fieldstep_stepper_field_list, c), field);
  }
  const GravityField planet{.groups = 3, .position = {1, 2, 0}};
  cpp.addGravityField(planet);
  addInC(resultOf<fieldstep_gravity_list>(fieldstep_stepper_gravity_list, c), planet);
  cpp.setTime(0.05);
  ok(fieldstep_stepper_set_time(c, 0.05));

  Random random(seed);
  const std::vector<HostBody> start = randomHostBodies(random, 40);
  std::vector<HostBody> expected = start, actual = start;
  constexpr std::size_t kStride = sizeof(HostBody);
  HostBody& e = expected[0];
  HostBody& a = actual[0];
  HostBodies cppBodies{.count = 40,
                       .positions = {e.position, kStride},
                       .velocities = {e.velocity, kStride},
                       .forces = {e.force, kStride}};
  auto cBodies = prepared(fieldstep_host_bodies_init);
  cBodies.count = 40;
  cBodies.positions = {a.position, kStride, FIELDSTEP_BINARY32};
  cBodies.velocities = {a.velocity, kStride, FIELDSTEP_BINARY32};
  cBodies.forces = {a.force, kStride, FIELDSTEP_BINARY64};
  const std::uint32_t indices[]{31, 2, 17, 5, 39};
  if (seed % 2 == 1) {
    cppBodies.indices = indices;
    cBodies.indices = indices;
    cBodies.index_count = 5;
  }
  if (seed % 4 < 2) {
    cppBodies.masses = {&e.mass, kStride};
    cppBodies.linearDampings = {&e.damping, kStride};
    cppBodies.gravityScales = {&e.gravityScale, kStride};
    cppBodies.groupMasks = {&e.groups, kStride};
    cBodies.masses = {&a.mass, kStride, FIELDSTEP_BINARY32};
    cBodies.linear_dampings = {&a.damping, kStride, FIELDSTEP_BINARY32};
    cBodies.gravity_scales = {&a.gravityScale, kStride, FIELDSTEP_BINARY64};
    cBodies.group_masks = {&a.groups, kStride, FIELDSTEP_UINT32};
  } else if (seed < 4) {
    cppBodies.mass = cBodies.mass = 2;
    cppBodies.linearDamping = cBodies.linear_damping = 0.3;
    cppBodies.gravityScale = cBodies.gravity_scale = 0.6;
    cppBodies.groups = cBodies.groups = 4;
  }

  cpp.advance(cppBodies, 6);
  cpp.sumForces(cppBodies, 0.07, {e.total, kStride});
  cpp.gravityAt(cppBodies, {e.gravity, kStride});
  ok(fieldstep_stepper_advance(c, &cBodies, 6));
  ok(fieldstep_stepper_sum_forces(c, &cBodies, 0.07, at(fieldstep_array{a.total, kStride})));
  ok(fieldstep_stepper_gravity_at(c, &cBodies, at(fieldstep_array{a.gravity, kStride})));
  CHECK((actual == expected && actual != start));
  CHECK(resultOf<double>(fieldstep_stepper_get_time, c) == cpp.time());
  ok(fieldstep_stepper_destroy(c));
}

TEST_CASE("a stepper that is made from a world moves packed arrays as that world does") {
  Twins twins(randomScene(11, 0));
  const BodyHandle body = twins.add(BodyDef{{1, 2, 3}, {4, 5, 6}});
  const auto stepper = resultOf<fieldstep_stepper>(fieldstep_stepper_create_from_world, twins.c);
  double numbers[]{1, 2, 3, 4, 5, 6};
  auto bodies = prepared(fieldstep_host_bodies_init);
  bodies.count = 1;
  bodies.positions.data = numbers;

  CHECK(refused(fieldstep_stepper_advance(stepper, &bodies, 1)) == Containing{"velocities"});
  bodies.velocities.data = numbers + 2;
  CHECK(refused(fieldstep_stepper_advance(stepper, &bodies, 1)) == Containing{"overlap"});
  bodies.velocities = {numbers + 3, 0, 9};
  CHECK(refused(fieldstep_stepper_advance(stepper, &bodies, 1)) ==
        "velocities has an unknown type: 9");
  bodies.velocities.type = FIELDSTEP_BINARY64;
  CHECK(refused(fieldstep_stepper_sum_forces(stepper, &bodies, 0, &bodies.positions)) ==
        Containing{"overlap"});
  CHECK(refused(fieldstep_stepper_gravity_at(stepper, &bodies, at(fieldstep_array{}))) ==
        Containing{"gravities"});
  fieldstep_host_bodies picked = bodies;
  const std::uint32_t row = 0;
  picked.indices = &row;
  CHECK(refused(fieldstep_stepper_advance(stepper, &picked, 1)) == Containing{"index_count"});
  picked.indices = nullptr;
  picked.index_count = 1;
  CHECK(refused(fieldstep_stepper_advance(stepper, &picked, 1)) == "indices is a null pointer");

  ok(fieldstep_stepper_advance(stepper, &bodies, 7));
  picked.index_count = 0;
  ok(fieldstep_stepper_advance(stepper, &picked, 7));
  twins.advance(7);
  CHECK(vectorsAt(numbers, 2) == std::vector{twins.cpp.position(body), twins.cpp.velocity(body)});
}

TEST_CASE("borrowed bodies bounce off a world's colliders, while that world lasts") {
  const auto settings = prepared(fieldstep_settings_init);
  const auto stepper = resultOf<fieldstep_stepper>(fieldstep_stepper_create, &settings);
  Vec3 state[3]{{0, 2, 0}};
  auto bodies = prepared(fieldstep_host_bodies_init);
  bodies.count = 1;
  bodies.positions.data = &state[0];
  bodies.velocities.data = &state[1];
  bodies.impulses.data = &state[2];
  bodies.radius = 0.25;
  bodies.colliders = resultOf<fieldstep_world>(fieldstep_world_create, &settings, nullptr);
  const auto floor = collidersInC(std::vector<Collider>{{Plane{}}});
  resultOf<fieldstep_body>(fieldstep_world_add_rigid_body, bodies.colliders,
                           at(inC(RigidDef{.type = BodyType::Static})), floor.data(), 1);
  ok(fieldstep_stepper_advance(stepper, &bodies, 60));
  CHECK(std::abs(state[0].y - 0.25) < 1e-12);
  CHECK(std::abs(state[2].y - 9.81 / 60) < 1e-12);
  ok(fieldstep_world_destroy(bodies.colliders));
  CHECK(refused(fieldstep_stepper_advance(stepper, &bodies, 1), FIELDSTEP_STALE_HANDLE) ==
        Containing{"world"});
}

TEST_CASE("arrays for each axis and a renderer's vertices get a world's positions") {
  Twins twins(randomScene(11, 0));
  twins.add(BodyDef{{1, 2, 3}, {4, 5, 6}});
  twins.add(BodyDef{{-1, 0, 2}});
  const auto stepper = resultOf<fieldstep_stepper>(fieldstep_stepper_create_from_world, twins.c);
  double state[6][2]{{1, -1}, {2, 0}, {3, 2}, {4, 0}, {5, 0}, {6, 0}};
  fieldstep_axis_arrays positions{state[0], state[1], state[2]};
  fieldstep_axis_arrays velocities{state[3], state[4], nullptr};
  float vertices[2][4]{};
  auto bodies = prepared(fieldstep_host_bodies_init);
  bodies.count = 2;
  bodies.positions = {&positions, 0, FIELDSTEP_BINARY64_PER_AXIS};
  bodies.velocities = {&velocities, 0, FIELDSTEP_BINARY64_PER_AXIS};
  bodies.render_positions = {vertices, sizeof vertices[0], FIELDSTEP_BINARY32};
  CHECK(refused(fieldstep_stepper_advance(stepper, &bodies, 7)) ==
        "velocities (z) is a null pointer");
  velocities.z = state[5];
  ok(fieldstep_stepper_advance(stepper, &bodies, 7));

  twins.advance(7);
  float copies[3][2]{};
  fieldstep_axis_arrays axes{copies[0], copies[1], copies[2]};
  const fieldstep_array target{&axes, 0, FIELDSTEP_BINARY32_PER_AXIS};
  CHECK(refused(fieldstep_world_copy_positions(twins.c, &target, 1)) == Containing{"capacity"});
  ok(fieldstep_world_copy_positions(twins.c, &target, 2));
  for (std::size_t i = 0; i < 6; ++i) {
    const double expected = twins.cpp.positions().data()[i];
    CHECK(state[i % 3][i / 3] == expected);
    CHECK(vertices[i / 3][i % 3] == static_cast<float>(expected));
    CHECK(copies[i % 3][i / 3] == static_cast<float>(expected));
  }
}
