#include <cstring>

#include "tests/c/twins.h"

using namespace fieldstep;
using namespace fieldstep::test;

namespace {

/// A struct as a later header might have it.
template <class Struct>
struct Later {
  Struct known;
  double added;
};

}  // namespace

TEST_CASE("each init gives the defaults of C++") {
  Twins twins;
  ok(fieldstep_world_set_settings(twins.c, at(prepared(fieldstep_settings_init))));
  twins.cpp.addBody();
  ok(fieldstep_world_add_body(twins.c, at(prepared(fieldstep_body_def_init)), nullptr));
  twins.cpp.addRigidBody({}, {{Sphere{1}}});
  auto collider = prepared(fieldstep_collider_init);
  collider.shape = shapeInC(Sphere{1});
  ok(fieldstep_world_add_rigid_body(twins.c, at(prepared(fieldstep_rigid_def_init)), &collider, 1,
                                    nullptr));
  twins.cpp.addGravityField({});
  ok(fieldstep_gravity_list_add(twins.gravity, at(prepared(fieldstep_gravity_def_init)), nullptr));
  twins.cpp.addEmitter({});
  ok(fieldstep_world_add_emitter(twins.c, at(prepared(fieldstep_emitter_def_init)),
                                 at(inC(BodyDef{})), nullptr));
  twins.cpp.addSoftBody(SoftShape(Rope{}));
  const auto rope = resultOf<fieldstep_soft_shape>(fieldstep_soft_shape_create,
                                                   at(prepared(fieldstep_soft_shape_def_init)));
  ok(fieldstep_world_add_soft_body(twins.c, rope, at(prepared(fieldstep_soft_body_def_init)),
                                   nullptr));

  const FieldParameters defaults[]{
      UniformParameters{},  DragParameters{},       WindParameters{},          RadialParameters{},
      VortexParameters{},   TurbulenceParameters{}, QuadraticDragParameters{}, SpringParameters{},
      MagneticParameters{}, BuoyancyParameters{},   ExplosionParameters{}};
  for (const FieldParameters& parameters : defaults) {
    twins.cpp.fields().add(ForceField(parameters), Units::Force);
    auto def = prepared(fieldstep_field_def_init);
    def.kind = inC(parameters).kind;
    ok(fieldstep_field_list_add(
        twins.fields, resultOf<fieldstep_field>(fieldstep_field_create, &def),
        FIELDSTEP_UNITS_FORCE, at(prepared(fieldstep_field_options_init)), nullptr));
  }
  twins.advance(2);
}

TEST_CASE("an older caller's struct takes defaults for the rest, which is never touched") {
  constexpr std::size_t kOlder = offsetof(fieldstep_body_def, linear_damping);
  fieldstep_body_def def;
  std::memset(&def, 0xFF, sizeof def);
  ok(fieldstep_body_def_init(&def, kOlder));
  CHECK((def.struct_size == kOlder && def.mass == 1 && std::isnan(def.linear_damping)));

  Twins twins;
  def.mass = 3;
  twins.cpp.addBody({.mass = 3});
  const auto body = resultOf<fieldstep_body>(fieldstep_world_add_body, twins.c, &def);
  twins.advance(1);
  ok(fieldstep_body_get(twins.c, body, &def));
  CHECK((def.struct_size == kOlder && def.velocity.y < 0 && std::isnan(def.linear_damping)));
}

TEST_CASE("a newer caller's struct works while its new members are zero") {
  Later<fieldstep_body_def> def{.added = 5};
  ok(fieldstep_body_def_init(&def.known, sizeof def));
  CHECK((def.known.struct_size == sizeof def && def.added == 0));

  Twins twins;
  twins.cpp.addBody();
  const auto body = resultOf<fieldstep_body>(fieldstep_world_add_body, twins.c, &def.known);
  def.added = 5;
  CHECK(refused(fieldstep_world_add_body(twins.c, &def.known, nullptr), FIELDSTEP_UNSUPPORTED) ==
        Containing{"needs a later release"});
  twins.requireEqual();
  ok(fieldstep_body_get(twins.c, body, &def.known));
  CHECK((def.known.struct_size == sizeof def && def.added == 0));
}

TEST_CASE("a struct that was never prepared is refused") {
  const Twins twins;
  auto def = prepared(fieldstep_body_def_init);
  def.struct_size = GENERATE(0u, unsigned{sizeof(void*)}, 13u, 0xCCCCCCC8u);
  CHECK(refused(fieldstep_world_add_body(twins.c, &def, nullptr)) ==
        Containing{"its init function"});
  refused(fieldstep_body_def_init(&def, def.struct_size));
}

TEST_CASE("arrays of colliders and of events may have older or newer items") {
  const std::size_t size =
      GENERATE(offsetof(fieldstep_collider, contact), sizeof(Later<fieldstep_collider>));
  const std::vector<Collider> colliders{{Plane{}}, {Sphere{1}, {{0, -0.95, 0}}}};
  std::vector<std::uint64_t> storage(2 * size / 8);
  const auto itemAt = [&](std::size_t i) {
    return reinterpret_cast<fieldstep_collider*>(&storage[i * size / 8]);
  };
  for (std::size_t i = 0; i < 2; ++i) {
    ok(fieldstep_collider_init(itemAt(i), size));
    itemAt(i)->shape = shapeInC(colliders[i].shape);
    itemAt(i)->offset = inC(colliders[i].offset);
  }
  Twins twins;
  const RigidDef ground{.type = BodyType::Static};
  twins.cpp.addRigidBody(ground, colliders);
  ok(fieldstep_world_add_rigid_body(twins.c, at(inC(ground)), itemAt(0), 2, nullptr));
  itemAt(1)->struct_size -= 8;
  CHECK(refused(fieldstep_world_add_rigid_body(twins.c, at(inC(ground)), itemAt(0), 2, nullptr)) ==
        Containing{"item 1 differs"});

  twins.add(BodyDef{.position = {0, 0.55, 0}, .radius = 0.5});
  twins.add(BodyDef{.position = {5, 0.5, 0}, .radius = 0.5});
  twins.advance(1);
  struct OlderEvent {
    std::int32_t phase;
    std::uint32_t sensor;
    fieldstep_contact_side first, second;
  };
  const auto older = listOf<fieldstep_contact_event, OlderEvent>(fieldstep_world_contact_events,
                                                                 twins.c, sizeof(OlderEvent));
  Later<fieldstep_contact_event> later[2]{{.added = 5}, {.added = 5}};
  REQUIRE(resultOf<std::size_t>(fieldstep_world_contact_events, twins.c, sizeof later[0],
                                &later[0].known, 2) == 2);
  CHECK((older.at(0).first.collider == 1 && older.at(1).second.body_id == 2));
  CHECK((later[1].known.second.body_id == 2 && later[1].known.impulse > 0 && later[1].added == 0));
}
