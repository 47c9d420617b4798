#pragma once

#include "fields/src/field_plan.h"
#include "kernel/src/state/world_data.h"

namespace fieldstep::detail {

/// One step's use of its FieldLoans. It samples their fields after the world's own, and takes what
/// they gave at the step's start out of the queued forces. Use it in the standard floating-point
/// mode.
class LentFields {
 public:
  /// Whether holding the loans' totals through the coming step would go wrong.
  static bool areNeeded(const WorldData& world);

  explicit LentFields(std::pmr::memory_resource& memory)
      : plan_(memory), totals_(memory), forces_(memory) {}

  void takeUp(const WorldData& world);
  /// The world's own, and then the lent ones.
  const FieldList& fields() const { return fields_; }
  /// What is left of the awake rows' queued forces. Call it whenever bodies have woken.
  const Vec3* remainingForces(const BodyArena& bodies);

 private:
  FieldList fields_;
  FieldPlan plan_;
  std::shared_ptr<const FieldList> planned_;  // Kept, so that no other list takes its address.
  Column<Vec3> totals_;
  Column<Vec3> forces_;
};

}  // namespace fieldstep::detail
