#include "kernel/src/soft/tethers.h"

#include <queue>

#include "kernel/src/collision/path.h"
#include "kernel/src/soft/soft_pins.h"

namespace fieldstep::detail {
namespace {

/// On a flat mesh, a path along the edges is up to this many times the straight distance.
constexpr double kZigzag = 1.16;

/// Dijkstra's search along the links, from all anchors at once.
std::vector<Tether> findTethers(const SoftTopology& shape, std::span<const std::uint32_t> anchors) {
  const auto links = std::span(shape.links).first(shape.firstBendingLink);
  const ListsByParticle linksAt = ListsByParticle::of<2>(shape.points.size(), links);
  std::vector<Tether> tethers(shape.points.size());
  using Reached = std::pair<double, std::uint32_t>;
  std::priority_queue<Reached, std::vector<Reached>, std::greater<>> open;
  for (const std::uint32_t anchor : anchors) {
    tethers[anchor] = {anchor, 0};
    open.emplace(0, anchor);
  }
  while (!open.empty()) {
    const auto [way, from] = open.top();
    open.pop();
    if (way > tethers[from].length) continue;
    for (const std::uint32_t link : linksAt[from]) {
      const std::uint32_t to = links[link][links[link][0] == from ? 1 : 0];
      const double further = way + lengthOf(shape.points[to] - shape.points[from]);
      if (further >= tethers[to].length) continue;
      tethers[to] = {tethers[from].anchor, further};
      open.emplace(further, to);
    }
  }

  // Use the straight distance, except where a mesh is curved and must be able to unfold.
  const bool mayBeCurved = std::holds_alternative<TriangleMesh>(shape.form);
  for (std::size_t index = 0; index < tethers.size(); ++index) {
    Tether& tether = tethers[index];
    if (tether.length == kInfinity) continue;
    const double straight = lengthOf(shape.points[index] - shape.points[tether.anchor]);
    if (!mayBeCurved || tether.length <= straight * kZigzag) tether.length = straight;
  }
  return tethers;
}

}  // namespace

std::span<const Tether> TetherCache::of(const BodyArena& bodies, const SoftRoster::Body& body) {
  const SoftBodyList::Entry& entry = *body.entry;
  if (!entry.tethers) return {};
  anchors_.clear();
  for (const Pin& pin : body.pins) {
    if (!isOnDynamicBody(bodies, pin))
      anchors_.push_back(static_cast<std::uint32_t>(pin.particleId - entry.firstId));
  }
  if (anchors_.empty()) return {};

  if (entry.slot >= bySlot_.size()) bySlot_.resize(entry.slot + std::size_t{1});
  Known& known = bySlot_[entry.slot];
  if (!known.shape || &SoftTopology::of(*known.shape) != &entry.topology() ||
      known.anchors != anchors_) {
    known = {entry.shape, anchors_, findTethers(entry.topology(), anchors_)};
  }
  return known.tethers;
}

}  // namespace fieldstep::detail
