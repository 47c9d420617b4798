#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fieldstep/field_list.h"

namespace fieldstep {

class Executor;
class PhysicsWorld;

namespace detail {
struct FieldSystemState;
}

struct ForceFieldAddOptions {
  /// Also samples the field on sleeping bodies, and wakes a body if all such fields sum to nonzero.
  bool wakesSleepingBodies = false;
};

struct ForceFieldEntry {
  ForceField field;
  Units units;
  bool wakesSleepingBodies;
};

/// Applies force fields to the dynamic bodies of the worlds that it tracks, once per step:
/// `system.fixedUpdate(world.time()); world.step(dt);`
///
/// It owns no world, and forgets one that is destroyed.
class ForceFieldSystem {
 public:
  /// For a host that runs its systems lowest first. Pose capture is 299, and solving 600.
  static constexpr int kPriority = 500;

  ForceFieldSystem();
  ForceFieldSystem(ForceFieldSystem&& other) noexcept;
  ForceFieldSystem& operator=(ForceFieldSystem&& other) noexcept;
  ~ForceFieldSystem();

  /// For a host's lifecycle. There is nothing to prepare.
  void initialize() {}
  /// Forgets every field and world. The system can be used again.
  void dispose();

  /// Appends to the sum, and returns the field. One that is added twice counts twice.
  ForceField addField(const ForceField& field, Units units,
                      const ForceFieldAddOptions& options = {});
  /// Removes the field's first entry, and returns whether it had one.
  bool removeField(const ForceField& field);
  /// In summation order. The span lasts until the next change.
  std::span<const ForceFieldEntry> fields() const;

  /// Appends to the visiting order, unless the world is tracked already.
  PhysicsWorld& track(PhysicsWorld& world);
  /// Returns whether it was tracked. Loads that are queued on its bodies stay.
  bool untrack(const PhysicsWorld& world);
  std::vector<PhysicsWorld*> worlds() const;

  /// Samples in parallel, if every field is built in or pure. At first it is defaultExecutor().
  void setExecutor(std::shared_ptr<Executor> executor);

  /// Queues on each body the fields' total force and torque at its centre of mass and at
  /// `simulationTime`. A body of unknown mass is left out of Acceleration entries, with a warning.
  /// If a custom field throws, nothing is queued. Fields must not change what is being sampled.
  void fixedUpdate(double simulationTime);

 private:
  const detail::FieldSystemState& read() const;
  detail::FieldSystemState& edit();

  std::shared_ptr<detail::FieldSystemState> state_;
};

}  // namespace fieldstep
