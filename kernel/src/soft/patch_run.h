#pragma once

#include "kernel/src/soft/soft_roster.h"

namespace fieldstep::detail {

/// Particles of one patch, as the kernels take them: in place if their rows follow each other, and
/// otherwise as a copy.
class PatchRun {
 public:
  PatchRun(BodyArena& bodies, std::span<const std::uint32_t> rows, bool isRun)
      : bodies_(bodies), rows_(rows), run_{positions_, velocities_, rows.size()} {
    if (isRun) {
      run_.positions = bodies.positions().data() + 3 * std::size_t{rows.front()};
      run_.velocities = bodies.velocities().data() + 3 * std::size_t{rows.front()};
    }
    for (std::size_t at = 0; !isRun && at < rows.size(); ++at) {
      MutableVec3View(positions_, rows.size()).set(at, bodies.positions()[rows[at]]);
      MutableVec3View(velocities_, rows.size()).set(at, bodies.velocities()[rows[at]]);
    }
  }
  PatchRun(const PatchRun&) = delete;
  PatchRun& operator=(const PatchRun&) = delete;

  RunExtent measure(double seconds) const { return activeParticleKernels().measure(run_, seconds); }

  void stopAtFloor(const FloorJob& job, FloorContacts& contacts) {
    activeParticleKernels().stopAtFloor(run_, job, contacts);
    for (std::size_t at = 0; run_.positions == positions_ && at < rows_.size(); ++at) {
      bodies_.positions().set(rows_[at], Vec3View(positions_, rows_.size())[at]);
      bodies_.velocities().set(rows_[at], Vec3View(velocities_, rows_.size())[at]);
    }
  }

 private:
  BodyArena& bodies_;
  std::span<const std::uint32_t> rows_;
  double positions_[3 * kRunParticles];
  double velocities_[3 * kRunParticles];
  ParticleRun run_;
};

}  // namespace fieldstep::detail
