#include "fieldstep/array_stepper.h"

#include "kernel/src/host/stepper_state.h"
#include "kernel/src/motion/world_gravity.h"
#include "kernel/src/state/world_state.h"
#include "kernel/src/step/step.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/support/scoped_flag.h"

namespace fieldstep {

using namespace detail;

namespace {

const GravityField& unowned(const GravityField& field) {
  if (field.owner)
    throw ParameterError("owner", "must be null, since a stepper has no bodies of its own");
  return field;
}

/// An owned field, converted to world space at its owner's pose and left without an owner.
GravityField leftBehind(GravityField field, const Pose& ownerPose) {
  const Pose pose = composed(ownerPose, {field.position, field.rotation});
  field.position = pose.position;
  field.rotation = pose.rotation;
  for (Collider& collider : field.colliders) collider.offset = composed(ownerPose, collider.offset);
  field.owner = {};
  return field;
}

template <class Work>
void onHostRows(StepperState& stepper, const HostBodies& bodies, HostCall call,
                const HostArray& output, Work work) {
  const ScopedFlag inUse(FieldListAccess::beingStepped(stepper.fields));
  inStandardFloatMode([&] { work(checkedRows(bodies, call, output, stepper.seenRows)); });
}

}  // namespace

ArrayStepper::ArrayStepper(const WorldSettings& settings)
    : state_(std::make_unique<StepperState>()) {
  setSettings(settings);
}

ArrayStepper::ArrayStepper(const World& world) : ArrayStepper(world.settings()) {
  const WorldState& source = *WorldAccess::peek(world);
  state_->clock = source.clock;
  state_->heldSubsteps = source.heldSubsteps;
  state_->fields = source.fields;
  state_->gravityFields = source.gravityFields;
  for (const GravityEntry& entry : source.gravityFields.inOrder()) {
    if (!entry.owner()) continue;
    inStandardFloatMode([&] {
      const Pose pose = presentPose(source.bodies, source.bodies.rowOf(entry.owner()));
      state_->gravityFields.set(source.gravityFields.handleOf(entry),
                                leftBehind(entry.field(), pose));
    });
  }
}

ArrayStepper::ArrayStepper(ArrayStepper&& other) noexcept = default;
ArrayStepper& ArrayStepper::operator=(ArrayStepper&& other) noexcept = default;
ArrayStepper::~ArrayStepper() = default;

const StepperState& ArrayStepper::read() const {
  if (!state_) throw Error(ErrorCode::InvalidState, "this stepper has been moved from");
  return *state_;
}

StepperState& ArrayStepper::edit() {
  if (FieldListAccess::beingStepped(read().fields)) {
    throw Error(ErrorCode::InvalidState,
                "a stepper cannot be changed or used by a field that it is calling");
  }
  return *state_;
}

WorldSettings ArrayStepper::settings() const { return read().settings; }

void ArrayStepper::setSettings(const WorldSettings& settings) {
  StepperState& stepper = edit();
  checkSettings(settings);
  inStandardFloatMode([&] {
    if (settings.dt != stepper.settings.dt) stepper.clock = {.origin = time()};
  });
  stepper.settings = settings;
}

void ArrayStepper::setExecutor(std::shared_ptr<Executor> executor) {
  if (!executor) throw ParameterError("executor", "is a null pointer");
  edit().executor = std::move(executor);
}

double ArrayStepper::time() const {
  return inStandardFloatMode([&] { return scalar::stepTime(read().clock, read().settings.dt, 0); });
}

int ArrayStepper::substepsTaken() const { return read().substepsTaken; }

void ArrayStepper::setTime(double time) {
  requireFinite("time", time);
  edit().clock = {.origin = time};
}

FieldList& ArrayStepper::fields() {
  read();
  return state_->fields;
}

const FieldList& ArrayStepper::fields() const { return read().fields; }

GravityHandle ArrayStepper::addGravityField(const GravityField& field) {
  return inStandardFloatMode([&] { return edit().gravityFields.add(unowned(field)); });
}

void ArrayStepper::removeGravityField(GravityHandle field) { edit().gravityFields.remove(field); }

bool ArrayStepper::hasGravityField(GravityHandle field) const {
  return read().gravityFields.contains(field);
}

std::vector<GravityHandle> ArrayStepper::gravityFields() const {
  return read().gravityFields.handles();
}

GravityField ArrayStepper::gravityField(GravityHandle field) const {
  return read().gravityFields.at(field).field();
}

void ArrayStepper::setGravityField(GravityHandle field, const GravityField& definition) {
  inStandardFloatMode([&] { edit().gravityFields.set(field, unowned(definition)); });
}

void ArrayStepper::setGravityFieldEnabled(GravityHandle field, bool enabled) {
  edit().gravityFields.setEnabled(field, enabled);
}

void ArrayStepper::setGravityFieldPose(GravityHandle field, const Pose& pose) {
  inStandardFloatMode([&] { edit().gravityFields.setPose(field, pose); });
}

void ArrayStepper::sumForces(const HostBodies& bodies, double time, const HostArray& forces) {
  StepperState& stepper = edit();
  requireFinite("time", time);
  onHostRows(stepper, bodies, HostCall::SumForces, forces,
             [&](const HostRows& rows) { sumHostForces(stepper, rows, time); });
}

void ArrayStepper::gravityAt(const HostBodies& bodies, const HostArray& gravities) {
  StepperState& stepper = edit();
  onHostRows(stepper, bodies, HostCall::GravityAt, gravities,
             [&](const HostRows& rows) { findHostGravity(stepper, rows); });
}

void ArrayStepper::advance(const HostBodies& bodies, std::uint64_t steps) {
  StepperState& stepper = edit();
  onHostRows(stepper, bodies, HostCall::Step, {},
             [&](const HostRows& rows) { advanceHost(stepper, rows, steps, nullptr); });
}

std::uint64_t ArrayStepper::advanceUntil(const HostBodies& bodies, std::uint64_t steps,
                                         const std::atomic<bool>& stop) {
  StepperState& stepper = edit();
  const std::uint64_t before = stepper.clock.ticks;
  onHostRows(stepper, bodies, HostCall::Step, {},
             [&](const HostRows& rows) { advanceHost(stepper, rows, steps, &stop); });
  return stepper.clock.ticks - before;
}

}  // namespace fieldstep
