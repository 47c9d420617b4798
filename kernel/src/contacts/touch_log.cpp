#include "kernel/src/contacts/touch_log.h"

#include "kernel/src/contacts/in_order.h"

namespace fieldstep::detail {

void TouchLog::beginStep(const Touches& before) {
  before_ = &before;
  hasLogged_ = false;
}

void TouchLog::logFresh() {
  if (hasLogged_) {
    auto fresh = fresh_.begin();
    std::size_t kept = 0;
    for (Touch& old : logged_) {
      while (fresh != fresh_.end() && kByKey(*fresh, old)) ++fresh;
      if (fresh != fresh_.end() && fresh->key() == old.key()) {
        fresh->pressed += old.pressed;
      } else {
        old.force = {};
        logged_[kept++] = old;
      }
    }
    logged_.resize(kept);
    mergeInto(fresh_, logged_, kByKey);
  }
  logged_.swap(fresh_);
  hasLogged_ = true;
}

void TouchLog::logWoken(const Touches& touches) {
  if (hasLogged_) mergeInto(logged_, touches, kByKey);
}

void TouchLog::endStep(std::initializer_list<const Touches*> others, Touches& previous,
                       Touches& active) {
  if (!hasLogged_) logged_.clear();
  for (const Touches* more : others) mergeInto(logged_, *more, kByKey);
  previous.swap(active);
  active.swap(logged_);
  // The lists trade places, so each needs the room of the longest.
  for (Touches* spare : {&logged_, &fresh_}) spare->reserve(active.capacity());
}

}  // namespace fieldstep::detail
