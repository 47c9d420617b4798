#pragma once

#include "fields/src/field_plan.h"
#include "kernel/src/state/listeners.h"
#include "kernel/src/state/start_of_step.h"
#include "kernel/src/state/world_data.h"

namespace fieldstep::detail {

class Births;
class Deaths;
class FieldWatch;
class SubstepWatch;
class LentFields;
class PairForces;
class RigidStep;
struct ContactState;
struct GravityState;
struct RowRange;

/// Everything behind a World. No result depends on what this adds.
struct WorldState : WorldData {
  WorldState(const WorldSettings& initial, std::pmr::memory_resource& memory);
  ~WorldState();

  std::shared_ptr<Executor> executor;          ///< Null for the default.
  std::shared_ptr<Listeners<World&>> hooks;    ///< Null until there is one.
  std::unique_ptr<RigidStep> rigidStep;        ///< Null until a rigid body is stepped.
  std::unique_ptr<FieldWatch> fieldWatch;      ///< See fieldWatchOf.
  std::unique_ptr<LentFields> lentFields;      ///< Null until a loan has been taken up.
  std::unique_ptr<SubstepWatch> substepWatch;  ///< Null until a formula or a pair force is stepped.
  std::unique_ptr<PairForces> pairSums;        ///< Null unless the last step had a pair force.
  std::unique_ptr<Births> births;              ///< Null until an emitter is stepped.
  std::unique_ptr<Deaths> deaths;              ///< Null until an emitter or a sink is.
  std::unique_ptr<GravityState> gravity;       ///< Not null once there is a gravity field.
  std::unique_ptr<ContactState> contactState;  ///< Null just when there are no `contacts`.
  bool inHook = false;
  bool warnedOfSubsteps = false;
  FieldPlan plan;

  // Most steps use none of the rest, so a batch does not prefetch it.

  StartOfStep motionAtStart;  ///< In a step that needs it again.
  std::unique_ptr<WorldData>
      start;  ///< Its bodies and parts, in a step that may have to undo them.
  Column<std::uint32_t> rowsById;
  Column<Vec3> wrappedPositions;
  std::vector<RowRange> steppedRows;
  std::vector<RowRange> rowsLeft;
  double secondsPerContactPass = 1e-5;  ///< As last measured; at first, that of a dense heap.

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

}  // namespace fieldstep::detail
