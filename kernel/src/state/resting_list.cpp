#include "kernel/src/state/resting_list.h"

#include <new>
#include <utility>

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

void RestingList::reserveMore(std::size_t count, std::size_t slotCount) {
  if (count == 0) return;
  if (size_ + count >= kNone / 2) throw std::bad_alloc();
  nodes_.reserve(ampleCapacity(nodes_, size_ + count));
  firsts_.reserve(grownCapacity(firsts_.capacity(), slotCount));
  firsts_.resize(std::max(firsts_.size(), slotCount), kNone);
}

RestingList::End& RestingList::firstFor(End end) {
  const Contact& contact = nodes_[end / 2].contact;
  return firsts_[(end % 2 == 0 ? contact.a : contact.b).index];
}

// NOLINTNEXTLINE(bugprone-exception-escape): the room has been made.
void RestingList::add(const Contact& contact) noexcept {
  if (firstFree_ == kNone) {
    firstFree_ = static_cast<Place>(nodes_.size());
    nodes_.emplace_back();
  }
  const Place place = std::exchange(firstFree_, nodes_[firstFree_].links[0].next);
  nodes_[place].contact = contact;
  nodes_[place].contact.pressed = {};
  nodes_[place].arrival = ++arrivals_;
  for (const End end : {2 * place, 2 * place + 1}) {
    const End next = std::exchange(firstFor(end), end);
    linkAt(end) = {kNone, next};
    if (next != kNone) linkAt(next).previous = end;
  }
  ++size_;
}

void RestingList::remove(Place place) noexcept {
  for (const End end : {2 * place, 2 * place + 1}) {
    const auto [previous, next] = linkAt(end);
    (previous != kNone ? linkAt(previous).next : firstFor(end)) = next;
    if (next != kNone) linkAt(next).previous = previous;
  }
  nodes_[place].arrival = 0;
  nodes_[place].links[0].next = std::exchange(firstFree_, place);
  if (--size_ != 0) return;
  nodes_.clear();
  firstFree_ = kNone;
}

void RestingList::sort(Column<Place>& places) const {
  const auto isEarlier = [&](Place a, Place b) {
    return std::pair(nodes_[a].contact.key(), nodes_[a].arrival) <
           std::pair(nodes_[b].contact.key(), nodes_[b].arrival);
  };
  if (!std::is_sorted(places.begin(), places.end(), isEarlier))
    std::sort(places.begin(), places.end(), isEarlier);
  places.erase(std::unique(places.begin(), places.end()), places.end());
}

Column<RestingList::Place> RestingList::allByKey() const {
  // Several threads may hash a world at once, and its own memory need not allow that.
  Column<Place> places(*std::pmr::new_delete_resource());
  places.reserve(size_);
  forEach([&](Place place) { places.push_back(place); });
  sort(places);
  return places;
}

void RestingList::reserveToCopy(const RestingList& other) {
  nodes_.reserve(grownCapacity(nodes_.capacity(), other.nodes_.size()));
  firsts_.reserve(grownCapacity(firsts_.capacity(), other.firsts_.size()));
}

}  // namespace fieldstep::detail
