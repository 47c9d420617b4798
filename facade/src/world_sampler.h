#pragma once

#include <optional>

#include "facade/src/physics_state.h"

namespace fieldstep::detail {

/// One ForceFieldSystem's work on one world. It first sums every body's load into its own buffers,
/// which only grow, and then queues the loads. Use it in the standard floating-point mode.
class WorldSampler {
 public:
  explicit WorldSampler(PhysicsState& world);

  /// Null once the world is destroyed.
  PhysicsWorld* world() const;
  bool tracks(const PhysicsState& world) const { return &world == &world_ && !tracked_.expired(); }

  /// Locks the world against changes until `release`. Make the calls below in between, in order.
  void hold();
  void prepare(const FieldList& fields, double time);
  std::size_t rowCount() const { return rowCount_; }
  /// A rough cost per row, in units of one cheap field op.
  std::size_t cost() const { return plan_.cost() + 1; }
  /// `begin` is the start of a tile. Unless a field is impure, ranges may run in parallel.
  void sample(std::size_t begin, std::size_t end);
  /// Warns, once per node and `system`, of an unknown mass, which Acceleration fields skip.
  void warnOfUnknownMasses(std::uint64_t system);
  /// After this, `queueLoads` cannot fail.
  void makeRoomForLoads();
  /// `lendable` may be null: see FieldLoans.
  void queueLoads(const std::shared_ptr<const FieldList>& lendable);
  void release() { holding_.reset(); }

 private:
  void takeComponentsValues();
  SampledBody bodyAt(std::size_t row) const;
  void sampleOneBody(std::size_t row);
  void queueOnParticle(std::size_t row, Vec3 force);
  void queueOnBody(std::size_t row);
  void queueInArena();

  std::weak_ptr<PhysicsState> tracked_;
  PhysicsState& world_;  // Valid between `hold` and `release`.
  std::optional<BusyScope> holding_;

  const FieldEntries* entries_ = nullptr;
  std::optional<ListTraits> traits_;
  double time_ = 0;
  FieldPlan plan_;
  const FieldKernels* kernels_ = nullptr;
  std::size_t rowCount_ = 0;

  // By row. Each is empty, or replaces the arena's column because some RigidBody's value differs.
  Column<Vec3> velocities_;
  Column<Vec3> spins_;
  Column<double> masses_;

  Column<Vec3> forces_;
  Column<Vec3> torques_;  // Empty if no field gives any.
  Column<std::uint32_t> rowsById_;
  std::vector<BodyHandle> wokenParticles_;
};

}  // namespace fieldstep::detail
