#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "fieldstep/snapshot.h"
#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {

/// Names one state of one object, within a process. The default names none.
struct Stamp {
  std::uint64_t source = 0;
  std::uint64_t change = 0;

  friend bool operator==(const Stamp&, const Stamp&) = default;
};

struct SavedObjects;

/// What a PhysicsWorld adds to its kernel World's snapshot. The sections are empty otherwise.
struct ObjectSections {
  std::vector<std::byte> properties;
  std::vector<std::byte> commands;
  Stamp stamp;                            ///< Of the state that `properties` came from.
  std::shared_ptr<SavedObjects> present;  ///< Null unless a PhysicsWorld saved it, in this process.
};

struct SnapshotData : WorldData {
  SnapshotData() : WorldData({}, defaultArenaMemory()) {}

  ObjectSections objects;
};

/// World's own calls, for a caller that looks after the object sections.
class SnapshotAccess {
 public:
  /// Throws InvalidSnapshot if it is empty.
  static const SnapshotData& data(const Snapshot& snapshot) { return snapshot.data(); }
  static SnapshotData& save(const WorldState& world, Snapshot& snapshot);
  static void restore(const Snapshot& snapshot, WorldState& world);
};

}  // namespace fieldstep::detail
