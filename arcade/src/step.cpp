// A step gives the same result as moving the members one by one in seat order. After the forces, a
// vector pass finds each member's reach, the rectangle around its path. Only a member whose reach
// overlaps another reach or a relevant tile can collide. These busy members take turns at collision
// tests, in seat order, and then a vector pass moves every member.

#include "arcade/src/state.h"
#include "arcade/src/turns.h"
#include "layouts/src/isa_dispatch.h"
#include "layouts/src/support/scoped_flag.h"

namespace fieldstep::detail {
FIELDSTEP_DISPATCH(ArcadeKernels, kArcadeKernels)
}

namespace fieldstep::arcade {

using namespace detail;

namespace {

constexpr std::size_t kStackBytes = 16384;

struct Scratch {
  Scratch(StepMemory& memory, std::size_t seats)
      : plan{memory.take<Mover>(seats), memory.take<Rect>(seats),
             memory.take<std::uint64_t>((seats + 63) / 64)},
        index(memory, seats) {}

  static std::size_t bytesFor(std::size_t seats) {
    StepMemory counter;
    const Scratch unused(counter, seats);
    return counter.used();
  }

  Plan plan;
  ReachIndex index;
};

/// A user's force may throw. `spare` has room for the velocities, to put them back in that case.
void applyForcesOrNone(ArcadeState& world, const ArcadeKernels& kernels, std::byte* spare) {
  Roster& roster = world.data.roster;
  if (world.customs.empty()) return applyForces(world.data.forces, {}, kernels, roster);

  constexpr std::size_t kBytes = sizeof(SeatBlock::velocity);
  const std::span<SeatBlock> blocks = roster.blocks();
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    std::memcpy(spare + i * kBytes, blocks[i].velocity, kBytes);
  }
  try {
    applyForces(world.data.forces, world.customs, kernels, roster);
  } catch (...) {
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      std::memcpy(blocks[i].velocity, spare + i * kBytes, kBytes);
    }
    throw;
  }
}

void markThoseNearTiles(const TileMap& map, const Plan& plan, std::size_t seats) {
  for (std::uint32_t seat = 0; seat < seats; ++seat) {
    Role& role = plan.movers[seat].role;
    const bool isNear = map.flagsOver(plan.reaches[seat], role.mask) != 0;
    role.traits |= isNear ? Role::NearTiles : 0;
    plan.busy[seat / 64] |= std::uint64_t{isNear} << (seat % 64);
  }
}

}  // namespace

void stepWorld(ArcadeState& world) {
  ArcadeData& data = world.data;
  const std::span<SeatBlock> blocks = data.roster.blocks();
  const std::size_t seats = blocks.size() * kBlockSeats;
  const ArcadeKernels& kernels = activeArcadeKernels();
  const ScopedFlag stepping(world.stepping);

  alignas(kColumnAlignment) std::byte onStack[kStackBytes];
  std::byte* spare = onStack;
  if (const std::size_t bytes = Scratch::bytesFor(seats); bytes > kStackBytes) {
    if (bytes > world.scratch.size())
      world.scratch.resize(grownCapacity(world.scratch.size(), bytes));
    spare = world.scratch.data();
  }

  for (std::size_t seat = 0; data.rolesAreStale && seat < data.roster.extent(); ++seat) {
    if (data.roster.isTaken(seat)) data.updateRole(seat);
  }
  data.rolesAreStale = false;
  applyForcesOrNone(world, kernels, spare);

  StepMemory memory(spare);
  Scratch scratch(memory, seats);
  std::fill_n(scratch.plan.busy, (seats + 63) / 64, 0);
  kernels.plan(blocks.data(), blocks.size(), scratch.plan);
  scratch.index.build(kernels, scratch.plan);
  const bool tilesMatter = !data.settings.mapless && data.map.flagsInUse() != 0;
  if (tilesMatter) markThoseNearTiles(data.map, scratch.plan, data.roster.extent());
  takeTurns({kernels, blocks, tilesMatter ? &data.map : nullptr, scratch.plan, scratch.index});
  kernels.move(blocks.data(), blocks.size());
}

}  // namespace fieldstep::arcade
