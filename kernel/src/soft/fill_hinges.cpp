// Tetrahedra that meet at only a node or an edge would swing freely about it.

#include <algorithm>
#include <bit>

#include "kernel/src/soft/fill_stages.h"

namespace fieldstep::detail {
namespace {

/// The lattice's tetrahedra at one node. A set of them has a bit for each.
class NodeStar {
 public:
  using Set = std::uint32_t;

  NodeStar(const FillLattice& lattice, std::uint32_t node) {
    const auto [x, y, z] = lattice.placeOf(node);
    lattice.forEachCell({x - 1, y - 1, z - 1}, {x, y, z}, [&](std::uint32_t cell) {
      for (std::uint32_t which = 0; which < FillLattice::kPerCell; ++which) {
        const std::uint32_t tetrahedron = cell * FillLattice::kPerCell + which;
        const Tetrahedron corners = lattice.cornersOf(tetrahedron);
        if (std::find(corners.begin(), corners.end(), node) == corners.end()) continue;
        for (const std::uint32_t corner : corners) ringAt(corner) |= Set{1} << members.size();
        members.push_back(tetrahedron);
      }
    });
    for (std::size_t member = 0; member < members.size(); ++member) {
      for (const std::uint32_t other : lattice.neighboursOf(members[member])) {
        const auto found = std::lower_bound(members.begin(), members.end(), other);
        if (found != members.end() && *found == other)
          neighbours_[member] |= Set{1} << (found - members.begin());
      }
    }
  }

  /// The fewest of `ring` that join its first group of `chosen` to another, if there is another.
  Set bridgeWithin(Set ring, Set chosen) const {
    chosen &= ring;
    Set group = lowestOf(chosen);
    while (const Set more = beside(group) & chosen & ~group) group |= more;
    if (group == chosen) return 0;

    std::vector<Set> waves;
    Set reached = group;
    while ((beside(reached) & chosen & ~group) == 0) {
      waves.push_back(beside(reached) & ring & ~reached);
      reached |= waves.back();
    }
    Set bridge = 0;
    Set last = chosen & ~group;
    for (; !waves.empty(); waves.pop_back()) {
      last = lowestOf(beside(last) & waves.back());
      bridge |= last;
    }
    return bridge;
  }

  std::vector<std::uint32_t> members;  ///< Ascending. There are at most 32.
  /// By node, those that have it: all for the star's own, and for another those around their edge.
  std::vector<std::pair<std::uint32_t, Set>> rings;

 private:
  static Set lowestOf(Set set) { return set & (~set + 1); }

  Set& ringAt(std::uint32_t node) {
    for (auto& [other, ring] : rings) {
      if (other == node) return ring;
    }
    return rings.emplace_back(node, 0).second;
  }

  Set beside(Set set) const {
    Set all = 0;
    for (; set != 0; set &= set - 1) all |= neighbours_[std::countr_zero(set)];
    return all;
  }

  std::array<Set, 32> neighbours_{};
};

}  // namespace

void stiffenHinges(const FillLattice& lattice, std::vector<bool>& isChosen) {
  std::vector<std::uint32_t> pending;
  std::vector<bool> isPending(lattice.nodeCount());
  const auto addCornersOf = [&](std::uint32_t tetrahedron) {
    for (const std::uint32_t node : lattice.cornersOf(tetrahedron)) {
      if (!isPending[node]) pending.push_back(node);
      isPending[node] = true;
    }
  };
  for (std::uint32_t tetrahedron = 0; tetrahedron < isChosen.size(); ++tetrahedron) {
    if (!isChosen[tetrahedron]) continue;
    for (const std::uint32_t other : lattice.neighboursOf(tetrahedron)) {
      if (other != FillLattice::kNone && !isChosen[other]) addCornersOf(tetrahedron);
    }
  }

  while (!pending.empty()) {
    const NodeStar star(lattice, pending.back());
    isPending[pending.back()] = false;
    pending.pop_back();
    NodeStar::Set chosen = 0;
    for (std::size_t member = 0; member < star.members.size(); ++member) {
      if (isChosen[star.members[member]]) chosen |= NodeStar::Set{1} << member;
    }
    for (const auto& [node, ring] : star.rings) {
      NodeStar::Set bridge = star.bridgeWithin(ring, chosen);
      for (chosen |= bridge; bridge != 0; bridge &= bridge - 1) {
        const std::uint32_t tetrahedron = star.members[std::countr_zero(bridge)];
        isChosen[tetrahedron] = true;
        addCornersOf(tetrahedron);
      }
    }
  }
}

}  // namespace fieldstep::detail
