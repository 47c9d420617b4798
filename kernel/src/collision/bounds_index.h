#pragma once

#include "geometry/src/bounds_tree.h"
#include "kernel/src/collision/layered_index.h"

namespace fieldstep::detail {

/// Boxes, found by their bounds. They may have no end. It uses the ordinary heap.
class BoxTree {
 public:
  BoxTree() = default;
  explicit BoxTree(std::pmr::memory_resource& /*unused*/) {}

  void reserve(std::size_t count) {
    items_.reserve(count);
    tree_.reserve(count);
  }
  void clear() { items_.clear(); }
  void add(const Bounds& bounds, std::uint32_t label) {
    const Vec3 center = middleOf(bounds);
    items_.push_back({bounds, center - center == Vec3{} ? center : Vec3{}, label});
  }
  /// Must follow any change.
  void build() { tree_.build(items_); }

  /// Calls `visit(label)`, in no set order, for each box whose bounds `wanted` admits.
  template <class Wanted, class Visit>
  void forEach(Wanted wanted, Visit visit) const {
    tree_.forEach(wanted, [&](std::uint32_t item) {
      if (wanted(items_[item].bounds)) visit(items_[item].rank);
    });
  }

 private:
  std::vector<BoundsTree::Item> items_;
  BoundsTree tree_;
};

/// A changing set of keys, found by their bounds. It uses the ordinary heap.
class BoundsIndex : public LayeredIndex<BoxTree> {
 public:
  BoundsIndex() : LayeredIndex(*std::pmr::new_delete_resource()) {}

  /// `boundsOf(key)` must stay the same while the key is in the set.
  template <class BoundsOf>
  void settle(BoundsOf boundsOf) {
    LayeredIndex::settle([&](BoxTree& tree, std::span<const std::uint32_t> keys) {
      tree.clear();
      for (std::uint32_t index = 0; index < keys.size(); ++index)
        tree.add(boundsOf(keys[index]), index);
      tree.build();
    });
  }

  /// Calls `visit(key)`, in no set order, for each whose bounds `wanted` admits.
  template <class Wanted, class Visit>
  void forEach(Wanted wanted, Visit visit) const {
    LayeredIndex::forEach([&](const BoxTree& tree, auto found) { tree.forEach(wanted, found); },
                          visit);
  }
};

}  // namespace fieldstep::detail
