#pragma once

#include "kernel/src/state/collider_store.h"
#include "kernel/src/state/kept_manifold.h"
#include "kernel/src/state/resting_list.h"
#include "kernel/src/state/spark_touch.h"

namespace fieldstep::detail {

/// What a snapshot holds of colliders and contacts, beside the balls' columns in the arena.
struct ContactData {
  explicit ContactData(std::pmr::memory_resource& memory)
      : active(memory),
        restingPairs(memory),
        restingFixed(memory),
        pairManifolds(memory),
        surfaceManifolds(memory) {}
  ContactData(const ContactData&) = delete;

  ColliderStore colliders;

  // Together these are the contacts. A step first moves those that it can ignore to the resting
  // lists, so no result depends on which list holds one.
  ContactLists active;
  RestingList restingPairs;
  RestingList restingFixed;
  SparkTouches touches;  ///< Of the last step. A snapshot's bytes hold them as active contacts.
  // Of the solids that were awake in the last step: with dynamic bodies, and with the others.
  ManifoldList pairManifolds;
  ManifoldList surfaceManifolds;

  /// How many substeps the next step tries first, if that is more than the least. Otherwise 0.
  int substeps = 0;

  using Kind = ContactList ContactLists::*;

  const RestingList& resting(Kind kind) const {
    return kind == &ContactLists::pairs ? restingPairs : restingFixed;
  }
  RestingList& resting(Kind kind) {
    return kind == &ContactLists::pairs ? restingPairs : restingFixed;
  }
  bool hasContacts() const {
    return !active.empty() || !restingPairs.empty() || !restingFixed.empty() || !touches.empty() ||
           hasManifolds();
  }
  bool hasManifolds() const { return !pairManifolds.empty() || !surfaceManifolds.empty(); }

  /// Those of one kind, by key.
  template <class Visit>
  void forEach(Kind kind, Visit visit) const {
    if (kind == &ContactLists::pairs || touches.empty())
      return resting(kind).forEachByKey(active.*kind, visit);
    restingFixed.forEachByKey(withTouches(active.fixed, touches, false), visit);
  }

  /// The pairs by key, and then the others.
  template <class Visit>
  void forEach(Visit visit) const {
    for (const auto kind : kContactKinds) forEach(kind, visit);
  }

  void reserveToCopy(const ContactData& other);
  ContactData& operator=(const ContactData& other);
};

}  // namespace fieldstep::detail
