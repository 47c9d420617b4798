#pragma once

#include <memory>
#include <mutex>

#include "kernel/src/contacts/contact_rules.h"
#include "kernel/src/state/contact_data.h"

namespace fieldstep::detail {

class ContactStep;
class QueryIndex;

/// What a world with ContactData keeps beside it. No result depends on this.
struct ContactState {
  explicit ContactState(std::pmr::memory_resource& memory) : previous(memory) {}

  Census census;

  /// The last step's events are the difference from these to the active contacts.
  ContactLists previous;
  SparkTouches previousTouches;
  bool hasEvents = false;

  std::shared_ptr<ContactStep> step;  ///< Null until the world steps.
  /// Several threads may query at once, and the first brings the index up to date.
  mutable std::mutex queryMutex;
  mutable std::shared_ptr<QueryIndex> queries;
};

/// Makes it, and the ContactData, if need be.
ContactState& contactStateOf(WorldState& world);

}  // namespace fieldstep::detail
