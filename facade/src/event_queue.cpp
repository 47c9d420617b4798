#include "facade/src/event_queue.h"

#include <algorithm>

#include "facade/src/physics_state.h"

namespace fieldstep::detail {
namespace {

bool hearsCollisions(const BodyState* body) {
  using enum BodyEventType;
  const auto hears = [&](BodyEventType type) {
    return body->listeners.count(static_cast<int>(type)) != 0;
  };
  return body != nullptr && (hears(CollisionStart) || hears(CollisionStay) || hears(CollisionEnd));
}

BodyEventType typeOf(ContactPhase phase) {
  if (phase == ContactPhase::Start) return BodyEventType::CollisionStart;
  return phase == ContactPhase::Stay ? BodyEventType::CollisionStay : BodyEventType::CollisionEnd;
}

/// As the first body sees it, or else the second.
Collision collisionOf(const ContactEvent& contact, bool asFirst) {
  const ContactSide& own = asFirst ? contact.first : contact.second;
  const ContactSide& other = asFirst ? contact.second : contact.first;
  return {.otherId = other.bodyId,
          .collider = own.collider,
          .otherCollider = other.collider,
          .sensor = contact.sensor,
          .point = contact.point,
          .normal = asFirst ? contact.normal : Vec3{} - contact.normal,  // Negating would give -0.
          .impulse = contact.impulse};
}

}  // namespace

void EventQueue::makeRoom(std::size_t bodyCount) {
  queued_.reserve(grownCapacity(queued_.capacity(), bodyCount));
}

void EventQueue::noteListener(const Registration& in) noexcept {
  if (hearsCollisions(in.body)) listener_ = in.handle;
}

void EventQueue::noteLeaving(const Registration& in) noexcept {
  if (in.id >= firstUnsolvedId_ || in.world->disposed) return;
  if (in.world->isNative && !in.world->store.contacts) return;
  try {
    leavers_.push_back({in.body->weak_from_this(), in.id, in.handle});
  } catch (const std::bad_alloc&) {
    // The other bodies still get their CollisionEnd events, with only this body's id.
  }
}

void EventQueue::noteRestore(const PhysicsState& world, std::span<const Leaver> leavers) noexcept {
  leavers_.assign(leavers.begin(), leavers.end());  // Later ones' ids may be issued again.
  noteSolvedIds(world);
}

void EventQueue::noteSolvedIds(const PhysicsState& world) noexcept {
  firstUnsolvedId_ = world.inOrder.empty() ? 0 : world.inOrder.back().id + 1;
}

bool EventQueue::hasListener(const PhysicsState& world) {
  if (!listener_) return false;
  const Registration* known = world.presentAt(listener_);
  if (known != nullptr && hearsCollisions(known->body)) return true;
  const auto found = std::find_if(world.inOrder.begin(), world.inOrder.end(),
                                  [](const Registration& in) { return hearsCollisions(in.body); });
  listener_ = found != world.inOrder.end() ? found->handle : BodyHandle{};
  return bool(listener_);
}

std::shared_ptr<BodyState> EventQueue::bodyOf(const PhysicsState& world,
                                              const ContactSide& side) const {
  const Registration* in = world.presentAt(side.body);
  if (in != nullptr && in->id == side.bodyId) return in->body->shared_from_this();
  const auto found = std::partition_point(leavers_.begin(), leavers_.end(),
                                          [&](const Leaver& one) { return one.id < side.bodyId; });
  return found != leavers_.end() && found->id == side.bodyId ? found->body.lock() : nullptr;
}

void EventQueue::addCollisions(PhysicsState& world) {
  const auto leaverHears = [](const Leaver& one) { return hearsCollisions(one.body.lock().get()); };
  if (!hasListener(world) && std::none_of(leavers_.begin(), leavers_.end(), leaverHears)) return;

  contacts_.clear();
  world.solver->contactEvents(world.kernel, contacts_);
  std::sort(leavers_.begin(), leavers_.end(),
            [](const Leaver& a, const Leaver& b) { return a.id < b.id; });
  for (const ContactEvent& contact : contacts_) {
    const std::shared_ptr<BodyState> first = bodyOf(world, contact.first);
    const std::shared_ptr<BodyState> second = bodyOf(world, contact.second);
    const BodyEventType type = typeOf(contact.phase);
    if (hearsCollisions(first.get())) {
      queued_.push_back({first, contact.first.bodyId, {type, second, collisionOf(contact, true)}});
    }
    if (hearsCollisions(second.get())) {
      queued_.push_back(
          {second, contact.second.bodyId, {type, first, collisionOf(contact, false)}});
    }
  }
}

void EventQueue::addSleep(PhysicsState& world) {
  if (!world.bodies.rigid().mayHaveUnreportedSleep) return;
  RigidArena& rigid = world.bodies.editRigid();
  const auto older = static_cast<std::ptrdiff_t>(queued_.size());
  for (std::size_t at = 0; at < rigid.size(); ++at) {
    const bool asleep = rigid.modes[at].asleep;
    if (asleep == rigid.modes[at].reportedAsleep) continue;
    if (const Registration& in = world.atRow(rigid.bodyRows[at]); in.body != nullptr) {
      queued_.push_back({in.body->weak_from_this(),
                         in.id,
                         {asleep ? BodyEventType::Sleep : BodyEventType::Wake}});
    }
    rigid.setReportedAsleep(at, asleep);
  }
  rigid.mayHaveUnreportedSleep = false;
  std::sort(queued_.begin() + older, queued_.end(),
            [](const Queued& a, const Queued& b) { return a.bodyId < b.bodyId; });
}

void EventQueue::addStep(PhysicsState& world) {
  noteSolvedIds(world);
  addCollisions(world);
  // A body removed during this step still has its row, so its contacts end in the next step.
  std::erase_if(leavers_, [&](const Leaver& one) { return !world.bodies.contains(one.handle); });
  addSleep(world);
}

void EventQueue::dispatch() {
  while (next_ < queued_.size()) {
    const Queued event = std::move(queued_[next_++]);
    if (const auto body = event.body.lock()) deliver(*body, event.delivery);
  }
  queued_.clear();
  next_ = 0;
}

}  // namespace fieldstep::detail
