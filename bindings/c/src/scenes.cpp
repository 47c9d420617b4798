#include "bindings/c/src/objects.h"
// By its path, since the struct is needed even when the module is not built.
#include "scene/include/fieldstep/scene.h"

using namespace fieldstep;
using namespace fieldstep::c;

/// Its world has been moved out.
template <>
struct c::IdTraits<fieldstep_scene> : Names<Kind::Scene, Scene> {};

namespace {

Scene readSceneFile([[maybe_unused]] const char* path, [[maybe_unused]] WorldMemory& memory) {
#if defined(FIELDSTEP_WITH_SCENE)
  return loadScene(path, memory);
#else
  throw Failure(FIELDSTEP_UNSUPPORTED,
                "this library was built without FIELDSTEP_BUILD_SCENE, and reads no scenes");
#endif
}

template <class Work>
fieldstep_status readingScene(fieldstep_scene scene, Work work) {
  return guard([&] { work(std::as_const(*lookUp(scene))); });
}

template <class Map>
const auto& named(const Map& map, const char* noun, const char* name) {
  const auto found = map.find(&required("name", name));
  if (found != map.end()) return found->second;
  throw Error(ErrorCode::InvalidArgument,
              std::string("the scene has no ") + noun + " named \"" + name + "\"");
}

std::vector<const char*> namesOf(const Scene& scene, std::int32_t kind) {
  const auto keysOf = [](const auto& map) {
    std::vector<const char*> keys;
    keys.reserve(map.size());
    for (const auto& entry : map) keys.push_back(entry.first.c_str());
    return keys;
  };
  switch (kind) {
    case FIELDSTEP_NAMED_BODIES: return keysOf(scene.namedBodies);
    case FIELDSTEP_NAMED_FIELDS: return keysOf(scene.namedFields);
    case FIELDSTEP_NAMED_GRAVITY_FIELDS: return keysOf(scene.namedGravityFields);
    case FIELDSTEP_NAMED_COLLIDERS: return keysOf(scene.namedColliders);
    case FIELDSTEP_NAMED_EMITTERS: return keysOf(scene.namedEmitters);
    case FIELDSTEP_NAMED_SOFT_BODIES: return keysOf(scene.namedSoftBodies);
    case FIELDSTEP_NAMED_PAIR_FORCES: return keysOf(scene.namedPairForces);
    case FIELDSTEP_NAMED_SINKS: return keysOf(scene.namedSinks);
    case FIELDSTEP_NAMED_JOINTS: return keysOf(scene.namedJoints);
    default: throw ParameterError("kind", "must be a FIELDSTEP_NAMED_* value");
  }
}

}  // namespace

fieldstep_status fieldstep_scene_load(const char* path, const fieldstep_allocator* allocator,
                                      fieldstep_world* world, fieldstep_scene* scene) {
  return guard([&] {
    fieldstep_world& worldId = required("world", world);
    const auto memory = std::make_shared<WorldMemory>(allocator);
    const auto loaded = std::make_shared<Scene>(readSceneFile(&required("path", path), *memory));
    fieldstep_world made;
    publishNew(made, memory, std::move(loaded->world));
    try {
      if (scene != nullptr) publish(*scene, loaded);
    } catch (...) {
      removeObject(Kind::World, made.id);
      throw;
    }
    worldId = made;
    memory->adoptUserData();
  });
}

fieldstep_status fieldstep_scene_destroy(fieldstep_scene scene) { return destroyObject(scene); }

fieldstep_status fieldstep_scene_steps(fieldstep_scene scene, uint64_t* steps) {
  return readingScene(scene, [&](const Scene& it) { required("steps", steps) = it.steps; });
}

fieldstep_status fieldstep_scene_colliders(fieldstep_scene scene, fieldstep_body* bodies,
                                           size_t capacity, size_t* count) {
  return readingScene(scene, [&](const Scene& it) {
    giveAll(ListOutput("bodies", bodies, capacity, count), it.colliders);
  });
}

fieldstep_status fieldstep_scene_emitters(fieldstep_scene scene, fieldstep_emitter* emitters,
                                          size_t capacity, size_t* count) {
  return readingScene(scene, [&](const Scene& it) {
    giveAll(ListOutput("emitters", emitters, capacity, count), it.emitters);
  });
}

fieldstep_status fieldstep_scene_names(fieldstep_scene scene, int32_t kind, const char** names,
                                       size_t capacity, size_t* count) {
  return readingScene(scene, [&](const Scene& it) {
    const std::vector<const char*> all = namesOf(it, kind);
    ListOutput("names", names, capacity, count).fill(all.size(), [&](std::size_t i) {
      return all[i];
    });
  });
}

fieldstep_status fieldstep_scene_find_bodies(fieldstep_scene scene, const char* name,
                                             fieldstep_body* bodies, size_t capacity,
                                             size_t* count) {
  return readingScene(scene, [&](const Scene& it) {
    giveAll(ListOutput("bodies", bodies, capacity, count), named(it.namedBodies, "bodies", name));
  });
}

fieldstep_status fieldstep_scene_find_field(fieldstep_scene scene, const char* name,
                                            fieldstep_field_entry* entry) {
  return readingScene(scene, [&](const Scene& it) {
    required("entry", entry) = toC(named(it.namedFields, "field", name));
  });
}

fieldstep_status fieldstep_scene_find_gravity_field(fieldstep_scene scene, const char* name,
                                                    fieldstep_gravity_field* field) {
  return readingScene(scene, [&](const Scene& it) {
    required("field", field) = toC(named(it.namedGravityFields, "gravity field", name));
  });
}

fieldstep_status fieldstep_scene_find_collider(fieldstep_scene scene, const char* name,
                                               fieldstep_body* body) {
  return readingScene(scene, [&](const Scene& it) {
    required("body", body) = toC(named(it.namedColliders, "collider", name));
  });
}

fieldstep_status fieldstep_scene_find_emitter(fieldstep_scene scene, const char* name,
                                              fieldstep_emitter* emitter) {
  return readingScene(scene, [&](const Scene& it) {
    required("emitter", emitter) = toC(named(it.namedEmitters, "emitter", name));
  });
}

fieldstep_status fieldstep_scene_find_pair_force(fieldstep_scene scene, const char* name,
                                                 fieldstep_pair_force* force) {
  return readingScene(scene, [&](const Scene& it) {
    required("force", force) = toC(named(it.namedPairForces, "pair force", name));
  });
}

fieldstep_status fieldstep_scene_find_sink(fieldstep_scene scene, const char* name,
                                           fieldstep_sink* sink) {
  return readingScene(scene, [&](const Scene& it) {
    required("sink", sink) = toC(named(it.namedSinks, "sink", name));
  });
}

fieldstep_status fieldstep_scene_find_joint(fieldstep_scene scene, const char* name,
                                            fieldstep_joint* joint) {
  return readingScene(scene, [&](const Scene& it) {
    required("joint", joint) = toC(named(it.namedJoints, "joint", name));
  });
}

fieldstep_status fieldstep_scene_find_soft_bodies(fieldstep_scene scene, const char* name,
                                                  fieldstep_soft_body* bodies, size_t capacity,
                                                  size_t* count) {
  return readingScene(scene, [&](const Scene& it) {
    giveAll(ListOutput("bodies", bodies, capacity, count),
            named(it.namedSoftBodies, "soft body", name));
  });
}
