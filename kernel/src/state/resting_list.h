#pragma once

#include "kernel/src/state/contact.h"

namespace fieldstep::detail {

/// The contacts of one kind that steps ignore. Each is linked to the slots of its two bodies, so
/// adding or taking some costs nothing for the others.
class RestingList {
 public:
  /// A contact's place, which stays until it is removed.
  using Place = std::uint32_t;

  explicit RestingList(std::pmr::memory_resource& memory) : nodes_(memory), firsts_(memory) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const Contact& operator[](Place place) const { return nodes_[place].contact; }

  /// After this, adding that many whose bodies' slots are below `slotCount` cannot fail.
  void reserveMore(std::size_t count, std::size_t slotCount);
  void add(const Contact& contact) noexcept;
  void remove(Place place) noexcept;

  /// Calls `visit(place)` for all, in no set order.
  template <class Visit>
  void forEach(Visit visit) const {
    for (Place place = 0; place < nodes_.size(); ++place) {
      if (nodes_[place].arrival != 0) visit(place);
    }
  }
  /// The same for those that have a body in that slot.
  template <class Visit>
  void forEachOfSlot(std::uint32_t slot, Visit visit) const {
    for (End end = slot < firsts_.size() ? firsts_[slot] : kNone; end != kNone;
         end = linkAt(end).next)
      visit(end / 2);
  }

  /// Calls `visit(contact)` for these and the `others` together, by key.
  template <class Visit>
  void forEachByKey(const ContactList& others, Visit visit) const {
    const Column<Place> places = allByKey();
    auto next = places.begin();
    for (const Contact& contact : others) {
      while (next != places.end() && kByKey((*this)[*next], contact)) visit((*this)[*next++]);
      visit(contact);
    }
    while (next != places.end()) visit((*this)[*next++]);
  }

  /// By key, and those of one key in the order that they were added. Repeats are dropped.
  void sort(Column<Place>& places) const;

  /// After this, assigning `other` cannot fail.
  void reserveToCopy(const RestingList& other);

 private:
  /// A place times 2, plus 1 for side b.
  using End = std::uint32_t;
  static constexpr std::uint32_t kNone = 0xFFFFFFFF;

  struct Link {
    End previous = kNone;
    End next = kNone;
  };

  struct Node {
    Contact contact;
    std::uint64_t arrival = 0;  // It counts from 1. A free node has 0.
    Link links[2];              // In a free node, the first's `next` is the next free place.
  };

  Column<Place> allByKey() const;
  const Link& linkAt(End end) const { return nodes_[end / 2].links[end % 2]; }
  Link& linkAt(End end) { return nodes_[end / 2].links[end % 2]; }
  /// The start of the list that `end` belongs in.
  End& firstFor(End end);

  Column<Node> nodes_;
  Column<End> firsts_;  // By slot.
  Place firstFree_ = kNone;
  std::size_t size_ = 0;
  std::uint64_t arrivals_ = 0;
};

}  // namespace fieldstep::detail
