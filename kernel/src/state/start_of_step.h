#pragma once

#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

/// How the awake bodies stood and moved as a step began. Their rows stay put within a step, and
/// bodies that wake take the rows after them.
class StartOfStep {
 public:
  explicit StartOfStep(std::pmr::memory_resource& memory);

  void clear();
  /// Takes in the awake bodies that it does not have yet.
  void keep(const BodyArena& bodies);
  void restore(BodyArena& bodies) const noexcept;

  // These stay where they are until `clear`.
  const double* positions() const { return reinterpret_cast<const double*>(positions_.data()); }
  const double* velocities() const { return reinterpret_cast<const double*>(velocities_.data()); }

 private:
  Column<Vec3> positions_;
  Column<Vec3> velocities_;
  Column<Vec3> crossings_;
  Column<double> restTimes_;  // The fused step runs those of sparks.
  // By rigid row.
  Column<Vec3> rotationXyz_;
  Column<double> rotationW_;
  Column<Vec3> spins_;
};

}  // namespace fieldstep::detail
