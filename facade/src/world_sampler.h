#pragma once

#include <optional>

#include "facade/src/physics_state.h"

namespace fieldstep::detail {

/// One system's work on one world. It first sums every body's load into buffers of its own, which
/// only grow, and then queues them. Use it in the standard floating-point mode.
class WorldSampler {
 public:
  explicit WorldSampler(PhysicsState& world);

  /// Null once the world is destroyed.
  PhysicsWorld* world() const;
  bool tracks(const PhysicsState& world) const { return &world == &world_ && !tracked_.expired(); }

  /// Holds the world still until `release`. The other calls come between the two, in this order.
  void hold();
  void prepare(const FieldList& fields, double time);
  std::size_t rowCount() const { return rowCount_; }
  /// Per row, in light ops.
  std::size_t cost() const { return plan_.cost() + 1; }
  /// `begin` is the start of a tile. Unless a field is impure, ranges may run in parallel.
  void sample(std::size_t begin, std::size_t end);
  /// Once for each node and `system`, if an entry was left out for want of its body's mass.
  void warnOfUnknownMasses(std::uint64_t system);
  /// After this, `queueLoads` cannot fail.
  void makeRoomForLoads();
  void queueLoads();
  void release() { holding_.reset(); }

 private:
  void takeComponentsValues();
  SampledBody bodyAt(std::size_t row) const;
  void sampleOneBody(std::size_t row);
  void queueOnBody(std::size_t row);

  std::weak_ptr<PhysicsState> tracked_;
  PhysicsState& world_;  // Alive while it is held.
  std::optional<BusyScope> holding_;

  const FieldEntries* entries_ = nullptr;
  std::optional<ListTraits> traits_;
  double time_ = 0;
  FieldPlan plan_;
  const FieldKernels* kernels_ = nullptr;
  std::size_t rowCount_ = 0;

  // Each is empty, or stands in for the arena's column where a RigidBody says otherwise. By row.
  Column<Vec3> velocities_;
  Column<Vec3> spins_;
  Column<double> masses_;

  Column<Vec3> forces_;
  Column<Vec3> torques_;  // Empty if no field gives any.
  Column<std::uint32_t> rowsById_;
};

}  // namespace fieldstep::detail
