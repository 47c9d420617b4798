#include "kernel/src/soft/tethers.h"

#include <queue>

#include "kernel/src/collision/path.h"
#include "kernel/src/soft/soft_pins.h"

namespace fieldstep::detail {
namespace {

/// On a flat mesh, a path along the edges is up to this many times the straight distance.
constexpr double kZigzag = 1.16;

}  // namespace

/// Dijkstra's search along the links, from all anchors at once.
std::vector<Tethers::Tether> Tethers::find(const SoftTopology& shape,
                                           std::span<const std::uint32_t> anchors,
                                           const SoftTears& tears) {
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
      if (further >= tethers[to].length || tears.isTorn(links[link])) continue;
      tethers[to] = {tethers[from].anchor, further};
      open.emplace(further, to);
    }
  }

  // Use the straight distance, except where it is curved or torn, and must be able to unfold.
  const bool mayBeCurved = shape.form.index() > SoftForm(Block{}).index() || tears.list();
  for (std::size_t index = 0; index < tethers.size(); ++index) {
    Tether& tether = tethers[index];
    if (tether.length == kInfinity) continue;
    const double straight = lengthOf(shape.points[index] - shape.points[tether.anchor]);
    if (!mayBeCurved || tether.length <= straight * kZigzag) tether.length = straight;
  }
  return tethers;
}

void Tethers::update(const BodyArena& bodies, const SoftBodyList::Entry& entry,
                     std::span<const Pin> pins, const SoftTears& tears) {
  wanted_.clear();
  for (const Pin& pin : pins.first(entry.tethers ? pins.size() : 0)) {
    if (!isOnDynamicBody(bodies, pin))
      wanted_.push_back(static_cast<std::uint32_t>(pin.particleId - entry.firstId));
  }
  if (wanted_.empty() || (shape_ && &SoftTopology::of(*shape_) == &entry.topology() &&
                          anchors_ == wanted_ && torn_ == tears.list()))
    return;
  shape_.reset();
  tethers_ = find(entry.topology(), wanted_, tears);
  anchors_ = wanted_;
  torn_ = tears.list();
  shape_ = entry.shape;
}

void Tethers::pull(const SoftNodes& nodes, double h, const Workers& workers) const {
  if (wanted_.empty()) return;
  workers.forEach(tethers_.size(), 4, [&](std::size_t node) {
    const auto [anchor, length] = tethers_[node];
    const Vec3 offset = nodes.position(node) - nodes.position(anchor);
    if (dot(offset, offset) <= length * length || nodes.inverseMass(node) == 0) return;
    // Along where it lay as the cycle began, it does no work on a swing.
    const Vec3 before = offset - (nodes.velocity(node) - nodes.velocity(anchor)) * h;
    const double distance = lengthOf(offset);
    const double along = dot(before, offset);
    const bool isAlike = along > 0.9 * distance * distance;
    const Vec3 move =
        (isAlike ? before * (distance / along) : offset / distance) * (length - distance);
    nodes.add(kPosition, node, move);
    nodes.add(kVelocity, node, move / h);
  });
}

}  // namespace fieldstep::detail
