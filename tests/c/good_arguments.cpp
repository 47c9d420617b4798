#include "tests/c/good_arguments.h"

#include "tests/c/ledger.h"

namespace fieldstep::test {

GoodArguments::GoodArguments(std::string_view name) {
  keep(1.0);
  keep(std::int32_t{2});  // Units, a type of body, dimensions and a kind of name all have a 2.
  keep(std::size_t(name.ends_with("_init") || name == "world_contact_events" ? 16 : 1));
  keepStructs();
  keepObjects();
  keepBodies(name);
  keepFormula(name);
  if (name == "world_ages_by_row" || name == "world_lifetimes_by_row" ||
      name == "world_copy_positions")
    keep(listOf<std::uint64_t>(fieldstep_world_ids_by_row, twins_.c).size());
  keepArcade();

  text_ = sourceFile("tests/c/named_things.toml");
  if (name.starts_with("scene_")) {
    fieldstep_world world;
    keep(resultOf<fieldstep_scene>(fieldstep_scene_load, text_.c_str(), nullptr, &world));
    ok(fieldstep_world_destroy(world));
  }
  if (name.starts_with("scene_find_")) text_ = name.substr(std::strlen("scene_find_"));
  if (name == "set_isa") text_ = resultOf<const char*>(fieldstep_get_isa);
  if (name.ends_with("_constant") || name.find("_attribute") != std::string_view::npos) text_ = "q";
  keep(text_.c_str());

  const auto snapshot = keep(resultOf<fieldstep_snapshot>(fieldstep_snapshot_create));
  ok(fieldstep_world_save_snapshot(twins_.c, snapshot));
  bytes_ = listOf<std::byte>(fieldstep_snapshot_to_bytes, snapshot);
  keep<const void*>(bytes_.data());
  if (name == "snapshot_create_from_bytes") keep(bytes_.size());
}

void GoodArguments::keepStructs() {
  keep(prepared(fieldstep_settings_init));
  keep(prepared(fieldstep_executor_def_init));
  keep(prepared(fieldstep_field_def_init));
  keep(prepared(fieldstep_field_options_init));
  keep(prepared(fieldstep_gravity_def_init));
  keep(prepared(fieldstep_body_def_init));
  keep(prepared(fieldstep_rigid_def_init));
  keep(prepared(fieldstep_joint_state_init));
  keep(prepared(fieldstep_arenas_init));
  keep(prepared(fieldstep_query_filter_init));
  keep(prepared(fieldstep_hit_init));
  keep(prepared(fieldstep_emitter_def_init));
  keep(prepared(fieldstep_soft_shape_def_init));
  keep(prepared(fieldstep_soft_topology_init));
  keep(prepared(fieldstep_soft_body_def_init));
  keep(inC(Pose{}));
  keep(inC(Ccd{}));
  keep(inC(ContactProperties{}));
  keep(inC(MassProperties{}));
  keep(inC(Volume{.radius = 1}));
  keep(collidersInC(std::vector<Collider>{{Circle{1}}})[0]);
  keep(fieldstep_ray{{}, {1, 0, 0}, 1});
  keep(fieldstep_shape_def{.struct_size = sizeof(fieldstep_shape_def), .radius = 1});
  keep(fieldstep_body_arrays{sizeof(fieldstep_body_arrays), 1, hostBody_.data()});

  static Ledger ledger;
  keep(ledger.allocator);
  auto custom = prepared(fieldstep_custom_field_def_init);
  custom.sample = [](auto...) { return 0; };
  keep(custom);
  auto bodies = prepared(fieldstep_host_bodies_init);
  bodies.count = 1;
  bodies.positions.data = hostBody_.data();
  bodies.velocities.data = hostBody_.data() + 3;
  keep(bodies);
  static Vec3 output;
  keep(fieldstep_array{&output});
}

void GoodArguments::keepObjects() {
  keep(twins_.c);
  keep(shapeInC(Sphere{1}));
  keep(fieldInC({}));
  keep(addInC(keep(twins_.fields), {.volumes = {{.radius = 1}, {.radius = 2}}}));
  keep(addInC(keep(twins_.gravity), {}));
  keep(resultOf<fieldstep_stepper>(fieldstep_stepper_create_from_world, twins_.c));
  keep(resultOf<fieldstep_executor>(fieldstep_executor_create,
                                    at(prepared(fieldstep_executor_def_init))));
  auto arenas = prepared(fieldstep_arenas_init);
  keep(resultOf<fieldstep_view>(fieldstep_world_retain_view, twins_.c, &arenas));
  const auto batch = keep(resultOf<fieldstep_batch>(fieldstep_batch_create));
  for (int i = 0; i < 2; ++i) ok(fieldstep_batch_add(batch, Twins().c));
}

void GoodArguments::keepBodies(std::string_view name) {
  const bool kinematic = name == "body_set_kinematic_target";
  auto joint = prepared(fieldstep_joint_def_init);
  joint.a = keep(inC(
      twins_.add(RigidDef{.type = kinematic ? BodyType::KinematicPosition : BodyType::Dynamic})));
  keep(resultOf<fieldstep_joint>(fieldstep_world_add_joint, twins_.c, at(keep(joint))));
  const fieldstep_body particle = inC(twins_.add(BodyDef{}));
  if (name == "body_set_radius" || name == "body_set_contact_properties" ||
      name == "body_set_rolling_friction")
    keep(particle);
  keep(resultOf<fieldstep_emitter>(fieldstep_world_add_emitter, twins_.c,
                                   at(prepared(fieldstep_emitter_def_init)), at(inC(BodyDef{}))));
  const auto drain = inC(Volume{.center = {99, 0, 0}, .radius = 1});
  keep(resultOf<fieldstep_sink>(fieldstep_world_add_sink, twins_.c, &drain, FIELDSTEP_ALL_GROUPS));

  const auto rope = keep(resultOf<fieldstep_soft_shape>(
      fieldstep_soft_shape_create, at(prepared(fieldstep_soft_shape_def_init))));
  const auto soft = keep(resultOf<fieldstep_soft_body>(
      fieldstep_world_add_soft_body, twins_.c, rope, at(prepared(fieldstep_soft_body_def_init))));
  auto pull = prepared(fieldstep_pair_force_def_init);
  pull.kind = FIELDSTEP_PAIR_GRAVITY;
  pull.softening = 1;  // The bodies are on one spot.
  keep(resultOf<fieldstep_pair_force>(fieldstep_world_add_pair_force, twins_.c, at(keep(pull))));
  if (name == "body_attach") anchor_ = inCpp(particle);
  if (name == "body_pin" || name == "body_attach" || name == "body_release") {
    keep(listOf<fieldstep_body>(fieldstep_soft_body_particles, twins_.c, soft)[0]);
  }
}

void GoodArguments::keepFormula(std::string_view name) {
  static constexpr fieldstep_constant kConstant{"q", 2};
  auto def = prepared(fieldstep_formula_def_init);
  def.constants = &kConstant;
  def.constant_count = 1;
  keep(def);
  if (name.ends_with("_formula") || name.find("_constant") != std::string_view::npos) {
    const auto field = resultOf<fieldstep_field>(fieldstep_field_create_formula, &def);
    keep(resultOf<fieldstep_field_entry>(fieldstep_field_list_add, twins_.fields, field,
                                         FIELDSTEP_UNITS_FORCE, nullptr));
    ok(fieldstep_field_destroy(field));
  }
  ok(fieldstep_world_set_attributes(twins_.c, nullptr, 0, "q", nullptr));
}

void GoodArguments::keepArcade() {
  keep(prepared(fieldstep_arcade_state_init));
  arcadeMember_ = prepared(fieldstep_arcade_member_init);
  auto def = prepared(fieldstep_arcade_def_init);
  def.members = &arcadeMember_;
  def.member_count = 1;
  arcadeBatch_ =
      keep(resultOf<fieldstep_arcade_batch>(fieldstep_arcade_batch_create, at(keep(def)), 1));
}

std::uint64_t GoodArguments::arcadeHash() const {
  return listOf<std::uint64_t>(fieldstep_arcade_batch_state_hashes, arcadeBatch_)[0];
}

}  // namespace fieldstep::test
