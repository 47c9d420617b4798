#include "kernel/src/state/contact_data.h"

namespace fieldstep::detail {

void ContactData::reserveToCopy(const ContactData& other) {
  colliders.reserveToCopy(other.colliders);
  touches.reserve(grownCapacity(touches.capacity(), other.touches.size()));
  for (const auto kind : kContactKinds) {
    for (const auto list : {&ContactData::active, &ContactData::resting}) {
      ContactList& own = this->*list.*kind;
      own.reserve(grownCapacity(own.capacity(), (other.*list.*kind).size()));
    }
  }
}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): each member allows that.
ContactData& ContactData::operator=(const ContactData& other) {
  colliders.copyFrom(other.colliders);
  active = other.active;
  resting = other.resting;
  touches = other.touches;
  substeps = other.substeps;
  return *this;
}

}  // namespace fieldstep::detail
