#include "kernel/src/state/spark_touch.h"

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

ContactList withTouches(const ContactList& contacts, SparkTouches touches, bool forEvents) {
  const auto keyOf = [](const SparkTouch& touch) {
    return std::tuple(touch.sparkId, touch.colliderBodyId, touch.collider);
  };
  std::stable_sort(touches.begin(), touches.end(), [&](const SparkTouch& a, const SparkTouch& b) {
    return std::pair(keyOf(a), +a.isSwept) < std::pair(keyOf(b), +b.isSwept);
  });
  ContactList joined(defaultArenaMemory());
  for (auto touch = touches.begin(); touch != touches.end();) {
    const SparkTouch* first = &*touch;
    double impulse = 0;
    for (; touch != touches.end() && keyOf(*touch) == keyOf(*first); ++touch) {
      impulse += touch->impulse;
      if (touch->substep < first->substep) first = &*touch;
    }
    Contact& contact = joined.emplace_back(first->stored());
    if (!forEvents) continue;
    contact.normal = first->normal;
    contact.pressed = first->normal * impulse;
    contact.point = first->point;
  }
  mergeInto(joined, contacts, kByKey);
  return joined;
}

}  // namespace fieldstep::detail
