#pragma once

#include "tests/contacts/support.h"
#include "tests/solids/builders.h"

namespace fieldstep::test {

/// Steps until every dynamic body sleeps, or for that many seconds.
inline bool sleepsWithin(World& world, double seconds) {
  const auto isAwake = [&](BodyHandle body) {
    return world.type(body) == BodyType::Dynamic && !world.isSleeping(body);
  };
  for (const double end = world.time() + seconds; world.time() < end; world.step()) {
    if (std::ranges::none_of(world.bodies(), isAwake)) return true;
  }
  return false;
}

inline double gapOf(const World& world, JointHandle joint) {
  const JointState state = world.jointState(joint);
  return length(state.pointA - state.pointB);
}

/// What takes that many seconds at a size of 1 m, under gravity.
inline std::uint64_t stepsFor(double seconds, double size) {
  return static_cast<std::uint64_t>(std::ceil(60 * seconds * std::sqrt(size)));
}

}  // namespace fieldstep::test
