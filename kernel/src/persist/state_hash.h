#pragma once

#include "kernel/src/state/world_data.h"

namespace fieldstep::detail {

enum class HashScope {
  Whole,
  /// As a checkpoint of format 1 may hold it: without cylinders, cones, and the collision groups of
  /// what is no ball. They had no effect on a step when it was saved.
  OfOlderCheckpoint,
};

/// Call it in the standard floating-point mode.
std::uint64_t hashState(const WorldData& world, HashScope scope = HashScope::Whole);

}  // namespace fieldstep::detail
