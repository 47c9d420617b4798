#pragma once

// Reads the recorded vectors. tests/data/README.md describes their format.

#include <bit>
#include <cstdlib>
#include <fstream>

#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace fieldstep::test {

using Json = nlohmann::json;

inline Json readVectors(const char* name) {
  const char* folder = std::getenv("FIELDSTEP_VECTORS");
  const bool given = folder != nullptr && *folder != '\0';
  const std::filesystem::path path = (given ? sourceFile(folder) : sourceFile("tests/data")) / name;
  std::ifstream file(path);
  INFO("reading " << path);
  REQUIRE(file.is_open());
  return Json::parse(file);
}

inline double numberOf(const Json& hex) {
  return std::bit_cast<double>(std::stoull(hex.get<std::string>(), nullptr, 16));
}

inline Vec3 vectorOf(const Json& array) {
  return {numberOf(array.at(0)), numberOf(array.at(1)), numberOf(array.at(2))};
}

inline ForceField fieldOf(const Json& definition) {
  const auto number = [&](const char* key, double fallback = 0) {
    return definition.contains(key) ? numberOf(definition[key]) : fallback;
  };
  const auto vector = [&](const char* key) {
    return definition.contains(key) ? vectorOf(definition[key]) : Vec3{};
  };
  const std::string kind = definition.at("kind");
  if (kind == "uniform") {
    return definition.contains("acceleration") ? uniformGravityField(vector("acceleration"))
                                               : uniformGravityField();
  }
  if (kind == "drag") return dragField(number("coefficient"));
  if (kind == "wind") return windField(vector("wind"), number("coefficient"));
  if (kind == "radial") {
    return radialField(vector("center"), number("strength"),
                       number("minDistance", RadialParameters{}.minDistance));
  }
  if (kind == "vortex") {
    return vortexField(vector("center"), vector("axis"), number("strength"),
                       number("minDistance", VortexParameters{}.minDistance));
  }
  if (kind == "turbulence") {
    constexpr TurbulenceParameters kDefaults;
    return turbulenceField({number("seed"), number("frequency", kDefaults.frequency),
                            number("amplitude", kDefaults.amplitude), vector("scroll")});
  }
  REQUIRE(kind == "volume");
  const VolumeShape shape =
      definition.at("shape") == "box" ? VolumeShape::Box : VolumeShape::Sphere;
  return volumeField(fieldOf(definition.at("inner")), {shape, vector("center"), number("radius"),
                                                       vector("extents"), number("falloff")});
}

}  // namespace fieldstep::test
