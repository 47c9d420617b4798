#pragma once

// Call these in the standard floating-point mode.

#include "geometry/src/bounds_tree.h"
#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {

/// Whether a centre that moves straight from `from` to `to` is ever inside the volume.
bool entersVolume(const Volume& volume, Vec3 from, Vec3 to);

/// Finds the bodies that enter sinks in one step. A body's way is taken as straight, but for a bend
/// where it touched a collider.
class SinkSearch {
 public:
  explicit SinkSearch(const WorldState& world) : world_(world) {}

  /// Comes before the first substep.
  void begin();
  /// Comes after the last, while no row has moved. It may add a body more than once.
  void find(std::vector<BodyHandle>& sunk);

 private:
  bool isTaken(std::size_t row, Vec3 from, Vec3 to) const;

  const WorldState& world_;
  PeriodicSpace space_;
  std::vector<BoundsTree::Item> items_;  // Ranked by their place among the sinks.
  BoundsTree tree_;
  // By awake row. They are empty if there is no sink.
  std::vector<Vec3> starts_;
  std::vector<std::uint8_t> isBent_;
};

}  // namespace fieldstep::detail
