#pragma once

#include "layouts/src/support/split_mix.h"
#include "tests/support/support.h"

namespace fieldstep::test {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : numbers_(seed) {}

  double between(double low, double high) { return numbers_.between(low, high); }
  Vec3 within(double half) {
    return {between(-half, half), between(-half, half), between(-half, half)};
  }
  Quat rotation() {
    const Vec3 axis = within(1);
    return rotationAbout(axis, between(0, 6));
  }

 private:
  detail::UniformNumbers numbers_;
};

inline Vec3 unit(Vec3 v) { return v / length(v); }

/// Equal to any vector within the tolerance.
struct Around {
  Vec3 value;
  double tolerance = 1e-9;

  friend bool operator==(const Vec3& actual, const Around& expected) {
    return length(actual - expected.value) <= expected.tolerance;
  }
  friend std::ostream& operator<<(std::ostream& out, const Around& around) {
    return out << around.value;
  }
};

inline BodyHandle addStatic(World& world, const Shape& shape, const Pose& pose = {}) {
  return world.addRigidBody({.type = BodyType::Static, .pose = pose}, {{shape}});
}

inline ConvexHull boxHull(Vec3 half) {
  std::vector<Vec3> corners;
  for (const double x : {-half.x, half.x}) {
    for (const double y : {-half.y, half.y}) {
      for (const double z : {-half.z, half.z}) corners.push_back({x, y, z});
    }
  }
  return ConvexHull(corners);
}

/// `heightAt(x, z)` at `samples` by `samples` points.
template <class HeightAt>
Terrain terrainOf(std::size_t samples, double spacing, HeightAt heightAt) {
  std::vector<double> heights;
  for (std::size_t row = 0; row < samples; ++row) {
    for (std::size_t column = 0; column < samples; ++column) {
      heights.push_back(heightAt(double(column) * spacing, double(row) * spacing));
    }
  }
  return {samples, samples, heights, spacing};
}

inline Terrain flatTerrain(std::size_t samples, double spacing) {
  return terrainOf(samples, spacing, [](double, double) { return 0.0; });
}

}  // namespace fieldstep::test
