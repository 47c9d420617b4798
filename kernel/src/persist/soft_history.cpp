#include "kernel/src/persist/soft_history.h"

#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

bool hasHistory(const SoftBodyList::Entry& entry) { return entry.torn || entry.pace != SoftPace{}; }

}  // namespace

bool hasSoftHistory(const WorldData& world) {
  return !world.soft->forces.empty() || std::ranges::any_of(world.soft->inOrder, hasHistory);
}

void writeSoftHistory(ByteWriter& out, const WorldData& world) {
  for (const SoftBodyList::Entry& entry : world.soft->inOrder) {
    out(entry.pace.cycles, entry.pace.demand, entry.pace.growth);
    out.counted(entry.tornLinks());
  }
  out(std::uint64_t{world.soft->forces.size()});
  for (const SoftForce& one : world.soft->forces) out(one.a, one.b, one.feature, one.force);
}

void readSoftHistory(ByteReader& in, WorldData& world) {
  SoftBodyList& soft = world.soft.edit();
  for (SoftBodyList::Entry& entry : soft.inOrder) {
    SoftPace& pace = entry.pace;
    in(pace.cycles, pace.demand, pace.growth);
    std::vector<std::uint32_t> torn = in.counted<std::uint32_t>();
    const SoftTopology& shape = entry.topology();
    requireIntact(pace.cycles >= 1 && pace.demand >= 0 && isFinite(pace.demand) &&
                      pace.growth >= 0 && isFinite(pace.growth) &&
                      std::ranges::adjacent_find(torn, std::greater_equal()) == torn.end() &&
                      (torn.empty() ||
                       (torn.back() < shape.links.size() && isFinite(shape.properties.tearStrain))),
                  "soft bodies");
    if (!torn.empty())
      entry.torn = std::make_shared<const std::vector<std::uint32_t>>(std::move(torn));
  }
  const BodyArena& bodies = world.bodies;
  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    SoftForce one;
    in(one.a, one.b, one.feature, one.force);
    one.idA = bodies.ids()[bodies.rowOf(one.a)];
    one.idB = bodies.ids()[bodies.rowOf(one.b)];
    requireIntact(soft.forces.empty() || soft.forces.back().key() < one.key(),
                  "soft bodies' contacts");
    soft.forces.push_back(one);
  }
}

void hashSoftHistory(Hasher& hash, const WorldData& world, const Places& places) {
  for (const SoftBodyList::Entry& entry : world.soft->inOrder) {
    if (!hasHistory(entry)) continue;
    const SoftPace& pace = entry.pace;
    hash.add(HashTag::SoftHistory, places.of(entry.particles->front()), pace.cycles, pace.demand,
             pace.growth, entry.tornLinks().size());
    for (const std::uint32_t link : entry.tornLinks()) hash.add(link);
  }
  for (const SoftForce& one : world.soft->forces)
    hash.add(HashTag::SoftForce, places.of(one.a), places.of(one.b), one.feature, one.force);
}

}  // namespace fieldstep::detail
