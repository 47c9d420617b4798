#pragma once

// Seeded scenes that use every field and option. They are made with integers and exact scaling
// alone, so they are the same whatever the compiler's flags and the floating-point mode.

#include <cstdint>
#include <random>
#include <vector>

#include "fieldstep/world.h"

namespace fieldstep::test {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }
  bool oneIn(std::uint64_t odds) { return below(odds) == 0; }
  /// In (0, scale]. The scale is a power of two.
  double positive(double scale) {
    return static_cast<double>(below(std::uint64_t{1} << 52) + 1) * 0x1p-52 * scale;
  }
  double around(double scale) {
    const double size = positive(scale);
    return oneIn(2) ? size : -size;
  }
  Vec3 vector(double scale) { return {around(scale), around(scale), around(scale)}; }

 private:
  std::mt19937_64 engine_;
};

struct FieldRecipe {
  FieldParameters parameters;
  std::vector<Volume> volumes;
  Units units = Units::Force;
  FieldOptions options;

  /// `inner` within this recipe's volumes.
  ForceField confined(ForceField inner) const;
  ForceField field() const { return confined(ForceField(parameters)); }
};

struct SceneRecipe {
  WorldSettings settings;
  std::vector<FieldRecipe> fields;
  std::vector<BodyDef> bodies;

  World build() const;
};

FieldRecipe randomField(Random& random);
SceneRecipe randomScene(std::uint64_t seed, std::size_t bodyCount);

Quat randomRotation(Random& random);
/// Zero, round, flat, diagonal or full.
Mat3 randomInertia(Random& random);
void addRandomRigidBodies(World& world, std::uint64_t seed, std::size_t count);
/// Perhaps loads, retypes, wakes or lulls it.
void disturbRigidBody(World& world, BodyHandle body, Random& random);

}  // namespace fieldstep::test
