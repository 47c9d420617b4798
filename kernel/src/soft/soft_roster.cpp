#include "kernel/src/soft/soft_roster.h"

#include "kernel/src/contacts/in_order.h"

namespace fieldstep::detail {

void SoftRoster::list(const BodyArena& arena, const SoftBodyList& soft, const Workers& workers) {
  bodies.clear();
  patches.clear();
  resizeAmply(bySlot_, soft.slots.size());
  std::uint32_t count = 0;
  for (const SoftBodyList::Entry& entry : soft.inOrder) {
    if (arena.rowOfSlot(entry.particles->front().index) >= arena.awakeCount()) continue;
    const auto index = bySlot_[entry.slot] = static_cast<std::uint32_t>(bodies.size());
    bodies.push_back({&entry, count, soft.pinsOf(entry)});
    for (const std::size_t end = count + entry.particles->size(); count < end;) {
      const auto next = static_cast<std::uint32_t>(std::min(count + Patch::kMostParticles, end));
      patches.push_back({index, std::exchange(count, next), next});
    }
  }

  resizeAmply(rows, count);
  resizeAmply(inverseMasses, count);
  workers.forEach(patches.size(), 2.0 * Patch::kMostParticles, [&](std::size_t index) {
    const auto [body, first, end] = patches[index];
    const BodyHandle* particle =
        bodies[body].entry->particles->data() + (first - bodies[body].first);
    for (std::size_t at = first; at < end; ++at, ++particle) {
      rows[at] = static_cast<std::uint32_t>(arena.rowOfSlot(particle->index));
      inverseMasses[at] = arena.inverseMasses()[rows[at]];
    }
  });
}

}  // namespace fieldstep::detail
