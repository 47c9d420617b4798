#pragma once

#include <mutex>

#include "kernel/src/collision/spark_colliders.h"
#include "kernel/src/contacts/spark_kinds.h"
#include "kernel/src/state/spark_touch.h"

namespace fieldstep::detail {

struct WorldState;

/// A world's sparks through one step: what they touch, and which fall asleep.
class Sparks final : public SparkColliders {
 public:
  explicit Sparks(WorldState& world) : world_(world) {}

  /// Opens each attempt at a step. It comes after the obstacles' `beginStep`, and before the
  /// sleepers'.
  void begin(const SparkKinds& kinds, const Obstacles& obstacles);
  /// Null if there is no spark.
  const SparkJob* job() const { return job_.sweeper != nullptr ? &job_ : nullptr; }
  void report(const SparkTile& tile) override;
  /// Makes this attempt's touches the world's.
  void finish();
  /// Those whose timers have run out, by row.
  std::span<const BodyHandle> drowsy() const { return drowsy_; }

 private:
  void handOverSleepers();

  WorldState& world_;
  SparkJob job_;
  // When the world's touches were all of awake sparks.
  std::optional<std::uint64_t> restingRevision_;

  std::mutex mutex_;  // For the next three.
  SparkTouches* touches_ = nullptr;
  std::vector<std::uint32_t> drowsyRows_;
  std::vector<std::uint32_t> pushedRows_;

  std::vector<BodyHandle> drowsy_;
  std::vector<Contact> ofSleepers_;
};

}  // namespace fieldstep::detail
