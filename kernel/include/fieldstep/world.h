#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fieldstep/body.h"
#include "fieldstep/field_list.h"
#include "fieldstep/memory.h"
#include "fieldstep/world_settings.h"

namespace fieldstep {

class Executor;
class Snapshot;

namespace detail {
struct WorldState;
class WorldAccess;
}  // namespace detail

/// The most steps that a world can take: as many as a double counts exactly.
inline constexpr std::uint64_t kMaxSteps = std::uint64_t{1} << 53;

/// A body whose position or velocity is no longer finite.
struct StepFailure {
  std::uint64_t step = 0;  ///< Counted from 0, as stepCount() was when that step began.
  BodyHandle body;
  std::uint64_t bodyId = 0;
};

/// Bodies under gravity and an ordered list of fields.
///
/// A refused call throws Error and changes nothing. Several threads may read a world at once, but
/// a call that changes it must have it alone.
class World {
 public:
  /// `memory` serves the per-body arenas, and must outlive the world.
  explicit World(const WorldSettings& settings = {},
                 std::pmr::memory_resource& memory = defaultArenaMemory());
  /// Handles follow the move. A moved-from world can only be assigned to or destroyed.
  World(World&& other) noexcept;
  World& operator=(World&& other) noexcept;
  ~World();

  WorldSettings settings() const;
  /// A change of dt keeps the present time, and counts on from there.
  void setSettings(const WorldSettings& settings);

  /// Splits large steps across threads. At first it is defaultExecutor().
  void setExecutor(std::shared_ptr<Executor> executor);

  FieldList& fields();
  const FieldList& fields() const;

  // Stepping

  /// Takes `steps` steps, with the bits of as many calls of step(), and usually much faster.
  ///
  /// If a body turns non-finite, every body still takes every step; the call then throws
  /// NonFiniteState, as do later ones until each such body is mended or removed, or a snapshot
  /// restored. If a custom field throws, the world is left at a whole step, which stepCount()
  /// gives.
  void advance(std::uint64_t steps);
  void step() { advance(1); }

  std::uint64_t stepCount() const;
  /// Seconds, at the start of the next step.
  double time() const;
  void setTime(double time);

  /// The earliest step at which a body turned non-finite, and the first such body. Once that one is
  /// mended or removed: the first that is still non-finite, with the last step taken.
  std::optional<StepFailure> failure() const;

  /// Covers every value that the next step depends on, but not the code of custom fields. Equal on
  /// every platform, ISA and thread count.
  std::uint64_t stateHash() const;

  /// Copies all that the next step depends on, but not the code of custom fields.
  void saveSnapshot(Snapshot& snapshot) const;
  /// Overwrites the bodies, fields, settings and time, undoing bodies' additions and removals.
  /// Handles from before the save are valid again; drop later ones, which will be issued anew. The
  /// world must still have each of the snapshot's custom fields, under the same handle.
  void restoreSnapshot(const Snapshot& snapshot);

  // Adding and removing bodies

  /// Makes room for `bodyCount` bodies in all.
  void reserve(std::size_t bodyCount);

  BodyHandle addBody(const BodyDef& body = {});
  /// Adds all or none. `shared` fills in for the empty arrays; its position is not used.
  /// `handles`, if given, gets one for each body.
  void addBodies(const BodyArrays& bodies, const BodyDef& shared = {},
                 std::span<BodyHandle> handles = {});

  void removeBody(BodyHandle body);
  /// Removes all or none.
  void removeBodies(std::span<const BodyHandle> bodies);

  std::size_t bodyCount() const;
  bool contains(BodyHandle body) const;
  /// Every body, in registration order.
  std::vector<BodyHandle> bodies() const;

  // One body

  /// Its place in registration order: ids count from 0 and are never reused.
  std::uint64_t bodyId(BodyHandle body) const;
  /// Its present state and attributes.
  BodyDef body(BodyHandle body) const;
  Vec3 position(BodyHandle body) const;
  Vec3 velocity(BodyHandle body) const;

  void setPosition(BodyHandle body, Vec3 position);
  void setVelocity(BodyHandle body, Vec3 velocity);
  void setMass(BodyHandle body, double mass);
  void setLinearDamping(BodyHandle body, double linearDamping);
  void setGravityScale(BodyHandle body, double gravityScale);
  void setGroups(BodyHandle body, std::uint32_t groups);

  /// Queues newtons that act through every substep of the next step only. Calls add up.
  void applyForce(BodyHandle body, Vec3 force);

  // The arenas themselves, without a copy. Adding, removing, reserving or restoring ends a view's
  // life. Rows are in registration order until a body is removed.

  Vec3View positions() const;
  Vec3View velocities() const;
  std::size_t rowOf(BodyHandle body) const;
  BodyHandle bodyAtRow(std::size_t row) const;

 private:
  friend class detail::WorldAccess;

  const detail::WorldState& read() const;
  detail::WorldState& edit();

  std::unique_ptr<detail::WorldState> state_;
};

}  // namespace fieldstep
