#pragma once

// A hung cloth and a crowd of jellies, as every engine is given them.

#include <memory>
#include <vector>

#include "fieldstep/soft_shape.h"

namespace fieldstep::bench {

/// Copies of one shape, at rest and without drag. Its links all have the same compliance.
struct SoftScene {
  static constexpr double kFriction = 0.5;
  static constexpr double kGravityY = -9.81;
  static constexpr double kDt = 1.0 / 60;

  SoftShape shape;
  std::vector<Vec3> origins;  ///< Of each copy.
  double particleMass = 0;    ///< kg
  double radius = 0;          ///< m, of a particle
  int substeps = 0;           ///< In each, a peer solves every constraint once.

  std::vector<std::uint32_t> pins{};  ///< The particles of each copy that stay where they start.
  bool tethers = false;
  double groundReach = 0;   ///< m. The ground is y = 0 to at least this far out. With 0, none.
  double binHalfWidth = 0;  ///< m, to four walls. With 0, none. Only our own engine takes it.
};

/// Level at first, and pinned at both ends of one edge.
SoftScene clothScene(std::size_t side, double compliance, bool tethers);
/// Cubes of 30 cm that drop from 20 to 40 cm, and never meet.
SoftScene jellyScene(std::size_t count);
/// The same cubes, nine to a layer, which fall on each other in a bin.
SoftScene jellyBinScene(std::size_t count);

/// A world that holds a SoftScene, and lets nothing sleep.
class SoftEngine {
 public:
  virtual ~SoftEngine() = default;

  virtual void step() = 0;
  virtual Vec3 position(std::size_t copy, std::size_t particle) const = 0;
};

std::unique_ptr<SoftEngine> makeJoltSoft(const SoftScene& scene, std::size_t threads);
/// Leaves out tetrahedra and tethers, as Bullet has no constraint like either.
std::unique_ptr<SoftEngine> makeBulletSoft(const SoftScene& scene);

struct SoftQuality {
  double meanStrain = 0;  ///< |length / rest length - 1|, over the links
  double worstStrain = 0;
  double volumeError = 0;  ///< |volume / rest volume - 1|, the mean over the tetrahedra
  double meanHeight = 0;   ///< m
  double meanSpeed = 0;    ///< m/s
  /// It is not finite, or has over twice the kinetic energy that its fall can have given it.
  bool diverged = false;
};

/// From positions alone, so that no engine is taken at its word. Takes a step to find the speeds.
SoftQuality measureSoft(SoftEngine& engine, const SoftScene& scene);

/// Positive if the first three corners run anticlockwise as seen from the fourth.
double signedVolume(const Tetrahedron& corners, Vec3View points);

}  // namespace fieldstep::bench
