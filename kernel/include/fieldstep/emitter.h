#pragma once

#include <cstdint>
#include <limits>

#include "fieldstep/body.h"

namespace fieldstep {

using EmitterHandle = Handle<struct EmitterTag>;

/// A source of particles. At the end of each step it removes those whose time is up, and adds those
/// that are due: after t seconds it has made floor(rate * t) in all.
struct Emitter {
  double rate = 0;                                            ///< Particles per second, >= 0
  std::uint64_t seed = 0;                                     ///< Decides the scatter.
  double lifetime = std::numeric_limits<double>::infinity();  ///< s, > 0
  BodyDef particle{};

  // Each particle's position and velocity differ from `particle`'s by a uniform amount within
  // these, on each axis. They are >= 0.
  Vec3 positionSpread{};  ///< m
  Vec3 velocitySpread{};  ///< m/s
};

}  // namespace fieldstep
