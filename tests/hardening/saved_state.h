#pragma once

// All that can be told of a world of any kind, to compare it with itself or another.

#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "fieldstep/arcade/world.h"
#include "fieldstep/snapshot.h"

namespace fieldstep::test {

struct SavedState {
  std::uint64_t hash = 0;
  std::vector<std::byte> bytes;

  friend bool operator==(const SavedState&, const SavedState&) = default;
};

template <class AnyWorld>
using SnapshotOf =
    std::conditional_t<std::is_same_v<AnyWorld, arcade::World>, arcade::Snapshot, Snapshot>;

template <class AnyWorld>
SavedState savedState(const AnyWorld& world) {
  SnapshotOf<AnyWorld> snapshot;
  world.saveSnapshot(snapshot);
  return {world.stateHash(), snapshot.toBytes()};
}

/// Like REQUIRE, but it allocates nothing while it passes, and is cheap enough for inner loops.
inline void expect(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("it is not so that ") + claim);
}

template <class AnyWorld>
void restoreState(AnyWorld& world, const SavedState& state) {
  world.restoreSnapshot(SnapshotOf<AnyWorld>::fromBytes(state.bytes));
  expect(world.stateHash() == state.hash, "a snapshot's bytes restore its hash");
}

}  // namespace fieldstep::test
