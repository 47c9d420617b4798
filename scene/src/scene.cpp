#include "fieldstep/scene.h"

#include <limits>

#include "kernel/src/state/world_state.h"
#include "layouts/src/float_mode.h"
#include "scene/src/scene_file.h"
#include "scene/src/scene_loader.h"
#include "scene/src/scene_soft_bodies.h"

namespace fieldstep {

using namespace detail;

namespace {

constexpr std::int64_t kFormat = 1;

void checkTopLevel(const Section& file) {
  const std::int64_t format = file.integer("format", 1, std::numeric_limits<int>::max(), kFormat);
  if (format > kFormat) {
    file.fail("format", "is " + std::to_string(format) + ", but this version reads only up to " +
                            std::to_string(kFormat));
  }
  for (const char* key : {"dt", "substeps", "max_substeps", "steps", "gravity", "periodic"}) {
    if (file.has(key)) file.fail(key, "belongs under [world]");
  }
  file.allowOnly({"format", "name", "world", "bodies", "field", "collider", "gravity_field",
                  "emitter", "sink", "soft_body", "pair_force", "joint", "sweep"});
  if (file.has("name")) file.text("name");
}

int readPositiveCount(const Section& section, const char* key, int fallback) {
  return static_cast<int>(section.integer(key, 1, kMostPasses, fallback));
}

SleepSettings readSleep(const Section& section) {
  constexpr SleepSettings kDefaults;
  return {section.boolean("sleeping", kDefaults.enabled),
          readNonNegative(section, "sleep_linear_threshold", kDefaults.linearThreshold),
          readNonNegative(section, "sleep_angular_threshold", kDefaults.angularThreshold),
          readNonNegative(section, "sleep_time_threshold", kDefaults.timeThreshold)};
}

ContactSettings readContactSettings(const Section& section) {
  constexpr ContactSettings kDefaults;
  return {readPositiveCount(section, "contact_iterations", kDefaults.iterations),
          readNonNegative(section, "max_separation_speed", kDefaults.maxSeparationSpeed)};
}

PeriodicBox readPeriodicBox(const Section& section) {
  section.allowOnly({"min", "max", "axes"});
  const std::string letters = section.has("axes") ? toLower(section.text("axes")) : "xyz";
  if (letters.empty() || letters.find_first_not_of("xyz") != std::string::npos)
    section.fail("axes",
                 "must be some of the letters xyz, such as \"xz\", but is " + quote(letters));
  int axes = 0;
  for (const char letter : letters) axes |= 1 << (letter - 'x');
  const PeriodicBox box{section.vector("min"), section.vector("max"), Axes(axes)};
  if (box.max == Vec3{} && box.min == Vec3{}) section.fail("max", "must be above min");
  return box;
}

Scene loadWorld(const Section& section, std::pmr::memory_resource& memory) {
  section.allowOnly({"name", "dt", "substeps", "max_substeps", "steps", "gravity", "sleeping",
                     "field_sampling", "integrator", "stable_drag", "sleep_linear_threshold",
                     "sleep_angular_threshold", "sleep_time_threshold", "contact_iterations",
                     "max_separation_speed", "periodic"});
  constexpr WorldSettings kDefaults;
  const WorldSettings settings{
      .dt = section.fraction("dt", kDefaults.dt),
      .substeps = readPositiveCount(section, "substeps", kDefaults.substeps),
      .gravity = section.vector("gravity", kDefaults.gravity),
      .fieldSampling =
          FieldSampling(section.choice("field_sampling", {"per_substep", "per_step"}, 0)),
      .integrator =
          Integrator(section.choice("integrator", {"semi_implicit_euler", "leapfrog"}, 0)),
      .stableDrag = section.boolean("stable_drag", kDefaults.stableDrag),
      .sleep = readSleep(section),
      .contacts = readContactSettings(section),
      .maxSubsteps = static_cast<int>(section.integer("max_substeps", 0, kMostPasses, 0)),
      .periodic =
          section.has("periodic") ? readPeriodicBox(section.table("periodic")) : PeriodicBox{}};
  if (section.has("name")) section.text("name");

  Scene scene{.world = section.restating([&] { return World(settings, memory); })};
  scene.steps = section.integer("steps", 0, kMaxSteps, static_cast<std::int64_t>(scene.steps));
  return scene;
}

std::string labelOf(const Section& section, const char* table, std::size_t index) {
  return section.has("name") ? section.text("name") : table + ('.' + std::to_string(index));
}

Group groupOf(const Section& section, const char* table, std::size_t index, std::size_t instances,
              std::size_t bodies) {
  return {labelOf(section, table, index), instances, instances == 0 ? 0 : bodies / instances};
}

LoadedScene loadTables(const Section& file, std::pmr::memory_resource& memory) {
  checkTopLevel(file);
  LoadedScene loaded{loadWorld(file.table("world"), memory)};
  Scene& scene = loaded.scene;
  MemoryBudget& budget = loaded.budget;
  // Bodies are read late, so that a slip elsewhere is reported before a large table is read.
  const std::vector<Section> fields = file.tables("field");
  for (const Section& section : fields) loadField(section, scene);
  const std::vector<Section> pairForces = file.tables("pair_force");
  for (const Section& section : pairForces) loadPairForce(section, scene);
  for (const Section& section : file.tables("sink")) loadSink(section, scene);
  const std::vector<Section> emitters = file.tables("emitter");
  for (const Section& section : emitters) loadEmitter(section, scene, budget);
  const std::vector<ColliderBody> colliders = readColliders(file.tables("collider"), budget);
  const std::vector<Section> bodyTables = file.tables("bodies");
  for (const Section& section : bodyTables) budgetGeneratedBodies(section, budget);
  for (const Section& section : bodyTables) {
    const std::size_t before = scene.world.bodyCount();
    std::vector<Collider> solid = loadBodies(section, scene, budget);
    const std::size_t count = scene.world.bodyCount() - before;
    loaded.groups.push_back(groupOf(section, "bodies", loaded.groups.size(), count, count));
    loaded.groups.back().solid = std::move(solid);
  }
  std::vector<LoadedSoftBodies> softBodies;
  for (const Section& section : file.tables("soft_body")) {
    const std::size_t before = scene.world.bodyCount();
    softBodies.push_back(loadSoftBodies(section, scene, budget));
    loaded.groups.push_back(groupOf(section, "soft_body", softBodies.size() - 1,
                                    softBodies.back().bodies.size(),
                                    scene.world.bodyCount() - before));
  }
  for (std::size_t index = 0; index < emitters.size(); ++index) {
    loaded.groups.push_back(groupOf(emitters[index], "emitter", index, 0, 0));
  }
  // Colliders are added after them, so that the bodies' ids count from 0.
  for (const ColliderBody& collider : colliders) addCollider(collider, scene);
  for (const auto& [bodies, holds] : softBodies) holds.apply(bodies, scene);
  for (const Section& section : file.tables("joint")) {
    loaded.jointNames.push_back(labelOf(section, "joint", scene.joints.size()));
    loadJoint(section, scene);
  }
  for (const Section& section : file.tables("gravity_field")) loadGravityField(section, scene);
  for (std::size_t index = 0; index < emitters.size(); ++index)
    loadEmitterOwner(emitters[index], scene.emitters[index], scene);
  loaded.emitters = WorldAccess::peek(scene.world)->emitters->inOrder;
  checkFormulaInputs(fields, scene.world);
  checkPairInputs(pairForces, scene.world);
  return loaded;
}

}  // namespace

LoadedScene SceneFile::load(std::pmr::memory_resource& memory, DataReading reading) const {
  return inStandardFloatMode([&] { return loadTables(Section::of(document_, reading), memory); });
}

Scene loadScene(const std::filesystem::path& path, std::pmr::memory_resource& memory) {
  return SceneFile(path).load(memory).scene;
}

}  // namespace fieldstep
