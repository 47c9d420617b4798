#pragma once

#include <numbers>

#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {

inline constexpr double kPi = std::numbers::pi;
inline constexpr WorldSettings kVoid{.gravity = {}};

inline double valueOf(const std::string& text, Vec3 position = {}, Vec3 velocity = {},
                      double time = 0) {
  return formulaField({.value = {text, 0, 0}}).sample(position, velocity, time).x;
}

inline std::vector<Vec3> valuesOf(const ForceField& field, const std::vector<Vec3>& positions) {
  // Adding to -0 keeps the bits of every value.
  std::vector<Vec3> values(positions.size(), {-0.0, -0.0, -0.0});
  field.sampleAll(&positions[0].x, &positions[0].x, positions.size(), 0, &values[0].x);
  return values;
}

/// Each has its own mass, and its own attribute `q`.
inline std::vector<BodyHandle> addCloud(World& world, std::size_t count, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<BodyHandle> bodies;
  for (std::size_t i = 0; i < count; ++i) {
    bodies.push_back(world.addBody({random.vector(2), random.vector(2), 0.5 + random.positive(1)}));
    world.setAttribute(bodies.back(), "q", random.around(2));
  }
  return bodies;
}

inline World throughBytes(const World& world) {
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  World copy;
  copy.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
  return copy;
}

}  // namespace fieldstep::test
