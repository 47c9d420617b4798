#include "kernel/src/contacts/sparks.h"

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/state/sleep.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

/// s. Falling asleep, and dying asleep, cost more than this much time awake.
constexpr double kShortestSleep = 5;

}  // namespace

/// A sleeper's touches become contacts, which wake it if their collider goes.
void Sparks::handOverSleepers() {
  const BodyArena& bodies = world_.bodies;
  if (restingRevision_ == bodies.restingRevision()) return;
  ContactData& data = world_.contacts.edit();
  const auto sleeps = [&](const SparkTouch& touch) {
    return bodies.contains(touch.spark) &&
           bodies.rowOfSlot(touch.spark.index) >= bodies.awakeCount();
  };
  ofSleepers_.clear();
  for (const SparkTouch& touch : data.touches) {
    if (sleeps(touch)) ofSleepers_.push_back(touch.stored());
  }
  if (ofSleepers_.empty()) return;
  std::ranges::sort(ofSleepers_, kByKey);
  const auto areSame = [](const Contact& a, const Contact& b) { return a.key() == b.key(); };
  ofSleepers_.erase(std::unique(ofSleepers_.begin(), ofSleepers_.end(), areSame),
                    ofSleepers_.end());
  mergeInto(data.active.fixed, ofSleepers_, kByKey);
  std::erase_if(data.touches, sleeps);
}

void Sparks::begin(const SparkKinds& kinds, const Obstacles& obstacles) {
  handOverSleepers();
  // The last step's events are over, so their room can take this one's.
  world_.contactState->hasEvents = false;
  touches_ = &world_.contactState->previousTouches;
  touches_->clear();
  drowsyRows_.clear();
  pushedRows_.clear();
  job_ = {};
  BodyArena& bodies = world_.bodies;
  if (!kinds.hasSparks() || bodies.ballCount() == 0) return;

  const SleepSettings& sleep = world_.ofStep.sleep;
  const LazyColumn<std::uint32_t>& kindOfRow = bodies.ballTraits().kindOfRow;
  job_ = {.kinds = kinds.all().data() + (kindOfRow.varies() ? 0 : kindOfRow.shared()),
          .kindOfRow = kindOfRow.data(),
          .softSlots = bodies.softCount() != 0 ? bodies.softSlots().data() : nullptr,
          .restTimes = sleep.enabled ? bodies.editParticleRestTimes().data() : nullptr,
          .stillSpeed = stillSpeedOf(sleep),
          .timeToSleep = timeToSleep(sleep)};
  beginStep(bodies, obstacles, world_.ofStep, job_);
}

[[gnu::flatten]] void Sparks::report(const SparkTile& tile) {
  const BodyArena& bodies = world_.bodies;
  const std::scoped_lock lock(mutex_);
  forEachTouch(tile, [&](const Touch& touch) {
    const std::size_t row = tile.firstRow + touch.row;
    const PlacedCollider& collider = *touch.collider;
    // Made in place: a copy would wait for its small stores.
    SparkTouch& kept = touches_->emplace_back();
    kept.sparkId = bodies.ids()[row];
    kept.colliderBodyId = collider.bodyId;
    kept.spark = bodies.handleAt(row);
    kept.colliderBody = collider.body;
    kept.collider = collider.index;
    kept.substep = static_cast<std::uint32_t>(touch.hit.substep) & 0x3FFFFFFF;
    kept.isSensor = collider.collider->contact.sensor;
    kept.isSwept = touch.isSwept;
    kept.normal = touch.hit.normal;
    kept.point = touch.hit.point;
    kept.impulse = touch.hit.impulse;
  });
  const auto list = [&](const auto& bits, std::vector<std::uint32_t>& rows) {
    forEachRow(bits, [&](std::size_t row) {
      rows.push_back(static_cast<std::uint32_t>(tile.firstRow + row));
    });
  };
  list(tile.isDrowsy, drowsyRows_);
  list(tile.isPushedOut, pushedRows_);
}

void Sparks::finish() {
  BodyArena& bodies = world_.bodies;
  SparkTouches& ofWorld = world_.contacts.edit().touches;
  drowsy_.clear();
  drowsy_.reserve(ampleCapacity(drowsy_, drowsyRows_.size()));
  // They trade places, so each needs the room of the longer.
  ofWorld.reserve(touches_->capacity());
  ofWorld.swap(*touches_);
  restingRevision_ = bodies.restingRevision();

  for (const std::uint32_t row : pushedRows_) bodies.setRestTime(row, 0);
  const double time = world_.time();
  for (const std::uint32_t row : drowsyRows_) {
    if (world_.emitters->lives.secondsLeft(bodies.handleAt(row), time) < kShortestSleep)
      bodies.setRestTime(row, 0);
  }
  std::erase_if(drowsyRows_, [&](std::uint32_t row) { return bodies.restTime(row) == 0; });
  std::ranges::sort(drowsyRows_);
  for (const std::uint32_t row : drowsyRows_) drowsy_.push_back(bodies.handleAt(row));
}

}  // namespace fieldstep::detail
