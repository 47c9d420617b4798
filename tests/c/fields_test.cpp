#include <set>

#include "tests/c/twins.h"
#include "tests/support/random_gravity.h"

using namespace fieldstep;
using namespace fieldstep::test;

namespace {

FieldRecipe anyField(Random& random) {
  FieldRecipe recipe = randomField(random);
  if (random.oneIn(2)) recipe.parameters = randomEffect(random);
  recipe.options.wakesSleepingBodies = random.oneIn(3);
  return recipe;
}

}  // namespace

TEST_CASE("every built-in field samples to the bits of C++") {
  Random random(1);
  std::set<std::size_t> kinds;
  for (int round = 0; round < 200; ++round) {
    FieldRecipe recipe = anyField(random);
    if (const auto* grid = std::get_if<GridParameters>(&recipe.parameters);
        grid != nullptr && random.oneIn(2))
      recipe.parameters = GridMagneticParameters{grid->grid, random.around(2), grid->scale};
    kinds.insert(recipe.parameters.index());
    const fieldstep_field field = fieldInC(recipe);
    std::vector<Vec3> positions, velocities, sums;
    for (int i = 0; i < 11; ++i) {
      for (auto* array : {&positions, &velocities, &sums}) array->push_back(random.vector(2));
    }
    const std::vector<Vec3> before = sums;
    const double time = random.positive(0.25);
    ok(fieldstep_field_sample_all(field, &positions[0].x, &velocities[0].x, sums.size(), time,
                                  &sums[0].x));
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const Vec3 expected = recipe.field().sample(positions[i], velocities[i], time);
      REQUIRE(inCpp(resultOf<fieldstep_vec3>(fieldstep_field_sample, field, inC(positions[i]),
                                             inC(velocities[i]), time)) == Bits{expected});
      REQUIRE(sums[i] == before[i] + expected);
    }
  }
  CHECK(kinds.size() == std::variant_size_v<FieldParameters>);
}

TEST_CASE("random worlds step to the bits of C++, on every instruction set") {
  const auto isas = listOf<const char*>(fieldstep_supported_isas);
  REQUIRE(isas.size() == supportedIsas().size());
  const char* const before = resultOf<const char*>(fieldstep_get_isa);
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const std::string isa = isas[seed % isas.size()];
    ok(fieldstep_set_isa(isa.c_str()));
    REQUIRE(resultOf<const char*>(fieldstep_get_isa) == isa);
    Twins twins(randomScene(seed, 37));
    twins.advance(9);
    REQUIRE(resultOf<double>(fieldstep_world_get_time, twins.c) == twins.cpp.time());
    REQUIRE(resultOf<std::uint64_t>(fieldstep_world_step_count, twins.c) == 9);

    const WorldSettings next = randomScene(seed + 100, 0).settings;
    twins.cpp.setSettings(next);
    ok(fieldstep_world_set_settings(twins.c, at(inC(next))));
    ok(fieldstep_world_set_settings(
        twins.c, at(resultOf<fieldstep_settings>(fieldstep_world_get_settings, twins.c))));
    twins.cpp.setTime(0.03);
    ok(fieldstep_world_set_time(twins.c, 0.03));
    twins.advance(3);
  }
  ok(fieldstep_set_isa(before));
  CHECK(refused(fieldstep_set_isa("mmx"), FIELDSTEP_UNSUPPORTED_ISA) == Containing{"mmx"});
  CHECK(fieldstep_version() == version());
}

TEST_CASE("a field list is read and edited as in C++") {
  Random random(2);
  Twins twins;
  FieldList& list = twins.cpp.fields();
  for (int round = 0; round < 80; ++round) {
    FieldRecipe recipe = anyField(random);
    recipe.volumes.push_back({.center = random.vector(1), .radius = 3, .falloff = 1});
    const FieldHandle handle = twins.add(recipe);
    const auto entry = std::bit_cast<fieldstep_field_entry>(handle);
    REQUIRE(resultOf<std::int32_t>(fieldstep_field_list_get_units, twins.fields, entry) ==
            int(recipe.units));

    // What is read can be written back, grids too, and changes nothing.
    const auto def =
        resultOf<fieldstep_field_def>(fieldstep_field_list_get_parameters, twins.fields, entry);
    REQUIRE(def.grid_counts[1] == inC(recipe.parameters).grid_counts[1]);
    ok(fieldstep_field_list_set_parameters(twins.fields, entry, &def));
    ok(fieldstep_field_list_set_options(
        twins.fields, entry,
        at(resultOf<fieldstep_field_options>(fieldstep_field_list_get_options, twins.fields,
                                             entry))));
    twins.requireEqual();

    const std::size_t outermost = recipe.volumes.size() - 1;
    auto volume =
        resultOf<fieldstep_volume>(fieldstep_field_list_get_volume, twins.fields, entry, outermost);
    volume.falloff = recipe.volumes.back().falloff = 2;
    list.setVolume(handle, recipe.volumes.back(), outermost);
    ok(fieldstep_field_list_set_volume(twins.fields, entry, outermost, &volume));
    const FieldParameters other = anyField(random).parameters;
    list.setParameters(handle, other);
    ok(fieldstep_field_list_set_parameters(twins.fields, entry, at(inC(other))));
    list.setEnabled(handle, false);
    list.setGroups(handle, 5);
    list.setTimeWindow(handle, 1, 2);
    ok(fieldstep_field_list_set_options(twins.fields, entry, at(inC(list.options(handle)))));
    twins.requireEqual();

    list.setEnabled(handle, true);
    ok(fieldstep_field_list_set_enabled(twins.fields, entry, 256));
    twins.requireEqual();
    if (round % 8 == 0) continue;
    list.remove(handle);
    ok(fieldstep_field_list_remove(twins.fields, entry));
  }
  const auto entries =
      listOf<fieldstep_field_entry, FieldHandle>(fieldstep_field_list_entries, twins.fields);
  REQUIRE(entries.size() == 10);
  CHECK(entries[7] == list.handleAt(7));

  const auto first = std::bit_cast<fieldstep_field_entry>(entries[0]);
  FieldOptions options = list.options(entries[0]);
  options.groups = 9;
  options.stopTime = 0;
  CHECK(refused(fieldstep_field_list_set_options(twins.fields, first, at(inC(options)))) ==
        Containing{"stop_time must be"});
  options = list.options(entries[0]);
  options.wakesSleepingBodies = !options.wakesSleepingBodies;
  CHECK(refused(fieldstep_field_list_set_options(twins.fields, first, at(inC(options)))) ==
        Containing{"wakes_sleeping_bodies"});
  twins.requireEqual();
}

