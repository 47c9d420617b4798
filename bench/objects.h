#pragma once

#include <vector>

#include "fieldstep/fieldstep.h"

namespace fieldstep::bench {

/// The swirl, through the façade, on bodies of mass 1 that spin.
struct ObjectSwirl {
  ObjectSwirl(std::size_t count, const Shape& shape, std::size_t threads);

  void step();

  std::vector<Node> nodes;
  PhysicsWorld world;
  ForceFieldSystem system;
};

}  // namespace fieldstep::bench
