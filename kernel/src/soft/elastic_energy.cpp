#include "kernel/src/soft/elastic_energy.h"

#include "kernel/src/soft/soft_pace.h"
#include "kernel/src/soft/soft_tears.h"

namespace fieldstep::detail {

double elasticEnergyOf(const WorldState& world) {
  const BodyArena& bodies = world.bodies;
  NodePack pack;
  SoftTears tears;
  double energy = 0;
  for (const SoftBodyList::Entry& entry : world.soft->inOrder) {
    const SoftTopology& shape = entry.topology();
    tears.beginStep(entry);
    pack.layOut(tears.elements(), shape.points.size(), 1);
    double mobility = 0;
    for (std::size_t at = 0; at < shape.points.size(); ++at) {
      const std::size_t row = bodies.rowOf((*entry.particles)[at]);
      pack.nodesOf(0).set(kPosition, at, bodies.positions()[row]);
      mobility = std::max(mobility, inverseOrZero(bodies.masses()[row]) * shape.massOf(at));
    }
    const SoftPlan plan(shape, entry.pace, mobility, CycleLimits::of(world.settings));
    for (std::size_t group = 0; group < kStiffnessGroups; ++group)
      pack.setGroup(0, group, plan.stiffness[group], 0);
    pack.findForces({});
    for (const auto& ofGroup : pack.tally().energy) energy += ofGroup[0];
  }
  return energy;
}

}  // namespace fieldstep::detail
