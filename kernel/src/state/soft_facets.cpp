#include "kernel/src/state/soft_facets.h"

#include <algorithm>
#include <tuple>

#include "geometry/src/bounds_tree.h"

namespace fieldstep::detail {
namespace {

/// Halves them across their widest extent, again and again, between whole branches of the tree.
void gather(std::span<BoundsTree::Item> items) {
  const auto orderAlong = [](double Vec3::*axis) {
    return [axis](const BoundsTree::Item& item) { return std::pair(item.center.*axis, item.rank); };
  };
  if (items.size() <= kSoftLanes)
    return static_cast<void>(std::ranges::sort(items, {}, &BoundsTree::Item::rank));
  Bounds bounds;
  for (const BoundsTree::Item& item : items) bounds.include(item.center);
  const Vec3 extent = bounds.max - bounds.min;
  const auto widest = std::ranges::max(kAxes, {}, [&](double Vec3::*axis) { return extent.*axis; });
  std::size_t branch = kSoftLanes;
  while (branch * kSoftLanes < items.size()) branch *= kSoftLanes;
  const std::size_t half = (items.size() + branch - 1) / branch / 2 * branch;
  std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(half), {},
                           orderAlong(widest));
  gather(items.first(half));
  gather(items.subspan(half));
}

void giveEdgesOwners(std::vector<Facet>& facets) {
  std::vector<std::tuple<Link, std::uint32_t, std::uint32_t>> uses;
  for (std::uint32_t facet = 0; facet < facets.size(); ++facet) {
    for (std::uint32_t index = 0; index < 3; ++index) {
      const auto [from, to] = facets[facet].edge(index);
      if (from != to) uses.emplace_back(Link{std::min(from, to), std::max(from, to)}, facet, index);
    }
  }
  std::sort(uses.begin(), uses.end());
  for (std::size_t at = 0; at < uses.size(); ++at) {
    const auto& [edge, facet, index] = uses[at];
    if (at == 0 || std::get<0>(uses[at - 1]) != edge) facets[facet].ownEdges |= 1U << index;
  }
}

}  // namespace

SoftFacets::SoftFacets(std::span<const Vec3> points, std::span<const Triangle> triangles,
                       std::span<const Link> looseLinks, std::span<const Tetrahedron> tetrahedra) {
  std::vector<Triangle> listed(triangles.begin(), triangles.end());
  for (const auto& [a, b] : looseLinks) listed.push_back({a, b, b});
  std::vector<bool> isJoined(points.size());
  const auto join = [&](const auto& pieces) {
    for (const auto& piece : pieces) {
      for (const std::uint32_t corner : piece) isJoined[corner] = true;
    }
  };
  join(listed);
  join(tetrahedra);
  for (std::uint32_t point = 0; point < points.size(); ++point) {
    if (!isJoined[point]) listed.push_back({point, point, point});
  }

  std::vector<BoundsTree::Item> items(listed.size());
  for (std::uint32_t index = 0; index < items.size(); ++index) {
    items[index].rank = index;
    for (const std::uint32_t corner : listed[index]) items[index].center += points[corner] * 0.25;
  }
  gather(items);

  std::vector<bool> isOwned(points.size());
  for (const BoundsTree::Item& item : items) {
    Facet& facet = all.emplace_back(Facet{listed[item.rank]});
    for (std::size_t index = 0; index < 3; ++index) {
      if (!isOwned[facet.corners[index]]) facet.ownCorners |= 1U << index;
      isOwned[facet.corners[index]] = true;
    }
  }
  giveEdgesOwners(all);
  for (std::uint32_t point = 0; point < points.size(); ++point) {
    if (isOwned[point]) corners.push_back(point);
  }
}

}  // namespace fieldstep::detail
