#pragma once

#include <memory>
#include <optional>

#include "fields/src/field_entries.h"
#include "fields/src/field_plan.h"
#include "fieldstep/world.h"
#include "kernel/src/drag_warning.h"
#include "kernel/src/rigid_step.h"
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
  std::unique_ptr<RigidStep> rigidStep;  ///< Null until a rigid body is stepped.
};

class WorldAccess {
 public:
  /// Null for a moved-from world.
  static const WorldState* peek(const World& world) { return world.state_.get(); }
  /// Throws InvalidState if the world is moved from, or in the middle of a step.
  static WorldState& edit(World& world) { return world.edit(); }
};

// These throw ParameterError.
void checkSettings(const WorldSettings& settings);
void checkVelocity(const char* name, BodyType type, Vec3 velocity);
void checkRoomForSteps(const WorldData& world, std::uint64_t steps);

/// Runs `change`, and then wakes the body if that changed the gravity which it takes.
template <class Change>
void wakingIfGravityChanges(WorldData& world, BodyHandle body, Change change) {
  const double before = gravityShare(world.bodies, world.bodies.rowOf(body));
  change();
  const double after = gravityShare(world.bodies, world.bodies.rowOf(body));
  if (after != before && world.settings.gravity != Vec3{}) wake(world.bodies, body);
}

/// Of the awake rows.
BodySummary summarise(const BodyArena& bodies);

std::uint64_t hashState(const WorldState& world);
std::uint64_t hashBytes(std::span<const std::byte> bytes, std::uint64_t seed = 0);

}  // namespace fieldstep::detail
