#pragma once

#include <memory>

#include "kernel/src/collision/spark_colliders.h"
#include "kernel/src/host/host_rows.h"

namespace fieldstep::detail {

struct WorldState;

/// A host's rows as sparks among a world's colliders. It keeps its index of those between calls.
/// Use it in the standard floating-point mode.
class HostSparks final : public SparkColliders {
 public:
  /// Opens a call of that many steps, and throws if the colliders cannot serve it. The result keeps
  /// them alive. It is null if there are none, and then only the members for impulses may be
  /// called.
  std::shared_ptr<const WorldState> open(const HostRows& rows, double dt, std::uint64_t steps);
  /// Opens each attempt at a step, whose substeps it may raise.
  const SparkJob& begin(const HostRows& rows, WorldSettings& ofStep);
  /// Throws InvalidState if a custom field has changed the colliders since `open`.
  void checkUnchanged() const;

  void forgetImpulses(const HostRows& rows);
  void report(const SparkTile& tile) override;
  void writeImpulses(const HostRows& rows);

 private:
  std::weak_ptr<const WorldState> indexed_;  // The world that `obstacles_` has followed.
  const WorldState* world_ = nullptr;        // Through a call.
  std::uint64_t placesRevision_ = 0;
  Obstacles obstacles_;
  SparkKind kind_;
  SparkJob job_;
  Column<Vec3> impulses_{defaultArenaMemory()};  // By picked row. Empty if the host wants none.
};

}  // namespace fieldstep::detail
