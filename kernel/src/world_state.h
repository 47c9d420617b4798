#pragma once

#include <memory>
#include <optional>

#include "fields/src/field_entries.h"
#include "fields/src/field_plan.h"
#include "fieldstep/world.h"
#include "kernel/src/drag_warning.h"
#include "kernel/src/step_job.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

/// What a snapshot holds.
struct WorldData {
  WorldData(const WorldSettings& initial, std::pmr::memory_resource& memory)
      : settings(initial), bodies(memory) {}

  WorldSettings settings;
  Clock clock;
  std::uint64_t stepCount = 0;
  std::optional<StepFailure> failure;  ///< As first reported; see currentFailure.
  FieldList fields;
  BodyArena bodies;

  /// Where a copy's fields are put together, so that a failure leaves `fields` alone.
  std::unique_ptr<FieldEntries> spareFields;
};

/// Everything behind a World. No result depends on what this adds.
struct WorldState : WorldData {
  WorldState(const WorldSettings& initial, std::pmr::memory_resource& memory)
      : WorldData(initial, memory), plan(memory), undo(memory), rowsById(memory) {}

  std::shared_ptr<Executor> executor;  ///< Null for the default.
  FieldPlan plan;
  DragWarning dragWarning;
  Column<double> undo;
  Column<std::uint32_t> rowsById;
};

class WorldAccess {
 public:
  /// Null for a moved-from world.
  static const WorldState* peek(const World& world) { return world.state_.get(); }
  /// Throws InvalidState if the world is moved from, or in the middle of a step.
  static WorldState& edit(World& world) { return world.edit(); }
};

/// Throws ParameterError.
void checkSettings(const WorldSettings& settings);

std::uint64_t hashState(const WorldState& world);

}  // namespace fieldstep::detail
