#pragma once

#include <memory>
#include <optional>

#include "fields/src/field_entries.h"
#include "fields/src/field_plan.h"
#include "fieldstep/world.h"
#include "kernel/src/drag_warning.h"
#include "kernel/src/listeners.h"
#include "kernel/src/rigid_step.h"
#include "kernel/src/step_job.h"
#include "kernel/src/world_gravity.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

struct ContactData;
struct ContactState;

/// What a snapshot holds.
struct WorldData {
  WorldData(const WorldSettings& initial, std::pmr::memory_resource& memory);
  ~WorldData();

  WorldSettings settings;
  Clock clock;
  std::uint64_t stepCount = 0;
  std::optional<StepFailure> failure;  ///< As first reported; see currentFailure.
  FieldList fields;
  BodyArena bodies;
  GravityList gravityFields;
  std::unique_ptr<ContactData> contacts;  ///< Null until there is a collider, ball or emitter.

  /// Where a copy's fields are put together, so that a failure leaves `fields` alone.
  std::unique_ptr<FieldEntries> spareFields;
};

/// Everything behind a World. No result depends on what this adds.
struct WorldState : WorldData {
  WorldState(const WorldSettings& initial, std::pmr::memory_resource& memory);
  ~WorldState();

  std::shared_ptr<Executor> executor;  ///< Null for the default.
  FieldPlan plan;
  DragWarning dragWarning;
  Column<Vec3> startPositions;  ///< Of the awake rows, in a step that needs them again.
  Column<Vec3> startVelocities;
  Column<std::uint32_t> rowsById;
  std::unique_ptr<RigidStep> rigidStep;        ///< Null until a rigid body is stepped.
  std::unique_ptr<GravityState> gravity;       ///< Not null once there is a gravity field.
  std::shared_ptr<Listeners<World&>> hooks;    ///< Null until there is one.
  std::unique_ptr<ContactState> contactState;  ///< Null just when `contacts` is.
  std::uint64_t edits = 0;  ///< Changes with every step, and every call that may change a body.
  double secondsPerContactPass = 1e-5;  ///< As last measured; at first, that of a dense heap.
  bool inHook = false;

  bool hasHooks() const { return hooks && hooks->count() != 0; }
};

class WorldAccess {
 public:
  /// Null for a moved-from world.
  static const WorldState* peek(const World& world) { return world.state_.get(); }
  static std::shared_ptr<WorldState> share(const World& world) { return world.state_; }
  /// Throws InvalidState if the world is moved from, or in the middle of a step.
  static WorldState& edit(World& world) { return world.edit(); }
};

// These throw ParameterError.
void checkSettings(const WorldSettings& settings);
void checkVelocity(const char* name, BodyType type, Vec3 velocity);
void refuseSoftParticle(const BodyArena& bodies, BodyHandle body, const char* action);
void checkRoomForSteps(const WorldData& world, std::uint64_t steps);

std::span<const Collider> collidersOf(const WorldData& world, BodyHandle body);
/// World::removeBodies, in the standard floating-point mode.
void removeBodies(WorldState& world, std::span<const BodyHandle> bodies);
/// Call it when a body has been moved other than by a step.
void noteTeleport(WorldState& world, BodyHandle body);

/// Runs `change`, and then wakes the body if that changed the gravity which it takes.
template <class Change>
void wakingIfGravityChanges(WorldState& world, BodyHandle body, Change change) {
  const std::size_t row = world.bodies.rowOf(body);
  if (row < world.bodies.awakeCount()) return change();
  const std::optional<Vec3> before = effectiveGravityIfKnown(world, row);
  change();
  if (!before || effectiveGravityIfKnown(world, row) != before) wake(world.bodies, body);
}

/// Runs `change`, which moves the body, and wakes those whom it or its fields disturb.
template <class Change>
void movingBody(WorldState& world, BodyHandle body, Change change) {
  if (world.gravityFields.isOwner(body)) {
    wakingDisturbed(world, change);
  } else {
    change();
  }
  noteTeleport(world, body);
}

/// Of the awake rows.
BodySummary summarise(const BodyArena& bodies);

std::uint64_t hashState(const WorldState& world);

}  // namespace fieldstep::detail
