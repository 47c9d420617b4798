#pragma once

#include <memory>
#include <optional>

#include "fields/src/field_plan.h"
#include "fieldstep/world.h"
#include "kernel/src/drag_warning.h"
#include "kernel/src/step_job.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

/// Everything behind a World.
struct WorldState {
  WorldState(const WorldSettings& initial, std::pmr::memory_resource& memory)
      : settings(initial), bodies(memory), plan(memory), undo(memory), rowsById(memory) {}

  WorldSettings settings;
  Clock clock;
  std::uint64_t stepCount = 0;
  std::optional<StepFailure> failure;  ///< As first reported; see currentFailure.
  FieldList fields;
  BodyArena bodies;

  // No result depends on the rest.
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

std::uint64_t hashState(const WorldState& world);

}  // namespace fieldstep::detail
