#include "kernel/src/soft/soft_roster.h"

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

constexpr std::size_t kMostRowsInRuns = std::size_t{1} << 30;

}  // namespace

void SoftRoster::readRows(const BodyArena& arena, Patch& patch) {
  const Body& body = bodies[patch.body];
  const BodyHandle* particles = body.entry->particles->data() + (patch.first - body.first);
  const std::size_t firstRow = arena.rowOfSlot(particles->index);
  bool isRun = true;
  for (std::size_t at = 0; at < patch.end - patch.first; ++at) {
    const std::size_t row = arena.rowOfSlot(particles[at].index);
    rows[patch.first + at] = static_cast<std::uint32_t>(row);
    inverseMasses[patch.first + at] = arena.inverseMasses()[row];
    isRun &= row == firstRow + at;
  }
  patch.isRun = isRun;
}

void SoftRoster::list(const BodyArena& arena, const SoftBodyList& soft, const Workers& workers) {
  auto freeSerial = static_cast<std::uint32_t>(patches.size());  // No body sleeps in mid-step.
  bodies.clear();
  patches.clear();
  std::uint32_t count = 0;
  for (const SoftBodyList::Entry& entry : soft.inOrder) {
    if (arena.rowOfSlot(entry.particles->front().index) >= arena.awakeCount()) continue;
    Listing& listing = bySlot_[entry.slot];
    listing.index = static_cast<std::uint32_t>(bodies.size());
    bodies.push_back({&entry, &entry.topology(), count, entry.particles->size(), patches.size(),
                      soft.pinsOf(entry), listing.isIsolated});
    std::uint32_t serial = listing.firstSerial.value_or(freeSerial);
    listing.firstSerial = serial;
    for (const std::size_t end = count + entry.particles->size(); count < end;) {
      const auto next = static_cast<std::uint32_t>(std::min(count + kRunParticles, end));
      patches.push_back({listing.index, std::exchange(count, next), next, serial++});
    }
    freeSerial = std::max(freeSerial, serial);
  }

  resizeAmply(rows, count);
  resizeAmply(inverseMasses, count);
  workers.forEach(patches.size(), 2.0 * kRunParticles,
                  [&](std::size_t index) { readRows(arena, patches[index]); });
  for (const Patch& patch : patches) {
    Body& body = bodies[patch.body];
    body.isRun &= patch.isRun && rows[patch.first] < kMostRowsInRuns &&
                  rows[patch.first] == rows[body.first] + (patch.first - body.first);
  }
}

}  // namespace fieldstep::detail
