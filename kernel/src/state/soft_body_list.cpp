#include "kernel/src/state/soft_body_list.h"

#include "kernel/src/state/sleep.h"

namespace fieldstep::detail {
namespace {

/// Particles whose rest positions are within this many diameters do not collide with each other.
constexpr double kNeighbourhood = 1.5;

}  // namespace

std::size_t SoftBodyList::firstPinFrom(std::uint64_t id) const {
  return std::partition_point(pins.begin(), pins.end(),
                              [&](const Pin& pin) { return pin.particleId < id; }) -
         pins.begin();
}

std::span<const Pin> SoftBodyList::pinsOf(const Entry& entry) const {
  return {pins.data() + firstPinFrom(entry.firstId),
          pins.data() + firstPinFrom(entry.firstId + entry.particles->size())};
}

bool SoftBodyList::collidesWithItself(const BodyArena& bodies, std::size_t rowA,
                                      std::size_t rowB) const {
  const Entry& entry = ownerOf(bodies, rowA);
  if (!entry.selfCollision) return false;
  const auto restOf = [&](std::size_t row) {
    return entry.topology().points[bodies.ids()[row] - entry.firstId];
  };
  return !isWithin(restOf(rowA) - restOf(rowB), 2 * kNeighbourhood * bodies.radii()[rowA]);
}

void SoftBodyList::dropOrphanedPins(BodyArena& bodies) noexcept {
  std::erase_if(pins, [&](const Pin& pin) {
    const bool hasBody = bodies.contains(pin.body);
    if (bodies.contains(pin.particle) && (hasBody || !pin.body)) return false;
    if (hasBody) wake(bodies, pin.body);
    if (bodies.contains(pin.particle)) wake(bodies, pin.particle);
    return true;
  });
}

void SoftBodyList::reserveToCopy(const SoftBodyList& other) {
  inOrder.reserve(other.inOrder.size());
  slots.reserveToCopy(other.slots);
  pins.reserve(other.pins.size());
}

}  // namespace fieldstep::detail
