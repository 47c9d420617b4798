// RigidBody's listeners, and the delivery of events to them.

#include <algorithm>

#include "facade/src/physics_state.h"

namespace fieldstep {

using namespace detail;

namespace {

int channelOf(BodyEventType type) {
  checkEnum("type", type, BodyEventType::CollisionEnd, "one of the values of BodyEventType");
  return static_cast<int>(type);
}

/// Keeps the state alive, since a listener or its destructor may destroy the body.
std::shared_ptr<BodyState> holding(const BodyState& body) {
  return std::const_pointer_cast<BodyState>(body.shared_from_this());
}

Unsubscribe listen(const BodyState& state, BodyEventType type,
                   std::shared_ptr<Listeners<const BodyEvent&>::Function> call, bool once) {
  const std::shared_ptr<BodyState> body = holding(state);
  Unsubscribe undo = body->listeners.add(body, "listener", std::move(call), channelOf(type), once);
  for (const Registration* in : body->registrations) in->world->events.noteListener(*in);
  return undo;
}

void callListeners(BodyState& body, const Delivery& delivery) {
  // Read `owner` for each listener: an earlier one may move the body. Destroying it ends the loop.
  body.listeners.forEach(channelOf(delivery.type), [&](const auto& listener) {
    BodyEvent event{delivery.type, *body.owner, delivery.collision};
    if (const auto other = delivery.other.lock()) event.collision.other = other->owner;
    listener(event);
  });
}

}  // namespace

void detail::deliver(BodyState& body, Delivery delivery) {
  const std::uint32_t bit = 1U << channelOf(delivery.type);
  if ((body.typesUnderWay & bit) != 0) return body.waiting.push_back(std::move(delivery));

  const auto isSameType = [type = delivery.type](const Delivery& one) { return one.type == type; };
  body.typesUnderWay |= bit;
  try {
    for (;;) {
      callListeners(body, delivery);
      const auto next = std::find_if(body.waiting.begin(), body.waiting.end(), isSameType);
      if (next == body.waiting.end()) break;
      delivery = std::move(*next);
      body.waiting.erase(next);
    }
  } catch (...) {
    std::erase_if(body.waiting, isSameType);
    body.typesUnderWay &= ~bit;
    throw;
  }
  body.typesUnderWay &= ~bit;
}

Unsubscribe RigidBody::on(BodyEventType type, const BodyListener& listener) {
  return listen(read(), type, listener.call_, false);
}

Unsubscribe RigidBody::once(BodyEventType type, const BodyListener& listener) {
  return listen(read(), type, listener.call_, true);
}

void RigidBody::off(BodyEventType type, const BodyListener& listener) {
  holding(read())->listeners.removeEarliest(channelOf(type), listener.call_);
}

void RigidBody::removeAllListeners() { holding(read())->listeners.removeAll(); }
void RigidBody::removeAllListeners(BodyEventType type) {
  holding(read())->listeners.removeAll(channelOf(type));
}
std::size_t RigidBody::listenerCount(BodyEventType type) const {
  return read().listeners.count(channelOf(type));
}
std::size_t RigidBody::listenerCountAll() const { return read().listeners.count(); }
void RigidBody::emit(BodyEventType type) { deliver(*holding(read()), {type}); }

}  // namespace fieldstep
