// The members of World that deal with pair forces.

#include "kernel/src/pairs/pair_forces.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

std::shared_ptr<const PairLaw> admitPairForce(const WorldData& world, const PairForce& force,
                                              const PairLaw* before = nullptr) {
  return inStandardFloatMode([&] {
    auto law = std::make_shared<const PairLaw>(force, before);
    law->checkWraps(world.settings.periodic, "kind", "cutoff");
    return law;
  });
}

/// Of the bodies as they stand between steps. Sleepers count, since the next step wakes them.
PairSampling samplingNow(const WorldState& world, double time) {
  const BodyArena& bodies = world.bodies;
  return {bodies,
          bodies.positions(),
          ExactPeriods(world.settings.periodic),
          Workers(world.executor),
          time,
          world.settings.dt / world.settings.substeps};
}

}  // namespace

PairForceHandle World::addPairForce(const PairForce& force) {
  WorldState& world = edit();
  std::shared_ptr<const PairLaw> law = admitPairForce(world, force);
  PairForceList& list = world.pairForces.edit();
  list.slots.reserveMore(1);
  list.inOrder.push_back({std::move(law)});
  list.inOrder.back().slot = list.slots.acquire(list.inOrder.size() - 1);
  return list.handleAt(list.inOrder.size() - 1);
}

void World::removePairForce(PairForceHandle force) {
  const std::size_t index = edit().pairForces->indexOf(force);
  PairForceList& list = state_->pairForces.edit();
  eraseInOrder(list.inOrder, list.slots, index);
}

bool World::hasPairForce(PairForceHandle force) const {
  return read().pairForces->slots.contains(force);
}

std::vector<PairForceHandle> World::pairForces() const {
  const PairForceList& list = *read().pairForces;
  std::vector<PairForceHandle> all;
  while (all.size() < list.inOrder.size()) all.push_back(list.handleAt(all.size()));
  return all;
}

const PairForce& World::pairForce(PairForceHandle force) const {
  const PairForceList& list = *read().pairForces;
  return list.inOrder[list.indexOf(force)].law->definition;
}

void World::setPairForce(PairForceHandle force, const PairForce& definition) {
  WorldState& world = edit();
  const std::size_t index = world.pairForces->indexOf(force);
  std::shared_ptr<const PairLaw>& law = world.pairForces.edit().inOrder[index].law;
  law = admitPairForce(world, definition, law.get());
}

void World::netPairForces(MutableVec3View forces) const {
  const WorldState& world = read();
  requireOneEach("forces", forces.size(), world.bodies.size());
  inStandardFloatMode([&] {
    const PairSampling sampling = samplingNow(world, time());
    PairForces sums(defaultArenaMemory());
    sums.resize(sampling.rows());
    world.pairForces->checkBodies(world.bodies);
    sums.enlist(*world.pairForces, sampling);
    sums.sample(sampling);
    for (std::size_t row = 0; row < sampling.rows(); ++row) forces.set(row, sums.forces()[row]);
  });
}

PairTotals World::pairTotals() const {
  const WorldState& world = read();
  return inStandardFloatMode([&] {
    const PairSampling sampling = samplingNow(world, time());
    PairForces sums(defaultArenaMemory());
    world.pairForces->checkBodies(world.bodies);
    sums.enlist(*world.pairForces, sampling);
    return sums.totals(sampling);
  });
}

void World::neighbours(double cutoff, Neighbours& neighbours, std::uint32_t groups) const {
  const WorldState& world = read();
  inStandardFloatMode([&] {
    checkRange("cutoff", cutoff);
    checkCutoffFits("cutoff", cutoff, world.settings.periodic);
    findNeighbours(samplingNow(world, time()), cutoff, groups, neighbours);
  });
}

}  // namespace fieldstep
