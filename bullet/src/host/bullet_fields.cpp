#include "fieldstep/bullet_fields.h"

#include <utility>

#include "bullet/src/host/fields_state.h"
#include "bullet/src/precision.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/scoped_flag.h"

namespace fieldstep {

using namespace detail;

namespace {

GravityField ownedBy(BodyHandle owner, GravityField field) {
  if (field.owner)
    throw ParameterError("owner", "must be null: pass a Bullet object as the owner instead");
  field.owner = owner;
  return field;
}

}  // namespace

BulletFields::BulletFields(btDiscreteDynamicsWorld& world, const World* source,
                           std::size_t scalarBytes) {
  requireHostPrecision(scalarBytes);
  requireLibraryPrecision();
  state_ = std::make_unique<BulletFieldsState>(
      world, source != nullptr ? ArrayStepper(*source) : ArrayStepper());
  if (source == nullptr) return;
  GravityList& list = state_->gravity.list;
  list = WorldAccess::peek(*source)->gravityFields;
  for (const GravityHandle field : list.handles()) {
    if (list.at(field).owner())
      inStandardFloatMode([&] { list.set(field, state_->stepper.gravityField(field)); });
  }
}

BulletFields::~BulletFields() = default;

BulletFieldsState& BulletFields::edit() {
  if (state_->isApplying) {
    throw Error(ErrorCode::InvalidState,
                "a BulletFields cannot be changed or applied by code that it is calling");
  }
  return *state_;
}

void BulletFields::apply(double timeStep) noexcept {
  try {
    const ScopedFlag applying(edit().isApplying);
    inStandardFloatMode([&] { applyBulletSubstep(*state_, timeStep); });
  } catch (...) {
    keepFailure(*state_);
  }
}

void BulletFields::rethrowFailure() {
  if (edit().failure) std::rethrow_exception(std::exchange(state_->failure, nullptr));
}

void BulletFields::setBodyGroups(std::function<std::uint32_t(const btRigidBody&)> groupsOf) {
  edit().groupsOf = std::move(groupsOf);
}

void BulletFields::setExecutor(std::shared_ptr<Executor> executor) {
  edit().stepper.setExecutor(executor);
  state_->executor = std::move(executor);
}

double BulletFields::time() const { return state_->stepper.time(); }
void BulletFields::setTime(double time) { edit().stepper.setTime(time); }

FieldList& BulletFields::fields() { return state_->stepper.fields(); }
const FieldList& BulletFields::fields() const { return state_->stepper.fields(); }

GravityHandle BulletFields::addGravityField(const GravityField& field) {
  return inStandardFloatMode([&] { return edit().gravity.list.add(ownedBy({}, field)); });
}

GravityHandle BulletFields::addGravityField(const btCollisionObject& owner,
                                            const GravityField& field) {
  HostGravity& gravity = edit().gravity;
  return inStandardFloatMode(
      [&] { return gravity.list.add(ownedBy(gravity.enrol(owner), field)); });
}

void BulletFields::setGravityFieldOwner(GravityHandle field, const btCollisionObject* owner) {
  HostGravity& gravity = edit().gravity;
  GravityField definition = gravityField(field);
  definition.owner = owner != nullptr ? gravity.enrol(*owner) : BodyHandle{};
  inStandardFloatMode([&] { gravity.list.set(field, definition); });
}

void BulletFields::removeGravityField(GravityHandle field) { edit().gravity.list.remove(field); }

bool BulletFields::hasGravityField(GravityHandle field) const {
  return state_->gravity.list.contains(field);
}

std::vector<GravityHandle> BulletFields::gravityFields() const {
  return state_->gravity.list.handles();
}

GravityField BulletFields::gravityField(GravityHandle field) const {
  GravityField definition = state_->gravity.list.at(field).field();
  definition.owner = {};
  return definition;
}

void BulletFields::setGravityField(GravityHandle field, const GravityField& definition) {
  GravityList& list = edit().gravity.list;
  inStandardFloatMode([&] { list.set(field, ownedBy(list.at(field).owner(), definition)); });
}

void BulletFields::setGravityFieldEnabled(GravityHandle field, bool enabled) {
  edit().gravity.list.setEnabled(field, enabled);
}

void BulletFields::setGravityFieldPose(GravityHandle field, const Pose& pose) {
  inStandardFloatMode([&] { edit().gravity.list.setPose(field, pose); });
}

}  // namespace fieldstep
