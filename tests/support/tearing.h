#pragma once

#include "kernel/src/state/world_state.h"

namespace fieldstep::test {

/// Marks the links between those pairs of particles as torn, and no others, whatever their strain.
inline void markTorn(World& world, SoftBodyHandle body, const std::vector<Link>& pairs) {
  const SoftShape shape = world.softShape(body);
  auto torn = std::make_shared<std::vector<std::uint32_t>>();
  for (std::uint32_t link = 0; link < shape.links().size(); ++link) {
    const auto [a, b] = shape.links()[link];
    if (std::count(pairs.begin(), pairs.end(), Link{std::min(a, b), std::max(a, b)}) != 0)
      torn->push_back(link);
  }
  detail::SoftBodyList& list = detail::WorldAccess::edit(world).soft.edit();
  list.inOrder[list.indexOf(body)].torn = torn;
}

}  // namespace fieldstep::test
