#include "tests/c/ledger.h"
#include "tests/c/twins.h"

using namespace fieldstep;
using namespace fieldstep::test;

#if defined(FIELDSTEP_WITH_SCENE)

#include "fieldstep/scene.h"

TEST_CASE("a scene loads to the bits and the names of C++, in the host's memory") {
  const std::string path = sourceFile("tests/c/named_things.toml");
  Scene cpp = loadScene(path);
  Ledger ledger;
  fieldstep_world world;
  const auto scene =
      resultOf<fieldstep_scene>(fieldstep_scene_load, path.c_str(), &ledger.allocator, &world);
  CHECK(
      ledger.blocks.contains(resultOf<fieldstep_arenas>(fieldstep_world_arenas, world).positions));
  cpp.world.advance(12);
  ok(fieldstep_world_advance(world, resultOf<std::uint64_t>(fieldstep_scene_steps, scene)));
  CHECK(hashOf(world) == cpp.world.stateHash());
  ok(fieldstep_world_destroy(world));
  CHECK(ledger.isSettled());

  std::string names;
  for (std::int32_t kind = 0; kind <= FIELDSTEP_NAMED_SOFT_BODIES; ++kind) {
    for (const char* name : listOf<const char*>(fieldstep_scene_names, scene, kind))
      names.append(name).append(" ");
  }
  CHECK(names == "bodies crate field gravity_field collider emitter soft_bodies ");
  CHECK(listOf<fieldstep_body, BodyHandle>(fieldstep_scene_find_bodies, scene, "bodies") ==
        cpp.namedBodies.at("bodies"));
  CHECK(listOf<fieldstep_soft_body, SoftBodyHandle>(fieldstep_scene_find_soft_bodies, scene,
                                                    "soft_bodies") ==
        cpp.namedSoftBodies.at("soft_bodies"));
  CHECK(std::bit_cast<FieldHandle>(resultOf<fieldstep_field_entry>(
            fieldstep_scene_find_field, scene, "field")) == cpp.namedFields.at("field"));
  CHECK(std::bit_cast<GravityHandle>(resultOf<fieldstep_gravity_field>(
            fieldstep_scene_find_gravity_field, scene, "gravity_field")) ==
        cpp.namedGravityFields.at("gravity_field"));
  CHECK(std::bit_cast<EmitterHandle>(resultOf<fieldstep_emitter>(
            fieldstep_scene_find_emitter, scene, "emitter")) == cpp.namedEmitters.at("emitter"));
  CHECK(std::bit_cast<JointHandle>(resultOf<fieldstep_joint>(
            fieldstep_scene_find_joint, scene, "joint")) == cpp.namedJoints.at("joint"));
  CHECK(inCpp(resultOf<fieldstep_body>(fieldstep_scene_find_collider, scene, "collider")) ==
        cpp.namedColliders.at("collider"));
  CHECK(listOf<fieldstep_body, BodyHandle>(fieldstep_scene_colliders, scene) == cpp.colliders);
  CHECK(listOf<fieldstep_emitter, EmitterHandle>(fieldstep_scene_emitters, scene) == cpp.emitters);

  fieldstep_body body;
  CHECK(refused(fieldstep_scene_find_collider(scene, "roof", &body)) ==
        "the scene has no collider named \"roof\"");
  CHECK(
      refused(fieldstep_scene_find_collider(scene, std::string(9000, 'x').c_str(), &body)).size() ==
      2047);
  ok(fieldstep_scene_destroy(scene));
}

TEST_CASE("a scene that cannot be loaded says why, and keeps no memory") {
  const TempFolder folder;
  Ledger ledger;
  fieldstep_world world{};
  const auto load = [&](const std::filesystem::path& path) {
    return fieldstep_scene_load(path.c_str(), &ledger.allocator, &world, nullptr);
  };
  CHECK(refused(load(folder.path() / "absent.toml"), FIELDSTEP_FILE_ACCESS) ==
        Containing{"absent.toml"});
  CHECK(refused(load(folder.write("bad.toml", "[world]\ndt = -1\n")), FIELDSTEP_INVALID_FILE) ==
        Containing{"bad.toml:2"});
  ledger.allocationsLeft = 3;
  refused(load(sourceFile("tests/c/named_things.toml")), FIELDSTEP_OUT_OF_MEMORY);
  CHECK((world.id == 0 && ledger.blocks.empty() && ledger.destroyed == 0));
}

#else

TEST_CASE("a library without the scene readers says so") {
  fieldstep_world world;
  CHECK(refused(fieldstep_scene_load("any.toml", nullptr, &world, nullptr),
                FIELDSTEP_UNSUPPORTED) == Containing{"FIELDSTEP_BUILD_SCENE"});
}

#endif