TEST_CASE("gravity fields of every shape and collider give the bits of C++") {
  World source;
  addRandomGravityFields(source, 1, 30);
  addRandomRigidBodies(source, 2, 20);
  Twins twins;
  twins.addBodiesOf(source);
  twins.advance(5);

  Random random(3);
  const auto handles =
      listOf<fieldstep_gravity_field, GravityHandle>(fieldstep_gravity_list_fields, twins.gravity);
  REQUIRE(handles == twins.cpp.gravityFields());
  for (const GravityHandle handle : handles) {
    const auto field = std::bit_cast<fieldstep_gravity_field>(handle);
    auto def = resultOf<fieldstep_gravity_def>(fieldstep_gravity_list_get, twins.gravity, field);
    GravityField changed = twins.cpp.gravityField(handle);
    def.strength = changed.strength = random.around(4);
    twins.cpp.setGravityField(handle, changed);
    ok(fieldstep_gravity_list_set(twins.gravity, field, &def));
    const Pose pose{random.vector(2), randomRotation(random)};
    twins.cpp.setGravityFieldPose(handle, pose);
    ok(fieldstep_gravity_list_set_pose(twins.gravity, field, at(inC(pose))));
    twins.advance(1);

    const Vec3 point = random.vector(4);
    Vec3 gravity;
    ok(fieldstep_world_gravity_at(twins.c, &point.x, 1, 3, &gravity.x));
    REQUIRE(gravity == Bits{twins.cpp.gravityAt(point, 3)});
    if (random.oneIn(2)) {
      twins.cpp.setGravityFieldEnabled(handle, false);
      ok(fieldstep_gravity_list_set_enabled(twins.gravity, field, 0));
    } else {
      twins.cpp.removeGravityField(handle);
      ok(fieldstep_gravity_list_remove(twins.gravity, field));
    }
  }
  twins.advance(1);
}

TEST_CASE("bad values and overlapping arrays are refused by name") {
  fieldstep_field field;
  auto def = prepared(fieldstep_field_def_init);
  for (const std::int32_t kind : {-1, 14}) {
    def.kind = kind;
    CHECK(refused(fieldstep_field_create(&def, &field)) == Containing{"kind must be"});
  }
  def.kind = FIELDSTEP_FIELD_RADIAL;
  def.min_distance = -1;
  CHECK(refused(fieldstep_field_create(&def, &field)) == Containing{"min_distance must be"});
  def.kind = FIELDSTEP_FIELD_GRID;
  std::fill_n(def.grid_counts, 3, 2);
  CHECK(refused(fieldstep_field_create(&def, &field)) == "grid_values is a null pointer");
  std::fill_n(def.grid_counts, 3, SIZE_MAX / 2);
  CHECK(refused(fieldstep_field_create(&def, &field)) == "grid_counts are too large");

  auto shapeDef = prepared(fieldstep_shape_def_init);
  fieldstep_shape shape;
  CHECK(refused(fieldstep_shape_create(&shapeDef, &shape)) == Containing{"radius"});
  shapeDef.kind = 11;
  CHECK(refused(fieldstep_shape_create(&shapeDef, &shape)) == Containing{"kind must be"});

  const Twins twins;
  field = fieldInC({});
  CHECK(refused(fieldstep_field_list_add(twins.fields, field, 0, nullptr, nullptr)) ==
        Containing{"units"});
  double numbers[18]{};
  CHECK(refused(fieldstep_field_sample_all(field, numbers, numbers + 6, 2, 0, numbers + 11)) ==
        "values overlaps an input array");
  CHECK(refused(fieldstep_field_sample_all(field, numbers, numbers, SIZE_MAX / 3 + 1, 0,
                                           numbers + 12)) == Containing{"as many as"});
  CHECK(refused(fieldstep_world_gravity_at(twins.c, numbers, 2, 1, numbers + 5)) ==
        Containing{"overlaps"});
}
