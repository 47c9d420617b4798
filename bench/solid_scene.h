#pragma once

// A pyramid, a pile of mixed solids and ragdolls, as every engine is given them.

#include <memory>
#include <optional>
#include <vector>

#include "fieldstep/collider.h"
#include "fieldstep/joint.h"

namespace fieldstep::bench {

/// Everything starts at rest and without overlaps. Nothing is damped, and nothing bounces.
struct SolidScene {
  static constexpr double kDensity = 1000;  ///< kg/m^3
  static constexpr double kFriction = 0.5;  ///< Of each contact, the walls' too.
  static constexpr double kGravityY = -9.81;
  static constexpr double kDt = 1.0 / 60;

  /// Only the shapes and their offsets count.
  using Form = std::vector<Collider>;

  struct Solid {
    std::size_t form = 0;
    Pose start{};
    /// An earlier solid, which this one is joined to and does not collide with. The bones of a
    /// ragdoll follow its root, which has no parent.
    std::optional<std::size_t> parent{};
    /// A ball joint or a hinge, with all of its limits. This solid is `a`; the handles are null.
    Joint joint{};
  };

  struct Slab {
    Vec3 center;
    Vec3 halfExtents;
  };

  std::vector<Form> forms;
  std::vector<Solid> solids;
  std::vector<Slab> slabs;  ///< Static. The top of the floor is at Y = 0.
  double halfWidth = 0;     ///< Of the floor, within any walls.
};

/// Cubes of 2 m, in square layers that start 0.5 m apart. 15 layers have 1,240.
SolidScene pyramidScene(int layers);
/// Solids of about 1 m, in a lattice over a bin, `side` by `side` in each layer.
SolidScene mixedPileScene(std::size_t count, std::size_t side);
/// Ragdolls of 12 bones, four above each other.
SolidScene ragdollScene(std::size_t count);

/// A world that holds a SolidScene, with its engine's default solver and no sleeping.
class SolidEngine {
 public:
  virtual ~SolidEngine() = default;

  virtual void step() = 0;
  virtual Pose pose(std::size_t solid) const = 0;
};

std::unique_ptr<SolidEngine> makeJoltSolids(const SolidScene& scene, std::size_t threads);

}  // namespace fieldstep::bench
