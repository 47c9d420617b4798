#pragma once

// Spheres dropped into an open box, as every engine is given them.

#include <array>
#include <memory>
#include <vector>

#include "fieldstep/vec3.h"

namespace fieldstep::bench {

struct PileScene {
  static constexpr double kRadius = 0.5;    ///< m, of solid spheres of 1 kg, without damping
  static constexpr double kFriction = 0.5;  ///< Of each contact, the walls' too.
  static constexpr double kGravityY = -9.81;
  static constexpr double kDt = 1.0 / 60;

  struct Slab {
    Vec3 center;
    Vec3 halfExtents;
  };

  /// The floor grows with the count, so that every pile settles to the same depth.
  explicit PileScene(std::size_t count);

  double halfWidth;           ///< Inside the box, which stands on the origin.
  std::array<Slab, 5> slabs;  ///< The floor and the walls, which are static.
  std::vector<Vec3> start;    ///< A jittered lattice, at rest and without overlaps.
};

/// A world that holds a PileScene, with its engine's default solver and no sleeping.
class PileEngine {
 public:
  virtual ~PileEngine() = default;

  virtual void step() = 0;
  virtual Vec3 position(std::size_t sphere) const = 0;
};

std::unique_ptr<PileEngine> makeJoltPile(const PileScene& scene, std::size_t threads);
std::unique_ptr<PileEngine> makeBulletPile(const PileScene& scene);

struct PileQuality {
  double meanOverlap = 0;   ///< m, over the pairs of spheres that overlap
  double worstOverlap = 0;  ///< m
  double pairsPerBody = 0;  ///< Pairs that overlap.
  double meanSpeed = 0;     ///< m/s
  double meanHeight = 0;    ///< m
  std::size_t escaped = 0;  ///< Centres that are not in or above the box.
};

/// From the positions before and after one step, so that no engine is taken at its word.
PileQuality measurePile(const PileScene& scene, const std::vector<Vec3>& before,
                        std::vector<Vec3> after);

}  // namespace fieldstep::bench
