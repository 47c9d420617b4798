#include "geometry/src/bounds_tree.h"

#include <utility>

namespace fieldstep::detail {
namespace {

constexpr std::size_t kLeafItems = 4;

}  // namespace

void BoundsTree::build(std::span<Item> items) {
  nodes_.assign(items.empty() ? 0 : 1, {});
  if (!items.empty()) build(0, items, 0);
}

void BoundsTree::build(std::size_t node, std::span<Item> items, std::size_t first) {
  Bounds bounds;
  for (const Item& item : items) bounds.include(item.bounds);
  if (items.size() <= kLeafItems) {
    std::sort(items.begin(), items.end(),
              [](const Item& a, const Item& b) { return a.rank < b.rank; });
    nodes_[node] = {bounds, static_cast<std::uint32_t>(first),
                    static_cast<std::uint32_t>(items.size())};
    return;
  }

  const Vec3 size = bounds.max - bounds.min;
  const auto axis = size.x >= size.y && size.x >= size.z ? &Vec3::x
                    : size.y >= size.z                   ? &Vec3::y
                                                         : &Vec3::z;
  const std::size_t half = items.size() / 2;
  std::nth_element(items.data(), &items[half], items.data() + items.size(),
                   [&](const Item& a, const Item& b) {
                     return std::pair(a.center.*axis, a.rank) < std::pair(b.center.*axis, b.rank);
                   });
  const std::size_t children = nodes_.size();
  nodes_[node] = {bounds, static_cast<std::uint32_t>(children)};
  nodes_.resize(children + 2);
  build(children, items.first(half), first);
  build(children + 1, items.subspan(half), first + half);
}

}  // namespace fieldstep::detail
