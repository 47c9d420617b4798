#pragma once

#include "arcade/src/force_list.h"
#include "arcade/src/roster.h"
#include "arcade/src/tile_map.h"

namespace fieldstep::detail {

/// What a snapshot keeps of a world.
struct ArcadeData {
  /// Throws if a setting is out of range.
  ArcadeData(const arcade::WorldSettings& given, std::pmr::memory_resource& memory);

  /// Changes nothing if it throws. Afterwards there is room for a member in every seat.
  void copyFrom(const ArcadeData& other);

  /// Works out a member's role from its profile, its cell's flags and the world's solid set.
  void updateRole(std::size_t seat);

  arcade::Roster roster;
  std::vector<arcade::ForceSlot> forces;
  arcade::WorldSettings settings;
  std::uint64_t lastGeneration = 0;
  arcade::Flags solid = 0;
  bool rolesAreStale = false;  ///< Cell flags or the solid set changed since the last step.
  arcade::TileMap map;
};

struct ArcadeState {
  ArcadeState(const arcade::WorldSettings& settings, std::pmr::memory_resource& memory)
      : scratch(memory), data(settings, memory) {}

  /// Throws InvalidState from inside a step.
  void requireIdle() const;

  bool stepping = false;
  std::vector<arcade::CustomForce> customs;
  Column<std::byte> scratch;  ///< For large worlds. A small world's scratch is on the stack.
  ArcadeData data;
};

class ArcadeAccess {
 public:
  static ArcadeState& edit(arcade::World& world) { return world.edit(); }
  static ArcadeState& read(const arcade::World& world) { return world.read(); }
  /// Null for a world that was moved from.
  static const ArcadeState* peek(const arcade::World& world) { return world.state_.get(); }
};

}  // namespace fieldstep::detail

namespace fieldstep::arcade {

/// Call it in the standard floating-point mode.
void stepWorld(detail::ArcadeState& world);

[[noreturn]] void refuseStale(MemberId id);

}  // namespace fieldstep::arcade
