#pragma once

#include "fields/src/air.h"
#include "fields/src/field_plan.h"
#include "kernel/src/state/world_data.h"

namespace fieldstep::detail {

struct WorldState;

/// Wakes the sleepers on which the force fields have changed since they fell asleep. It samples
/// them only when something may have changed. Use it in the standard floating-point mode.
class FieldWatch {
 public:
  explicit FieldWatch(std::pmr::memory_resource& memory);

  /// Whether the list's totals on a body at rest may change by themselves between those times.
  static bool changesWithTime(const FieldList& fields, double from, double until);

  /// Call it after anything but the fields and the ticking of the clock has changed such a total.
  void forget() { revision_ = 0; }

  /// Makes room, so that bodies can fall asleep in a step that allocates nothing.
  void reserve(WorldData& world);
  /// Stores their resting forces, as the step from `time` on has them.
  void record(WorldData& world, std::span<const BodyHandle> sleepers, double time);
  /// The resting force that one body would have.
  Vec3 forceAtRest(WorldData& world, std::size_t row, double time);
  /// Comes before each step.
  void wakeDisturbed(WorldState& world, double time);

 private:
  /// Fills `forces_` for the bodies in `rows_`, which it may reorder.
  void sample(const WorldData& world, double time);

  std::uint64_t revision_ = 0;  // Of the fields, when all sleepers were last sampled.
  FieldPlan plan_;
  Air air_;
  Column<std::uint32_t> rows_;
  Column<Vec3> positions_;
  Column<Vec3> velocities_;
  Column<double> masses_;
  Column<std::uint32_t> groups_;
  Column<std::uint64_t> ids_;
  Column<Vec3> forces_;
  Column<BodyHandle> disturbed_;
};

/// Null behind the façade, and while no field can wake any body. It makes it if need be.
FieldWatch* fieldWatchOf(WorldState& world);

/// FieldWatch::forget, if there is one.
void forgetFieldTotals(WorldState& world);

}  // namespace fieldstep::detail
