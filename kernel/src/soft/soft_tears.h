#pragma once

#include "kernel/src/soft/soft_nodes.h"
#include "kernel/src/state/soft_body_list.h"

namespace fieldstep::detail {

/// One body's broken links through a step, and what is left of its elements.
class SoftTears {
 public:
  using List = std::shared_ptr<const std::vector<std::uint32_t>>;

  /// It works the elements out again only if the body's list is not the one that it knows.
  void beginStep(const SoftBodyList::Entry& entry);
  /// Breaks the links that are stretched too far.
  void tear(const SoftNodes& nodes);

  const List& list() const { return list_; }
  /// The links that have broken in this step, in no order.
  std::span<const std::uint32_t> fresh() const { return fresh_; }
  const SoftElements& elements() const { return list_ ? elements_ : shape_->elements; }

  bool isTorn(Link link) const;
  /// Whether any of its edges is.
  bool isTorn(const Triangle& corners) const {
    return list_ && (isTorn(Link{corners[0], corners[1]}) || isTorn(Link{corners[1], corners[2]}) ||
                     isTorn(Link{corners[2], corners[0]}));
  }

 private:
  void cut(std::span<const std::uint32_t> links);

  const SoftTopology* shape_ = nullptr;
  List list_;
  std::vector<std::uint32_t> fresh_;
  SoftElements elements_;
  std::vector<Link> ends_;  // Sorted, with the lower end first.
  std::vector<bool> isLowerEnd_;
};

}  // namespace fieldstep::detail
