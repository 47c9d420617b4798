#include "fieldstep/scene.h"

#include <limits>

#include "layouts/src/float_mode.h"
#include "layouts/src/warn.h"
#include "scene/src/scene_loader.h"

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
  if (file.has("soft_body")) file.fail("soft_body", "tables are not supported by this version");
  file.allowOnly({"format", "name", "world", "bodies", "field", "collider", "gravity_field"});
  if (file.has("name")) file.text("name");
}

Scene loadWorld(const Section& section) {
  section.allowOnly({"name", "dt", "substeps", "steps", "gravity", "sleeping", "field_sampling",
                     "integrator", "stable_drag"});
  constexpr WorldSettings kDefaults;
  const WorldSettings settings{
      .dt = section.fraction("dt", kDefaults.dt),
      .substeps = static_cast<int>(
          section.integer("substeps", 1, std::numeric_limits<int>::max(), kDefaults.substeps)),
      .gravity = section.vector("gravity", kDefaults.gravity),
      .fieldSampling =
          FieldSampling(section.choice("field_sampling", {"per_substep", "per_step"}, 0)),
      .integrator =
          Integrator(section.choice("integrator", {"semi_implicit_euler", "leapfrog"}, 0)),
      .stableDrag = section.boolean("stable_drag", kDefaults.stableDrag),
      .sleep = {.enabled = section.boolean("sleeping", kDefaults.sleep.enabled)}};
  if (section.has("name")) section.text("name");

  Scene scene{.world = section.restating([&] { return World(settings); })};
  scene.steps = section.integer("steps", 0, kMaxSteps, static_cast<std::int64_t>(scene.steps));
  return scene;
}

}  // namespace

Scene loadScene(const std::filesystem::path& path) {
  return inStandardFloatMode([&] {
    const Section file = Section::parse(path);
    checkTopLevel(file);
    Scene scene = loadWorld(file.table("world"));
    // Fields first, so that a slip in one is reported before a large table is read.
    for (const Section& section : file.tables("field")) loadField(section, scene);
    Owners owners;
    const std::vector<Section> colliders = file.tables("collider");
    for (const Section& section : colliders) loadCollider(section, owners);
    bool anyRadius = false;
    for (const Section& section : file.tables("bodies")) {
      anyRadius |= loadBodies(section, scene, owners);
    }
    for (const Section& section : file.tables("gravity_field")) {
      loadGravityField(section, scene, owners);
    }
    if (!colliders.empty()) {
      warn(path.string() +
           ": the scene has colliders, but this version has no contacts, so "
           "bodies pass through them");
    }
    if (anyRadius) {
      warn(path.string() +
           ": some bodies have a radius, but this version has no contacts, so "
           "they pass through each other");
    }
    return scene;
  });
}

}  // namespace fieldstep
