#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fieldstep/rigid_body_events.h"

namespace fieldstep::detail {

/// One body's listeners. Whoever calls `emit` keeps it alive until that returns.
class Emitter {
 public:
  /// Returns a token for `remove`.
  std::uint64_t add(BodyEventType type, const BodyListener& listener, bool once);
  void remove(std::uint64_t token);
  void removeEarliest(BodyEventType type, const BodyListener& listener);
  void removeAll(BodyEventType type);
  void removeAll();

  std::size_t count(BodyEventType type) const;
  std::size_t count() const { return entries_.size(); }

  /// `body` is read before each listener, since an earlier one may have moved it.
  void emit(BodyEventType type, RigidBody* const& body);

 private:
  struct Entry {
    std::uint64_t token;
    BodyEventType type;
    bool once;
    BodyListener listener;
  };
  using Entries = std::vector<Entry>;

  Entries::iterator firstFrom(std::uint64_t token);
  Entry take(Entries::iterator entry);
  void deliver(BodyEventType type, RigidBody* const& body);

  Entries entries_;  // By token.
  std::uint64_t nextToken_ = 0;
  // By type: the delivery under way, and those that wait for it. Events of a type are all alike.
  std::array<std::size_t, static_cast<int>(BodyEventType::CollisionEnd) + 1> unfinished_{};
};

/// Throws ParameterError.
void checkEventType(BodyEventType type);

}  // namespace fieldstep::detail
