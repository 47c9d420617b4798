// One substep of a Bullet host: wake, gather, sample, and only then push.

#include <algorithm>
#include <utility>

#include "bullet/src/host/fields_state.h"
#include "fields/src/stiffness.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/scoped_flag.h"
#include "layouts/src/support/warn.h"

namespace fieldstep::detail {
namespace {

/// A block this small is still in the cache when its impulses are applied.
constexpr std::size_t kBodiesPerBlock = 4096;

bool fitsBullet(Vec3 v) { return isFinite(fromBullet(toBullet(v))); }

class BulletSubstep {
 public:
  BulletSubstep(BulletFieldsState& state, double time, double timeStep)
      : state_(state), time_(time), timeStep_(timeStep) {}

  void run() {
    const HostGravity::Change change = state_.gravity.look();
    const bool hasGravity = !state_.gravity.list.inOrder().empty();
    const bool pulls = hasGravity || !state_.weights.isEmpty();
    // Note the weights before waking any body: Bullet gave no weight to bodies that were asleep.
    if (pulls) {
      state_.weights.open(bodies_, hasGravity);
    } else {
      state_.weights.skip();
    }
    reserve(pulls);
    if (change != HostGravity::Change::None) wakeWhereGravityChanges(change);

    const ListTraits traits(entries(), time_, time_ + timeStep_);
    bool pushes = !entries().inOrder.empty();
    if (traits.wakesSleepers) pushes = succeeds([&] { wakeWhereFieldsAsk(); });
    if (!pushes && !pulls) return;
    const Stiffness stiffness(entries(), kAllGroups, time_, time_ + timeStep_);

    // Users' code sees all the bodies at once, and may throw before any has been pushed. Thermal
    // noise goes by their rows.
    const std::size_t block =
        callsUsersCode() || stiffness.hasFormulas ? bodies_.size() : kBodiesPerBlock;
    for (std::size_t first = 0; first < bodies_.size(); first += block) {
      batch_.gather(bodies_.subspan(first, std::min(block, bodies_.size() - first)),
                    BodyBatch::Of::Awake, state_.groupsOf);
      if (pulls) state_.gravity.sample(batch_, workers_, state_.gravities);
      rehearses_ =
          pushes && (!stiffness.gyration.isZero() ||
                     outrunsSampling(stiffness, timeStep_, batch_.velocities(), batch_.masses()));
      // A rehearsal needs to know the pull.
      if (pulls && rehearses_) succeeds([&] { giveLoads(false, false, true); });
      pushes = pushes && succeeds([&] { sampleLoads(traits.torque); });
      succeeds([&] { giveLoads(pushes, pushes && traits.torque, pulls && !rehearses_); });
    }
  }

 private:
  bool callsUsersCode() const {
    return state_.groupsOf ||
           std::any_of(entries().inOrder.begin(), entries().inOrder.end(),
                       [](const FieldEntry& entry) { return entry.field.custom != nullptr; });
  }

  const FieldEntries& entries() const { return FieldListAccess::inside(state_.stepper.fields()); }
  ScopedFlag lockFields() const {
    return ScopedFlag(FieldListAccess::beingStepped(state_.stepper.fields()));
  }

  template <class Work>
  bool succeeds(Work work) {
    try {
      work();
      return true;
    } catch (...) {
      keepFailure(state_);
      return false;
    }
  }

  /// Reserves room for every body, asleep or not, so that waking never allocates.
  void reserve(bool pulls) {
    batch_.reserve(bodies_.size());
    state_.forces.resize(bodies_.size());
    if (!pulls) return;
    state_.gravity.reserve(bodies_.size());
    state_.gravities.reserve(state_.forces.capacity());
    state_.formerGravities.reserve(state_.forces.capacity());
  }

  /// Wakes the bodies whose gravity changed. If an owner merely moved, only sleepers are checked,
  /// so that its jitter does not restart the sleep timers of bodies that rest on it.
  void wakeWhereGravityChanges(HostGravity::Change change) {
    const bool edited = change == HostGravity::Change::Edited;
    batch_.gather(bodies_, edited ? BodyBatch::Of::Resting : BodyBatch::Of::Asleep,
                  state_.groupsOf);
    state_.gravity.sample(batch_, workers_, state_.formerGravities);
    state_.gravity.catchUp();
    state_.gravity.sample(batch_, workers_, state_.gravities);
    for (std::size_t row = 0; row < batch_.size(); ++row) {
      if (state_.gravities[row] != state_.formerGravities[row]) batch_.body(row).activate();
    }
  }

  void wakeWhereFieldsAsk() {
    batch_.gather(bodies_, BodyBatch::Of::Resting, state_.groupsOf);
    const ScopedFlag locked = lockFields();
    for (std::size_t row = 0; row < batch_.size(); ++row) {
      if (!wakingLoadOn(batch_.sampled(row), entries(), time_, time_ + timeStep_).isZero())
        batch_.body(row).activate();
    }
  }

