#include <algorithm>
#include <deque>
#include <mutex>

#include "fields/src/field_data.h"
#include "fields/src/field_kinds.h"
#include "fields/src/formula_inputs.h"
#include "fieldstep/grid_file.h"
#include "scene/src/body_keys.h"
#include "scene/src/grid_counts.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

struct Kind {
  std::optional<FieldParameters> defaults;  ///< Nothing for a formula.
  std::string_view name;
  Keys keys;
};

VectorGrid readGrid(const Section& section) {
  const Keys inlineKeys{"counts", "min", "max", "values"};
  const auto given = std::find_if(inlineKeys.begin(), inlineKeys.end(),
                                  [&](std::string_view key) { return section.has(key); });
  const bool isFga = section.has("file") && section.dataReading() == DataReading::AsMeant;
  const GridSamples samples =
      section.boolean("cell_centered", isFga) ? GridSamples::CellCenters : GridSamples::OnNodes;
  if (given == inlineKeys.end()) {
    const auto read = [&](const auto& path) { return readVectorGrid(path, samples); };
    if (section.has("file"))
      return section.readSharedFile("file", "a grid", read,
                                    samples == GridSamples::OnNodes ? "nodes" : "cells");
    section.fail("file", "is missing: a grid needs an FGA file, or counts, min, max and values");
  }
  if (section.has("file"))
    section.fail(*given, "cannot go with 'file', which holds the whole grid");

  const std::array<std::size_t, 3> counts = gridCounts(section.vector("counts"));
  const Vec3 min = section.vector("min");
  const Vec3 max = section.vector("max");
  return {counts, min, max, section.vectors("values"), samples};
}

/// A grid's own keys come after those of the other parameters.
Kind describeKind(const FieldParameters& defaults) {
  Kind kind{defaults, kindNameOf(defaults), {}};
  bool hasGrid = false;
  forEachParameter(defaults, [&]<class Value>(const char* name, const Value&, Need, Sign) {
    if (std::is_same_v<Value, VectorGrid>) {
      hasGrid = true;
    } else {
      kind.keys.push_back(sceneKeyOf(name));
    }
  });
  if (hasGrid)
    kind.keys.insert(kind.keys.end(), {"file", "counts", "min", "max", "values", "cell_centered"});
  return kind;
}

const std::vector<Kind>& kinds() {
  static const std::vector<Kind> kKinds = [] {
    std::vector<Kind> all;
    while (all.size() < kBuiltInKinds) all.push_back(describeKind(defaultParameters(all.size())));
    all.push_back({{},
                   kFormulaKindName,
                   {"value", "constants", "acts_as", "coefficient", "charge", "kt", "seed"}});
    all.push_back({{}, kThermalKindName, {"kt", "coefficient", "seed", "constants"}});
    return all;
  }();
  return kKinds;
}

FieldParameters readParameters(const Section& section, const Kind& kind) {
  FieldParameters parameters = *kind.defaults;
  auto key = kind.keys.begin();
  forEachParameter(parameters, [&]<class Value>(const char*, Value& value, Need need, Sign) {
    if constexpr (std::is_same_v<Value, VectorGrid>) {
      value = readGrid(section);
    } else if constexpr (std::is_same_v<Value, Vec3>) {
      value = need == Need::Optional ? section.vector(*key++, value) : section.vector(*key++);
    } else {
      value = need == Need::Optional ? section.number(*key++, value) : section.number(*key++);
    }
  });
  return parameters;
}

FormulaParameters readFormula(const Section& section, const Kind& kind) {
  FormulaParameters formula{.actsAs = ActsAs::Wind};
  const bool isThermal = kind.name == kThermalKindName;
  if (!isThermal) {
    formula.value = section.expressions("value");
    formula.actsAs = ActsAs(section.choice("acts_as", {"force", "wind", "magnetic"}, 0));
  }
  formula.constants = readConstants(section);
  if (formula.actsAs == ActsAs::Wind || section.has("coefficient"))
    formula.coefficient = section.expression("coefficient");
  if (isThermal || section.has("kt")) formula.kt = section.expression("kt");
  formula.charge = section.expression("charge", formula.charge);
  if (section.has("seed") && !section.has("kt")) section.fail("seed", "goes only with 'kt'");
  formula.seed = readSeed(section);
  if (section.has("name")) formula.name = section.text("name");
  return formula;
}

