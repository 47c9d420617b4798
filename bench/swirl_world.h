#pragma once

#include "bench/peers/swirl_loops.h"
#include "fieldstep/world.h"

namespace fieldstep::bench {

inline World makeSwirl(Vec3View positions, const ForceField& vortex = ForceField(kSwirlVortex)) {
  World world({.dt = kDt, .substeps = 1, .gravity = {0, kGravityY, 0}});
  world.fields().add(ForceField(kSwirlDrag), Units::Acceleration);
  world.fields().add(vortex, Units::Acceleration);
  world.addBodies({.positions = positions});
  return world;
}

/// Powers of two cancel exactly, so the answer stays comparable.
inline double ownMass(std::size_t body) { return 1 << (body % 4); }

inline void giveOwnMasses(World& world) {
  for (std::size_t row = 0; row < world.bodyCount(); ++row) {
    world.setMass(world.bodyAtRow(row), ownMass(row));
  }
}

}  // namespace fieldstep::bench
