#pragma once

// A world's gravity fields at work. Call these in the standard floating-point mode.

#include <mutex>
#include <optional>

#include "fields/src/gravity_plan.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

struct WorldState;

/// What a world that has had a gravity field, or a sleeper to wake, keeps for them.
struct GravityState {
  explicit GravityState(std::pmr::memory_resource& memory)
      : sleepers(memory), gravities(memory), groups(memory) {}

  struct Sleeper {
    BodyHandle body;
    Vec3 gravity;
  };

  std::mutex
      mutex;  ///< Several threads may query at once, and the first brings the plan up to date.
  GravityPlan plan;
  Column<Sleeper> sleepers;
  Column<Vec3> gravities;
  Column<std::uint32_t> groups;
};

/// Makes it if need be.
GravityState& gravityStateOf(WorldState& world);

/// The pose of a field's owner, which may be a particle.
Pose presentPose(const BodyArena& bodies, std::size_t row);

/// With the fields' owners where they stand now. Null if there is no field.
const GravityPlan* planGravity(const WorldState& world);
/// The same within a step, with moving owners where that substep reads them.
void planGravityFor(WorldState& world, int substep);
/// The same for a query, which a custom field may make within a step.
const GravityPlan* gravityToQuery(const WorldState& world);

/// What a gravity field's groups are matched with: the body's own, or else its collision groups.
std::uint32_t gravityGroupsOf(const BodyArena& bodies, std::size_t row);
/// The same by awake row, as far as it matters to the world's fields. Null if the groups that all
/// bodies share will do.
const std::uint32_t* listGravityGroups(WorldState& world);

bool hasMovingOwners(const WorldState& world);
/// A contact may set one of those moving within a step.
bool hasSleepingOwners(const WorldState& world);

/// Whether the field, at its own pose or at `pose`, may reach a body that is asleep.
bool mayReachSleepers(const WorldState& world, const GravityEntry& field, const Pose& pose);

/// World::gravityAt, unchecked, and World::upAt for what that gave.
void findGravityAt(const WorldState& world, Vec3View points, MutableVec3View gravities,
                   std::uint32_t groups);
Vec3 upAgainst(const WorldState& world, Vec3 gravity);

Vec3 effectiveGravityOf(const WorldState& world, std::size_t row);
/// Nothing if memory runs out.
std::optional<Vec3> effectiveGravityIfKnown(const WorldState& world, std::size_t row);

/// Wakes the sleepers whose gravity changes between its two calls.
class GravityWatch {
 public:
  explicit GravityWatch(WorldState& world) noexcept;
  /// Also watches those that fell asleep in the step just taken, from the gravity that they last
  /// felt.
  void addNewSleepers(std::span<const BodyHandle> sleepers) noexcept;
  void wakeDisturbed() noexcept;

 private:
  /// With `current`, the owners are first read where they stand.
  void measure(bool current);
  void watch(std::size_t row);

  WorldState& world_;
  bool watching_ = false;
  bool ranOutOfMemory_ = false;  // Then all wake, which is safe.
};

template <class Change>
void wakingDisturbed(WorldState& world, Change change) {
  GravityWatch watch(world);
  change();
  watch.wakeDisturbed();
}

}  // namespace fieldstep::detail
