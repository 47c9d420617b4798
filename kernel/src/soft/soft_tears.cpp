#include "kernel/src/soft/soft_tears.h"

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

void SoftTears::beginStep(const SoftBodyList::Entry& entry) {
  shape_ = &entry.topology();
  fresh_.clear();
  if (list_ == entry.torn) return;
  list_ = nullptr;
  if (entry.torn) cut(*entry.torn);
  list_ = entry.torn;
}

/// Leaves no list, so that it starts afresh if memory runs out.
void SoftTears::cut(std::span<const std::uint32_t> links) {
  if (!std::exchange(list_, nullptr)) {
    elements_ = shape_->elements;
    ends_.clear();
    isLowerEnd_.assign(shape_->points.size(), false);
  }
  std::vector<Link> added;
  for (const std::uint32_t link : links) added.push_back(ascending(shape_->links[link]));
  std::ranges::sort(added);
  for (const Link& link : added) isLowerEnd_[link[0]] = true;
  elements_.cut(added);
  mergeInto(ends_, added, std::less());
}

bool SoftTears::isTorn(Link link) const {
  link = ascending(link);
  return list_ && isLowerEnd_[link[0]] && std::ranges::binary_search(ends_, link);
}

void SoftTears::tear(const SoftNodes& nodes) {
  const double most = 1 + shape_->properties.tearStrain;
  const std::size_t before = fresh_.size();
  for (std::uint32_t index = 0; index < shape_->links.size(); ++index) {
    const auto [a, b] = shape_->links[index];
    const Vec3 rest = (shape_->points[a] - shape_->points[b]) * most;
    const Vec3 span = nodes.position(a) - nodes.position(b);
    if (dot(span, span) > dot(rest, rest) && !isTorn(Link{a, b})) fresh_.push_back(index);
  }
  const auto broken = std::span(fresh_).subspan(before);
  if (broken.empty()) return;
  auto longer = list_ ? *list_ : std::vector<std::uint32_t>();
  mergeInto(longer, broken, std::less());
  cut(broken);
  list_ = std::make_shared<const std::vector<std::uint32_t>>(std::move(longer));
}

}  // namespace fieldstep::detail
