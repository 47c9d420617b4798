#include "kernel/src/contacts/contact_log.h"

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

void ContactLog::beginStep(const ContactList& before) {
  before_ = &before;
  hasLogged_ = false;
}

void ContactLog::logFresh() {
  if (hasLogged_) {
    auto fresh = fresh_.begin();
    std::size_t kept = 0;
    for (Contact& old : logged_) {
      while (fresh != fresh_.end() && kByKey(*fresh, old)) ++fresh;
      if (fresh != fresh_.end() && fresh->key() == old.key()) {
        fresh->pressed += old.pressed;
      } else {
        old.force = old.torque = {};
        logged_[kept++] = old;
      }
    }
    logged_.resize(kept);
    mergeInto(fresh_, logged_, kByKey);
  }
  logged_.swap(fresh_);
  hasLogged_ = true;
}

void ContactLog::logWoken(const ContactList& contacts) {
  if (hasLogged_) mergeInto(logged_, contacts, kByKey);
}

void ContactLog::endStep(std::initializer_list<const ContactList*> others, ContactList& previous,
                         ContactList& active) {
  if (!hasLogged_) logged_.clear();
  for (const ContactList* more : others) mergeInto(logged_, *more, kByKey);
  previous.swap(active);
  active.swap(logged_);
  // The lists trade places, so each needs the room of the longest.
  for (ContactList* spare : {&logged_, &fresh_}) spare->reserve(active.capacity());
}

}  // namespace fieldstep::detail
