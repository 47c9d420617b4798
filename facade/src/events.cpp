// RigidBody's listeners, and the delivery of events to them.

#include "facade/src/objects.h"

namespace fieldstep {

using namespace detail;

namespace {

int channelOf(BodyEventType type) {
  if (type >= BodyEventType::Sleep && type <= BodyEventType::CollisionEnd)
    return static_cast<int>(type);
  throw ParameterError("type", "must be one of the values of BodyEventType");
}

/// A listener, or its destructor, may destroy the body.
std::shared_ptr<BodyState> holding(const BodyState& body) {
  return std::const_pointer_cast<BodyState>(body.shared_from_this());
}

}  // namespace

void detail::deliver(BodyState& body, BodyEventType type) {
  std::size_t& unfinished = body.unfinishedDeliveries[channelOf(type)];
  if (++unfinished > 1) return;
  try {
    for (; unfinished > 0; --unfinished) {
      // A body that is destroyed loses its listeners, and one that is moved has a new address.
      body.listeners.forEach(channelOf(type), [&](const auto& listener) {
        listener({type, *body.owner});
      });
    }
  } catch (...) {
    unfinished = 0;
    throw;
  }
}

Unsubscribe RigidBody::on(BodyEventType type, const BodyListener& listener) {
  return holding(read())->listeners.add(state_, "listener", listener.call_, channelOf(type));
}

Unsubscribe RigidBody::once(BodyEventType type, const BodyListener& listener) {
  return holding(read())->listeners.add(state_, "listener", listener.call_, channelOf(type), true);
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
void RigidBody::emit(BodyEventType type) { deliver(*holding(read()), type); }

}  // namespace fieldstep
