#include "facade/src/emitter.h"

#include <algorithm>

#include "layouts/src/checks.h"

namespace fieldstep::detail {

void checkEventType(BodyEventType type) {
  if (type >= BodyEventType::Sleep && type <= BodyEventType::CollisionEnd) return;
  throw ParameterError("type", "must be one of the values of BodyEventType");
}

std::uint64_t Emitter::add(BodyEventType type, const BodyListener& listener, bool once) {
  if (!*listener.call_) throw ParameterError("listener", "is empty");
  entries_.push_back({nextToken_, type, once, listener});
  return nextToken_++;
}

Emitter::Entries::iterator Emitter::firstFrom(std::uint64_t token) {
  return std::partition_point(entries_.begin(), entries_.end(),
                              [&](const Entry& entry) { return entry.token < token; });
}

/// A listener's destructor may call back in, so it must not run until the list is whole again.
Emitter::Entry Emitter::take(Entries::iterator entry) {
  Entry taken = *entry;
  entries_.erase(entry);
  return taken;
}

void Emitter::remove(std::uint64_t token) {
  const auto entry = firstFrom(token);
  if (entry != entries_.end() && entry->token == token) take(entry);
}

void Emitter::removeEarliest(BodyEventType type, const BodyListener& listener) {
  const auto entry = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& candidate) {
    return candidate.type == type && candidate.listener == listener;
  });
  if (entry != entries_.end()) take(entry);
}

void Emitter::removeAll(BodyEventType type) {
  const Entries alive = entries_;  // As in `take`.
  std::erase_if(entries_, [&](const Entry& entry) { return entry.type == type; });
}

void Emitter::removeAll() { Entries().swap(entries_); }

std::size_t Emitter::count(BodyEventType type) const {
  return std::count_if(entries_.begin(), entries_.end(),
                       [&](const Entry& entry) { return entry.type == type; });
}

void Emitter::emit(BodyEventType type, RigidBody* const& body) {
  std::size_t& unfinished = unfinished_[static_cast<int>(type)];
  if (++unfinished > 1) return;
  try {
    for (; unfinished > 0; --unfinished) deliver(type, body);
  } catch (...) {
    unfinished = 0;
    throw;
  }
}

void Emitter::deliver(BodyEventType type, RigidBody* const& body) {
  // Listeners may change the list, so the place in it is kept as a token.
  const std::uint64_t end = nextToken_;
  for (std::uint64_t next = 0; body != nullptr;) {
    const auto found = firstFrom(next);
    if (found == entries_.end() || found->token >= end) return;
    next = found->token + 1;
    if (found->type != type) continue;
    const Entry entry = found->once ? take(found) : *found;
    (*entry.listener.call_)({type, *body});
  }
}

}  // namespace fieldstep::detail
