#include "kernel/src/state/soft_body_list.h"

#include "kernel/src/state/sleep.h"

namespace fieldstep::detail {

std::size_t SoftBodyList::firstPinFrom(std::uint64_t id) const {
  return std::partition_point(pins.begin(), pins.end(),
                              [&](const Pin& pin) { return pin.particleId < id; }) -
         pins.begin();
}

std::span<const Pin> SoftBodyList::pinsOf(const Entry& entry) const {
  return {pins.data() + firstPinFrom(entry.firstId),
          pins.data() + firstPinFrom(entry.firstId + entry.particles->size())};
}

void SoftBodyList::dropOrphanedPins(BodyArena& bodies) noexcept {
  std::erase_if(forces, [&](const SoftForce& one) {
    return !bodies.contains(one.a) || !bodies.contains(one.b);
  });
  std::erase_if(pins, [&](const Pin& pin) {
    const bool hasBody = bodies.contains(pin.body);
    if (bodies.contains(pin.particle) && (hasBody || !pin.body)) return false;
    if (hasBody) wake(bodies, pin.body);
    if (bodies.contains(pin.particle)) wake(bodies, pin.particle);
    return true;
  });
}

void SoftBodyList::indexAttachments() {
  attachments.reserve(pins.size() + 1);
  for (const Pin& pin : pins) {
    if (pin.body) attachments.emplace_back(pin.body.index, pin.particleId);
  }
  attachments.emplace_back(SlotTable::kMaxSlots, 0);  // It is then never empty.
  std::ranges::sort(attachments);
}

void SoftBodyList::reserveToCopy(const SoftBodyList& other) {
  attachments.reserve(other.attachments.size());
  inOrder.reserve(other.inOrder.size());
  slots.reserveToCopy(other.slots);
  pins.reserve(other.pins.size());
  forces.reserve(other.forces.size());
  tears.reserve(other.tears.size());
}

}  // namespace fieldstep::detail