const Kind& readKind(const Section& section) {
  if (section.has("kind") && section.text("kind") == "volume") {
    section.fail("kind", "cannot be 'volume': give the inner field's kind, and a 'volume' key");
  }
  return readVariety(section, "kind", kinds(),
                     {"kind", "units", "name", "volume", "enabled", "groups", "start_time",
                      "stop_time", "wakes_sleeping_bodies"});
}

ForceField confine(const ForceField& inner, const Section& section) {
  section.allowOnly({"shape", "center", "radius", "extents", "falloff"});
  const Volume volume = readVolume(section);
  return section.restating([&] { return volumeField(inner, volume); });
}

}  // namespace

std::string_view sceneKeyOf(std::string_view name) {
  static std::mutex mutex;
  static std::deque<std::string> keys;
  const std::scoped_lock lock(mutex);
  return keys.emplace_back(toSnakeCase(name));
}

FormulaConstants readConstants(const Section& section) {
  const Section table = section.table("constants");
  FormulaConstants constants;
  for (const std::string& name : table.keys()) constants[name] = table.number(name);
  return constants;
}

void warnOfUnreadConstant(const Section& section, std::string_view name) {
  section.table("constants").warn(name, "has no effect, since the formula does not read it");
}

Volume readVolume(const Section& section) {
  Volume volume{.shape = VolumeShape(section.choice("shape", {"sphere", "box"})),
                .center = section.vector("center"),
                .falloff = section.number("falloff", Volume{}.falloff)};
  if (volume.shape == VolumeShape::Sphere) {
    if (section.has("extents")) section.fail("extents", "is for a box; a sphere has a radius");
    volume.radius = section.number("radius");
  } else {
    if (section.has("radius")) section.fail("radius", "is for a sphere; a box has extents");
    volume.extents = section.vector("extents");
  }
  section.restating([&] { checkVolume(volume); });
  return volume;
}

void loadField(const Section& section, Scene& scene) {
  const Kind& kind = readKind(section);
  ForceField field = section.restating([&] {
    return kind.defaults ? ForceField(readParameters(section, kind))
                         : ForceField(readFormula(section, kind));
  });
  for (const Section& volume : section.tables("volume")) field = confine(field, volume);

  const Units units =
      section.choice("units", {"force", "acceleration"}) == 0 ? Units::Force : Units::Acceleration;
  constexpr FieldOptions kDefaults;
  const FieldOptions options{.enabled = section.boolean("enabled", kDefaults.enabled),
                             .groups = readGroups(section),
                             .startTime = section.number("start_time", kDefaults.startTime),
                             .stopTime = section.number("stop_time", kDefaults.stopTime),
                             .wakesSleepingBodies = section.boolean("wakes_sleeping_bodies",
                                                                    kDefaults.wakesSleepingBodies)};
  const FieldHandle handle =
      section.restating([&] { return scene.world.fields().add(field, units, options); });
  if (FieldHandle* named = claimName(section, scene.namedFields)) *named = handle;
}

void checkFormulaInputs(const std::vector<Section>& sections, const World& world) {
  const ArenaInputs inputs(WorldAccess::peek(world)->bodies);
  auto section = sections.begin();
  for (const FieldEntry& entry : FieldListAccess::inside(world.fields()).inOrder) {
    for (std::size_t index = 0; index < entry.field.constants.size(); ++index) {
      const std::string_view name = entry.field.compiled->names.constants[index];
      if (!entry.field.compiled->graph.readsConstant(index))
        warnOfUnreadConstant(*section, name);
      else if (std::ranges::count(world.attributeNames(), name) != 0)
        section->table("constants").warn(name, "hides the bodies' attribute of that name");
    }
    section++->restating([&] {
      for (std::size_t input = 0; input < entry.field.inputCount(); ++input)
        inputs.columnFor(*entry.field.compiled, input);
    });
  }
}

}  // namespace fieldstep::detail
