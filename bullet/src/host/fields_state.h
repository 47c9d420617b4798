#pragma once

#include <exception>

#include "bullet/src/host/host_gravity.h"
#include "bullet/src/host/weight_ledger.h"
#include "fieldstep/array_stepper.h"

namespace fieldstep::detail {

/// Everything behind a BulletFields.
struct BulletFieldsState {
  BulletFieldsState(btDiscreteDynamicsWorld& host, ArrayStepper start)
      : world(host), stepper(std::move(start)), gravity(host) {}

  btDiscreteDynamicsWorld& world;
  ArrayStepper stepper;  ///< For the force fields and the clock. Its gravity fields have no owners.
  HostGravity gravity;
  WeightLedger weights;
  GroupsOfBody groupsOf;
  std::shared_ptr<Executor> executor;  ///< Null for the default.
  std::exception_ptr failure;
  bool hasWarned = false;
  bool isApplying = false;

  // Scratch, which only grows.
  ArrayStepper rehearsal;  ///< Takes a substep of copies of the bodies, where fields are stiff.
  std::uint64_t rehearsedRevision = 0;  ///< Of the fields that it has.
  Column<Vec3> rehearsed[2]{Column<Vec3>(defaultArenaMemory()), Column<Vec3>(defaultArenaMemory())};
  BodyBatch batch;
  Column<Vec3> forces{defaultArenaMemory()};
  std::vector<Vec3> torques;
  std::vector<FieldGravity> gravities;
  std::vector<FieldGravity> formerGravities;
};

/// Keeps the exception that is being handled, unless there is an earlier one.
void keepFailure(BulletFieldsState& state) noexcept;

/// The work of BulletFields::apply, in the standard floating-point mode.
void applyBulletSubstep(BulletFieldsState& state, double timeStep);

}  // namespace fieldstep::detail
