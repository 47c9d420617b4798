#pragma once

#include <span>

#include "fieldstep/body.h"
#include "kernel/src/motion/step_job.h"
#include "kernel/src/step/substeps.h"
#include "kernel/src/threads/workers.h"

namespace fieldstep::detail {

/// Contacts within a step: the kernel's own, or another engine's. The step moves and rotates the
/// awake bodies through each substep as if they were free, and this corrects those that met
/// something. Its calls come in this order, in the standard floating-point mode.
class ContactResolver {
 public:
  virtual ~ContactResolver() = default;

  /// The least substeps that the step should try.
  virtual int firstTry() { return 0; }
  /// Opens each attempt at the step.
  virtual void begin(const Workers& /*workers*/) {}
  /// After `begin`, if the fused step is to bounce sparks.
  virtual const SparkJob* sparks() const { return nullptr; }
  virtual bool canStartOver() const { return false; }
  /// False if `review` will ask for nothing.
  virtual bool mayFallShort() const { return false; }

  /// Comes before each substep's free motion. Bodies that it wakes take the rows after those that
  /// were awake.
  virtual void prepare(int substep) = 0;
  /// After the first `prepare`, it may take bodies that meet no other through the whole step. It
  /// returns their rows, in order.
  virtual std::span<const RowRange> stepIsolated(const StepJob& /*job*/, Overflow& /*earliest*/) {
    return {};
  }
  /// Likewise: in order, awake rows that nothing will meet or move but the fused step.
  virtual std::span<const RowRange> freeRows() { return {}; }
  virtual void beforeFreeMotion() {}
  /// Comes after each substep's free motion, and may wake bodies too.
  virtual void resolve(int substep, Overflow& earliest) = 0;

  /// What the attempt should have had. If that is more, the step puts the bodies back, leaves the
  /// woken ones awake, and begins again.
  virtual SubstepNeed review() { return {}; }
  /// The last call that may throw. Kinematic bodies have not yet moved.
  virtual void finish() {}
  /// The step is whole. Moves rows, and returns the bodies that fell asleep.
  virtual std::span<const BodyHandle> putToSleep() = 0;

  /// Whether it serves every rigid body, and not just the balls. It then runs all their sleep
  /// timers, and they rotate before it resolves, so that a support can hold a torque.
  virtual bool servesAllShapes() const { return false; }
};

}  // namespace fieldstep::detail
