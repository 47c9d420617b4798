#include "kernel/src/state/contact_data.h"

namespace fieldstep::detail {

void ContactData::reserveToCopy(const ContactData& other) {
  colliders.reserveToCopy(other.colliders);
  touches.reserve(grownCapacity(touches.capacity(), other.touches.size()));
  for (const auto list : {&ContactData::pairManifolds, &ContactData::surfaceManifolds})
    (this->*list).reserve(grownCapacity((this->*list).capacity(), (other.*list).size()));
  for (const auto kind : kContactKinds) {
    ContactList& own = active.*kind;
    own.reserve(grownCapacity(own.capacity(), (other.active.*kind).size()));
    resting(kind).reserveToCopy(other.resting(kind));
  }
}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): each member allows that.
ContactData& ContactData::operator=(const ContactData& other) {
  colliders.copyFrom(other.colliders);
  active = other.active;
  restingPairs = other.restingPairs;
  restingFixed = other.restingFixed;
  touches = other.touches;
  pairManifolds = other.pairManifolds;
  surfaceManifolds = other.surfaceManifolds;
  substeps = other.substeps;
  return *this;
}

}  // namespace fieldstep::detail
