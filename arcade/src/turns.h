#pragma once

#include "arcade/src/reach_index.h"
#include "arcade/src/roster.h"
#include "arcade/src/tile_map.h"

namespace fieldstep::arcade {

/// The data that the members' collision tests share during one step.
struct Stage {
  const detail::ArcadeKernels& kernels;
  std::span<SeatBlock> blocks;
  const TileMap* map;  ///< Null if no tile can matter.
  Plan plan;
  ReachIndex& index;
};

/// Takes the busy members in seat order, pushes each out of its neighbours, probes its way and
/// stops it on a blocked axis. The move itself is left to the kernel.
void takeTurns(const Stage& stage);

}  // namespace fieldstep::arcade
