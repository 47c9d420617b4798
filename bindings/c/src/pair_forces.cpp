// Pair forces, and neighbour lists.

#include "bindings/c/src/objects.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

PairForce readPairForce(const fieldstep_pair_force_def* given) {
  const fieldstep_pair_force_def def = readStruct("def", given);
  auto force = cppTwin<PairForce>(def);
  if (def.force != nullptr) force.force = def.force;
  force.constants = readConstants(def.constants, def.constant_count);
  return force;
}

}  // namespace

fieldstep_status fieldstep_pair_force_def_init(fieldstep_pair_force_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_world_add_pair_force(fieldstep_world world,
                                                const fieldstep_pair_force_def* def,
                                                fieldstep_pair_force* force) {
  return changing(world,
                  [&](World& it) { giveIfWanted(force, it.addPairForce(readPairForce(def))); });
}

fieldstep_status fieldstep_world_remove_pair_force(fieldstep_world world,
                                                   fieldstep_pair_force force) {
  return changing(world, [&](World& it) { it.removePairForce(toCpp(force)); });
}

fieldstep_status fieldstep_world_pair_forces(fieldstep_world world, fieldstep_pair_force* forces,
                                             size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    giveAll(ListOutput("forces", forces, capacity, count), it.pairForces());
  });
}

fieldstep_status fieldstep_pair_force_get(fieldstep_world world, fieldstep_pair_force force,
                                          fieldstep_pair_force_def* def) {
  return reading(world, [&](const World& it) {
    const PairForce& own = it.pairForce(toCpp(force));
    StructOutput("def", def).set(cTwin(own, fieldstep_pair_force_def{.force = own.force.c_str()}));
  });
}

fieldstep_status fieldstep_pair_force_constants(fieldstep_world world, fieldstep_pair_force force,
                                                fieldstep_constant* constants, size_t capacity,
                                                size_t* count) {
  return reading(world, [&](const World& it) {
    const auto& own = it.pairForce(toCpp(force)).constants;
    auto next = own.begin();
    ListOutput("constants", constants, capacity, count).fill(own.size(), [&](std::size_t) {
      const auto& [name, value] = *next++;
      return fieldstep_constant{name.c_str(), value};
    });
  });
}

fieldstep_status fieldstep_pair_force_set(fieldstep_world world, fieldstep_pair_force force,
                                          const fieldstep_pair_force_def* def) {
  return changing(world, [&](World& it) { it.setPairForce(toCpp(force), readPairForce(def)); });
}

fieldstep_status fieldstep_world_net_pair_forces(fieldstep_world world, double* forces,
                                                 size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    const ListOutput output("forces", itemsOf<Vec3>("forces", forces, capacity).data(), capacity,
                            count);
    std::vector<Vec3> all(it.bodyCount());
    if (capacity != 0) it.netPairForces(all);
    output.fill(all.size(), [&](std::size_t row) { return all[row]; });
  });
}

fieldstep_status fieldstep_world_pair_totals(fieldstep_world world, double* energy,
                                             double* virial) {
  return reading(world, [&](const World& it) {
    double& ownEnergy = required("energy", energy);
    double& ownVirial = required("virial", virial);
    const PairTotals totals = it.pairTotals();
    ownEnergy = totals.energy;
    ownVirial = totals.virial;
  });
}

fieldstep_status fieldstep_world_neighbours(fieldstep_world world, double cutoff, uint32_t groups,
                                            uint64_t* starts, size_t room, uint32_t* rows,
                                            size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    const std::span ownStarts = arrayOf("starts", starts, room);
    const ListOutput ownRows("rows", rows, capacity, count);
    Neighbours found;
    it.neighbours(cutoff, found, groups);
    std::copy_n(found.starts.begin(), std::min(room, found.starts.size()), ownStarts.begin());
    ownRows.fill(found.rows.size(), [&](std::size_t at) { return found.rows[at]; });
  });
}
