#pragma once

#include "fields/src/body_loads.h"
#include "kernel/src/motion/rotation_job.h"
#include "kernel/src/motion/step_job.h"
#include "kernel/src/state/sleep.h"

namespace fieldstep::detail {

struct WorldData;

/// What a field sees of a body.
SampledBody sampledBodyAt(const BodyArena& bodies, std::size_t row);

/// The centre of mass of a body at `pose`, and the reverse.
Vec3 centerOfMassAt(const Pose& pose, Vec3 localCenter);
Pose poseAt(const BodyArena& bodies, std::size_t row);

/// What an angular impulse adds to the spin of the rigid row `at`.
Vec3 spinGain(const RigidArena& rigid, std::size_t at, Vec3 impulse);

/// The centre and rotation of the kinematic row `at`, that many substeps into the coming step, and
/// perhaps half of one more.
Pose kinematicCenterAt(const BodyArena& bodies, std::size_t at, const WorldSettings& settings,
                       int substeps, bool halfway);
/// The same in constant time, given what it is one substep `before`.
Pose nextKinematicCenter(const BodyArena& bodies, std::size_t at, const WorldSettings& settings,
                         int substeps, const Pose& before);

/// All that one step does to rigid bodies besides the fused step, which moves their centres as it
/// moves particles. Use it in the standard floating-point mode.
class RigidStep {
 public:
  explicit RigidStep(std::pmr::memory_resource& memory);

  /// Wakes the sleepers that fields disturb, and samples torques. Returns false if there is nothing
  /// more to do, in this step or in later ones. With `bySubsteps` there always is: `rotate` then
  /// takes one substep, so that contacts can change the spins in between.
  bool begin(WorldData& world, const FieldList& list, bool bySubsteps);
  /// Finds the torques on those that have woken since: with `sampled`, the fields' too.
  void addWoken(const WorldData& world, bool sampled);

  /// N m on that awake rigid row, through the step
  Vec3 torqueAt(std::size_t at) const {
    return job_.torques != nullptr ? job_.torques[at] : Vec3{};
  }

  int substepsPerCall() const { return job_.substeps; }
  /// Rotates a range of the awake rigid rows. Ranges may run in parallel.
  void rotate(const BodyArena& bodies, std::size_t begin, std::size_t end, AbandonFlag abandon,
              Overflow& earliest) const;
  /// Where `rotate` has that row at the start of the coming substep, or halfway through it.
  Quat rotationAt(std::size_t at, int substep, bool halfway) const;
  static void moveKinematicBodies(WorldData& world, Overflow& earliest);
  /// Puts bodies to sleep, which moves rows, and returns them.
  std::span<const BodyHandle> end(WorldData& world);

 private:
  void wakeByFields(WorldData& world, const FieldEntries& fields, double time);

  bool bySubsteps_ = false;
  bool fieldsGiveTorque_ = false;
  bool fieldsAreImpure_ = false;  // Then they must see the bodies in registration order.
  RotationJob job_;
  const RotationKernels* kernels_ = nullptr;
  SleepWatch sleepWatch_;
  Column<Vec3> torques_;
  Column<std::uint32_t> order_;
  Column<BodyHandle> disturbed_;
};

}  // namespace fieldstep::detail