  /// Steps copies of the bodies, under their other forces too, and finds the steady forces that
  /// give Bullet the same velocities.
  void rehearse() {
    ArrayStepper& rehearsal = state_.rehearsal;
    const FieldList& fields = state_.stepper.fields();
    if (state_.rehearsedRevision != FieldListAccess::revision(fields)) rehearsal.fields() = fields;
    state_.rehearsedRevision = FieldListAccess::revision(fields);
    rehearsal.setSettings({.dt = timeStep_, .substeps = 1, .gravity = {}});
    rehearsal.setTime(time_);
    if (state_.executor) rehearsal.setExecutor(state_.executor);

    auto& [positions, velocities] = state_.rehearsed;
    for (Column<Vec3>& copy : state_.rehearsed) copy.reserve(state_.forces.capacity());
    positions.assign(batch_.positions(), batch_.positions() + batch_.size());
    velocities.assign(batch_.velocities().begin(), batch_.velocities().end());
    for (std::size_t row = 0; row < batch_.size(); ++row)
      state_.forces[row] = fromBullet(batch_.body(row).getTotalForce());
    HostBodies copies = batch_.arrays();
    copies.positions = positions.data();
    copies.velocities = velocities.data();
    copies.forces = state_.forces.data();
    const ScopedFlag locked = lockFields();
    try {
      rehearsal.step(copies);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::NonFiniteState) throw;  // giveLoads names that body.
    }

    for (std::size_t row = 0; row < batch_.size(); ++row) {
      const Vec3 gain = velocities[row] - batch_.velocities()[row];
      state_.forces[row] = gain * (batch_.mass(row) / timeStep_) - state_.forces[row];
      // Bullet moves a body in a straight line, and so cannot follow a quick swing by itself.
      const Vec3 detour = positions[row] - (batch_.positions()[row] + velocities[row] * timeStep_);
      btRigidBody& body = batch_.body(row);
      if (rehearsal.substepsTaken() > 1 && fitsBullet(detour))
        body.translate(toBullet(detour) * body.getLinearFactor());
    }
  }

  void sampleLoads(bool twists) {
    rehearses_ ? rehearse()
               : state_.stepper.sumForces(batch_.arrays(), time_, state_.forces.data());
    if (!twists) return;
    state_.torques.resize(state_.forces.size());
    const ScopedFlag locked = lockFields();
    for (std::size_t row = 0; row < batch_.size(); ++row)
      state_.torques[row] = torqueOn(batch_.sampled(row), entries(), time_);
  }

  /// Last row first, since the gather has left those bodies in the cache.
  void giveLoads(bool pushes, bool twists, bool pulls) {
    const double h = timeStep_;
    const btRigidBody* spoiled = nullptr;
    for (std::size_t row = batch_.size(); row-- > 0;) {
      if (row >= kBodiesAhead) prefetchForImpulse(batch_.body(row - kBodiesAhead));
      btRigidBody& body = batch_.body(row);
      const Vec3 impulse = pushes ? state_.forces[row] * h : Vec3{};
      const Vec3 twist = twists ? state_.torques[row] * h : Vec3{};
      const Vec3 pull = pulls ? state_.gravities[row].acceleration * batch_.mass(row) : Vec3{};
      if (!fitsBullet(impulse) || !fitsBullet(twist) || !fitsBullet(pull)) {
        spoiled = &body;
        continue;
      }
      if (pushes) body.applyCentralImpulse(toBullet(impulse));
      if (twists) body.applyTorqueImpulse(toBullet(twist));
      if (pulls) state_.weights.setPull(body, pull, state_.gravities[row].replacesWorld);
    }
    if (spoiled == nullptr) return;
    throw Error(ErrorCode::NonFiniteState, "the fields' load on Bullet's collision object " +
                                               std::to_string(spoiled->getWorldArrayIndex()) +
                                               " overflowed or is NaN, and was left out");
  }

  static void prefetchForImpulse(const btRigidBody& body) {
    __builtin_prefetch(&body.getLinearVelocity(), 1);
    __builtin_prefetch(&body.getAngularVelocity(), 1);
    __builtin_prefetch(&body.getLinearFactor().z());
  }

  BulletFieldsState& state_;
  const BulletBodyList bodies_ = nonStaticBodiesOf(state_.world);
  BodyBatch& batch_ = state_.batch;
  const Workers workers_{state_.executor};
  const double time_;
  const double timeStep_;
  bool rehearses_ = false;  // For this block of bodies.
};

std::string describeFailure() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception of unknown type";
  }
}

}  // namespace

void keepFailure(BulletFieldsState& state) noexcept {
  if (state.failure) return;
  state.failure = std::current_exception();
  if (std::exchange(state.hasWarned, true)) return;
  try {
    warn("a Bullet substep went without some fields, as BulletFields::rethrowFailure will tell: " +
         describeFailure());
  } catch (...) {  // The failure is kept all the same.
  }
}

void applyBulletSubstep(BulletFieldsState& state, double timeStep) {
  requirePositive("timeStep", timeStep);
  ArrayStepper& stepper = state.stepper;
  stepper.setSettings({.dt = timeStep});
  const double time = stepper.time();
  stepper.step({});  // Advance the clock first: Bullet takes the substep even if the rest fails.
  BulletSubstep(state, time, timeStep).run();
}

}  // namespace fieldstep::detail
