#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "fieldstep/field_list.h"
#include "fieldstep/gravity_field.h"
#include "fieldstep/host_bodies.h"
#include "fieldstep/world_settings.h"

namespace fieldstep {

class Executor;
class World;

namespace detail {
struct StepperState;
}

/// Fields, gravity and a clock, for bodies that stay in a host's own arrays. Binary64 bodies get
/// the bits of free particles or sparks in a World; binary32 ones are rounded after each step.
///
/// A refused call throws Error, and changes neither this nor the arrays. One thread at a time may
/// use a stepper, and a custom field must not use the one that is calling it.
class ArrayStepper {
 public:
  /// The settings for sleep play no part.
  explicit ArrayStepper(const WorldSettings& settings = {});
  /// Copies the world's settings, time, fields and gravity fields, whose handles work here too. A
  /// gravity field that has an owner stays where it now is, and has none.
  explicit ArrayStepper(const World& world);
  /// A moved-from stepper can only be assigned to or destroyed.
  ArrayStepper(ArrayStepper&& other) noexcept;
  ArrayStepper& operator=(ArrayStepper&& other) noexcept;
  ~ArrayStepper();

  // These are as a World's. A gravity field cannot have an owner: move it by its pose.

  WorldSettings settings() const;
  void setSettings(const WorldSettings& settings);
  void setExecutor(std::shared_ptr<Executor> executor);
  double time() const;
  void setTime(double time);
  int substepsTaken() const;

  FieldList& fields();
  const FieldList& fields() const;

  GravityHandle addGravityField(const GravityField& field);
  void removeGravityField(GravityHandle field);
  bool hasGravityField(GravityHandle field) const;
  std::vector<GravityHandle> gravityFields() const;
  GravityField gravityField(GravityHandle field) const;
  void setGravityField(GravityHandle field, const GravityField& definition);
  void setGravityFieldEnabled(GravityHandle field, bool enabled);
  void setGravityFieldPose(GravityHandle field, const Pose& pose);

  // Each of these writes only the rows that `bodies` picks. What it writes must share no byte with
  // another array that it uses.

  /// Writes each body's total in newtons, as FieldList::sumForces does. If `forces` is the very
  /// array `bodies.forces`, the fields are thereby added to it.
  void sumForces(const HostBodies& bodies, double time, const HostArray& forces);

  /// Writes the gravity at each body in m/s^2, as World::gravityAt does: its scale plays no part.
  void gravityAt(const HostBodies& bodies, const HostArray& gravities);

  /// Takes the bodies and the clock through `steps` steps, with the bits of as many calls of
  /// step().
  ///
  /// Positions and velocities are not checked first. If a body is or turns non-finite, every body
  /// still takes every step; the call then throws NonFiniteState, with the first such row. If a
  /// custom field throws, the bodies are left at a whole step, which time() gives.
  void advance(const HostBodies& bodies, std::uint64_t steps);
  void step(const HostBodies& bodies) { advance(bodies, 1); }
  /// Stops as World::advanceUntil does, and returns how many steps it took.
  std::uint64_t advanceUntil(const HostBodies& bodies, std::uint64_t steps,
                             const std::atomic<bool>& stop);

 private:
  const detail::StepperState& read() const;
  detail::StepperState& edit();

  std::unique_ptr<detail::StepperState> state_;
};

}  // namespace fieldstep
