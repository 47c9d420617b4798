#include <algorithm>

#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

struct Kind {
  std::string_view name;
  Keys keys;
  FieldParameters (*read)(const Section&);
};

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
  };
  return kKinds;
}

/// Also checks the table's keys, which depend on its kind.
const Kind& readKind(const Section& section) {
  const Keys common{"kind",    "units",  "name",       "volume",
                    "enabled", "groups", "start_time", "stop_time"};
  Keys names;
  Keys ofAnyKind = common;
  for (const Kind& kind : kinds()) {
    names.push_back(kind.name);
    for (const std::string_view key : kind.keys) {
      if (std::count(ofAnyKind.begin(), ofAnyKind.end(), key) == 0) ofAnyKind.push_back(key);
    }
  }
  if (!section.has("kind")) section.allowOnly(ofAnyKind);  // It may only be misspelt.
  if (section.has("kind") && section.text("kind") == "volume") {
    section.fail("kind", "cannot be 'volume': give the inner field's kind, and a 'volume' key");
  }

  const Kind& kind = kinds()[section.choice("kind", names)];
  Keys allowed = kind.keys;
  allowed.insert(allowed.end(), common.begin(), common.end());
  section.allowOnly(allowed);
  return kind;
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
                             .stopTime = section.number("stop_time", kDefaults.stopTime)};
  const FieldHandle handle =
      section.restating([&] { return scene.world.fields().add(field, units, options); });
  if (FieldHandle* named = claimName(section, scene.namedFields)) *named = handle;
}

}  // namespace fieldstep::detail
