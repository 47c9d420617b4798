#pragma once

#include "kernel/src/state/collider_store.h"
#include "kernel/src/state/spark_touch.h"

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
  SparkTouches touches;  ///< Of the last step. A snapshot's bytes hold them as active contacts.

  /// How many substeps the next step tries first, if that is more than the least. Otherwise 0.
  int substeps = 0;

  /// By key.
  template <class Visit>
  void forEach(ContactList ContactLists::*kind, Visit visit) const {
    if (kind == &ContactLists::pairs || touches.empty())
      return forEachByKey(active.*kind, resting.*kind, visit);
    forEachByKey(withTouches(active.fixed, touches, false), resting.fixed, visit);
  }
  /// The pairs, and then the others.
  template <class Visit>
  void forEach(Visit visit) const {
    for (const auto kind : kContactKinds) forEach(kind, visit);
  }

  void reserveToCopy(const ContactData& other);
  ContactData& operator=(const ContactData& other);
};

}  // namespace fieldstep::detail
