#pragma once

#include "fields/src/field_plan.h"
#include "fields/src/gravity_plan.h"
#include "kernel/src/host/host_inputs.h"
#include "kernel/src/host/host_sparks.h"
#include "kernel/src/step/substep_watch.h"

namespace fieldstep {
class Executor;
}

namespace fieldstep::detail {

/// Everything behind an ArrayStepper.
struct StepperState {
  WorldSettings settings;
  Clock clock;
  FieldList fields;
  GravityList gravityFields;
  std::shared_ptr<Executor> executor;  ///< Null for the default.
  int substepsTaken = 0;
  HeldSubsteps heldSubsteps;
  bool warnedOfSubsteps = false;

  // Scratch, which only grows.
  FieldPlan plan{defaultArenaMemory()};
  GravityPlan gravityPlan;
  SubstepWatch substepWatch;
  HostInputs inputs;
  HostSparks sparks;
  std::vector<std::uint64_t> seenRows;
  Column<std::uint64_t> ids{
      defaultArenaMemory()};  ///< The picked rows, if there is a list of them.
  Column<Vec3> wrappedPositions{defaultArenaMemory()};
  Column<Vec3> positions{defaultArenaMemory()};
  Column<Vec3> velocities{defaultArenaMemory()};
  Column<Vec3> forces{defaultArenaMemory()};
  Column<Vec3> output{defaultArenaMemory()};
  Column<std::uint32_t> groups{defaultArenaMemory()};
};

// The work of ArrayStepper's calls, in the standard floating-point mode.
void sumHostForces(StepperState& stepper, HostRows rows, double time);
void findHostGravity(StepperState& stepper, const HostRows& rows);
/// `stop` may be null.
void advanceHost(StepperState& stepper, const HostRows& rows, std::uint64_t steps,
                 const std::atomic<bool>* stop);

}  // namespace fieldstep::detail
