#pragma once

#include <span>

#include "bench/lists/drawn_lists.h"
#include "bench/peers/hand_step.h"

namespace fieldstep::bench {

/// Writes a loop for each list, builds them as the other peers are built, and loads them for good.
std::vector<hand::Loop> buildHandLoops(std::span<const FieldListCase> lists);

}  // namespace fieldstep::bench
