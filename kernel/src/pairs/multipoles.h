#pragma once

#include "kernel/src/pairs/point_tree.h"

namespace fieldstep::detail {

/// Fills `multipoles`, with one for each of the tree's nodes. A site's w is its strength. A node
/// opens for targets from which its radius looks wider than that angle.
void findMultipoles(const PointTree& tree, const Site* sites, double openingAngle,
                    Column<Multipole>& multipoles);

}  // namespace fieldstep::detail
