#pragma once

#include "kernel/src/state/collider_store.h"
#include "kernel/src/state/contact.h"

namespace fieldstep::detail {

/// What a snapshot holds of colliders and contacts, beside the balls' columns in the arena.
struct ContactData {
  explicit ContactData(std::pmr::memory_resource& memory) : active(memory), resting(memory) {}
  ContactData(const ContactData&) = delete;

  ColliderStore colliders;

  // Together these are the contacts. A step first moves those that it can ignore to `resting`, so
  // no result depends on which list holds one.
  ContactLists active;
  ContactLists resting;

  void reserveToCopy(const ContactData& other);
  ContactData& operator=(const ContactData& other);
};

}  // namespace fieldstep::detail
