#pragma once

#include <span>

#include "fieldstep/body.h"
#include "kernel/src/motion/step_job.h"
#include "kernel/src/threads/workers.h"

namespace fieldstep::detail {

/// Contacts within a step: the kernel's own, or another engine's. The step moves and rotates the
/// awake bodies through each substep as if they were free, and this corrects those that met
/// something. Its calls come in this order, in the standard floating-point mode.
class ContactResolver {
 public:
  virtual ~ContactResolver() = default;

  virtual void begin(const Workers& /*workers*/) {}

  /// Comes before each substep's free motion. Bodies that it wakes take the rows after those that
  /// were awake.
  virtual void prepare(int substep) = 0;
  /// After the first `prepare`, it may take bodies that meet no other through the whole step. It
  /// returns their rows, in order.
  virtual std::span<const RowRange> stepIsolated(const StepJob& /*job*/, Overflow& /*earliest*/) {
    return {};
  }
  /// Comes after each substep's free motion, and may wake bodies too.
  virtual void resolve(int substep, Overflow& earliest) = 0;

  /// The last call that may throw. Kinematic bodies have not yet moved.
  virtual void finish() {}
  /// The step is whole. Moves rows, and returns the bodies that fell asleep.
  virtual std::span<const BodyHandle> putToSleep() = 0;

  /// Whether it serves every rigid body, and not just the balls. It then runs all their sleep
  /// timers, and they rotate before it resolves, so that a support can hold a torque.
  virtual bool servesAllShapes() const { return false; }
};

}  // namespace fieldstep::detail
