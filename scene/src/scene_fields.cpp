#include <algorithm>

#include "fields/src/field_kinds.h"
#include "fieldstep/grid_file.h"
#include "scene/src/grid_counts.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

struct Kind {
  std::string_view name;
  Keys keys;
  FieldParameters (*read)(const Section&);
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
    if (section.has("file")) return section.readFile("file", "a grid", read);
    section.fail("file", "is missing: a grid needs an FGA file, or counts, min, max and values");
  }
  if (section.has("file"))
    section.fail(*given, "cannot go with 'file', which holds the whole grid");

  const std::array<std::size_t, 3> counts = gridCounts(section.vector("counts"));
  const Vec3 min = section.vector("min");
  const Vec3 max = section.vector("max");
  return {counts, min, max, section.vectors("values"), samples};
}

/// In the order of FieldParameters.
const std::vector<Kind>& kinds() {
  static const std::vector<Kind> kKinds{
      {"uniform",
       {"acceleration"},
       [](const Section& s) -> FieldParameters {
         return UniformParameters{s.vector("acceleration", UniformParameters{}.acceleration)};
       }},
      {"drag",
       {"coefficient"},
       [](const Section& s) -> FieldParameters { return DragParameters{s.number("coefficient")}; }},
      {"wind",
       {"wind", "coefficient"},
       [](const Section& s) -> FieldParameters {
         return WindParameters{s.vector("wind"), s.number("coefficient")};
       }},
      {"radial",
       {"center", "strength", "min_distance"},
       [](const Section& s) -> FieldParameters {
         return RadialParameters{s.vector("center"), s.number("strength"),
                                 s.number("min_distance", RadialParameters{}.minDistance)};
       }},
      {"vortex",
       {"center", "axis", "strength", "min_distance"},
       [](const Section& s) -> FieldParameters {
         return VortexParameters{s.vector("center"), s.vector("axis"), s.number("strength"),
                                 s.number("min_distance", VortexParameters{}.minDistance)};
       }},
      {"turbulence",
       {"seed", "frequency", "amplitude", "scroll"},
       [](const Section& s) -> FieldParameters {
         constexpr TurbulenceParameters kDefaults;
         return TurbulenceParameters{s.number("seed"), s.number("frequency", kDefaults.frequency),
                                     s.number("amplitude", kDefaults.amplitude),
                                     s.vector("scroll", kDefaults.scroll)};
       }},
      {"quadratic_drag",
       {"coefficient", "wind"},
       [](const Section& s) -> FieldParameters {
         return QuadraticDragParameters{s.number("coefficient"),
                                        s.vector("wind", QuadraticDragParameters{}.wind)};
       }},
      {"spring",
       {"center", "stiffness", "rest_length"},
       [](const Section& s) -> FieldParameters {
         return SpringParameters{s.vector("center"), s.number("stiffness"),
                                 s.number("rest_length", SpringParameters{}.restLength)};
       }},
      {"magnetic",
       {"field", "charge"},
       [](const Section& s) -> FieldParameters {
         return MagneticParameters{s.vector("field"),
                                   s.number("charge", MagneticParameters{}.charge)};
       }},
      {"buoyancy",
       {"point", "normal", "strength", "depth", "drag", "flow"},
       [](const Section& s) -> FieldParameters {
         constexpr BuoyancyParameters kDefaults;
         return BuoyancyParameters{s.vector("point", kDefaults.point),
                                   s.vector("normal", kDefaults.normal),
                                   s.number("strength"),
                                   s.number("depth", kDefaults.depth),
                                   s.number("drag", kDefaults.drag),
                                   s.vector("flow", kDefaults.flow)};
       }},
      {"explosion",
       {"center", "strength", "radius", "time", "duration"},
       [](const Section& s) -> FieldParameters {
         constexpr ExplosionParameters kDefaults;
         return ExplosionParameters{
             s.vector("center"), s.number("strength"), s.number("radius", kDefaults.radius),
             s.number("time", kDefaults.time), s.number("duration", kDefaults.duration)};
       }},
      {"grid",
       {"file", "counts", "min", "max", "values", "cell_centered", "scale"},
       [](const Section& s) -> FieldParameters {
         return GridParameters{readGrid(s), s.number("scale", GridParameters{}.scale)};
       }},
      {"grid_wind",
       {"file", "counts", "min", "max", "values", "cell_centered", "coefficient", "scale"},
       [](const Section& s) -> FieldParameters {
         return GridWindParameters{readGrid(s), s.number("coefficient"),
                                   s.number("scale", GridWindParameters{}.scale)};
       }},
  };
  return kKinds;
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
  return section.restating([&] { return volumeField(inner, volume); });
}

}  // namespace

void loadField(const Section& section, Scene& scene) {
  const Kind& kind = readKind(section);
  ForceField field = section.restating([&] { return ForceField(kind.read(section)); });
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

}  // namespace fieldstep::detail
