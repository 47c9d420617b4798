#include "kernel/src/pairs/multipoles.h"

#include <cmath>

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

/// About their centre of weight, by the parallel axis theorem.
Multipole combined(std::span<const Multipole> parts, const Bounds& bounds) {
  Multipole whole{.center = middleOf(bounds)};
  Vec3 moment;
  for (const Multipole& part : parts) {
    whole.strength += part.strength;
    whole.weight += part.weight;
    moment += (part.center - whole.center) * part.weight;
  }
  if (whole.weight > 0) whole.center += moment / whole.weight;

  for (const Multipole& part : parts) {
    const Vec3 arm = part.center - whole.center;
    const Vec3 own = part.dipole;
    const Vec3 moved = own + arm * part.strength;
    whole.dipole += moved;
    whole.squares += part.squares + Vec3{arm.x * (moved.x + own.x), arm.y * (moved.y + own.y),
                                         arm.z * (moved.z + own.z)};
    whole.products +=
        part.products + Vec3{arm.y * moved.z + arm.z * own.y, arm.z * moved.x + arm.x * own.z,
                             arm.x * moved.y + arm.y * own.x};
    whole.radius = std::max(whole.radius, std::sqrt(dot(arm, arm)) + part.radius);
  }
  Vec3 corner;
  for (const auto axis : kAxes) {
    corner.*axis =
        std::max(bounds.max.*axis - whole.center.*axis, whole.center.*axis - bounds.min.*axis);
  }
  whole.radius = std::min(whole.radius, std::sqrt(dot(corner, corner)));
  return whole;
}

}  // namespace

void findMultipoles(const PointTree& tree, const Site* sites, double openingAngle,
                    Column<Multipole>& multipoles) {
  const std::span<const TreeNode> nodes = tree.nodes();
  resizeAmply(multipoles, nodes.size());
  for (std::size_t index = nodes.size(); index-- != 0;) {
    const TreeNode& node = nodes[index];
    Multipole parts[kLeafPoints];
    std::size_t count = 0;
    if (PointTree::isLeaf(node)) {
      for (const auto& [x, y, z, w] : std::span(sites + node.begin, sites + node.end))
        parts[count++] = {.center = {x, y, z}, .strength = w, .weight = std::abs(w)};
    } else {
      parts[count++] = multipoles[index + 1];
      parts[count++] = multipoles[nodes[index + 1].after];
    }
    Multipole& whole = multipoles[index] = combined({parts, count}, node.bounds);
    // Where charges cancel, the terms that are left out are a greater share of the force.
    const double cancelled = whole.weight > 0 ? 1 - std::abs(whole.strength) / whole.weight : 0;
    const double distance = whole.radius / openingAngle * (1 + cancelled / 2);
    whole.opensWithin = distance * distance;
  }
}

}  // namespace fieldstep::detail
