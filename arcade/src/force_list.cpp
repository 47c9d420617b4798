#include "arcade/src/force_list.h"

#include <algorithm>

namespace fieldstep::arcade {

void CustomForce::applyTo(Roster& roster) const {
  for (std::size_t seat = 0; seat < roster.extent(); ++seat) {
    SeatBlock& block = roster.blockOf(seat);
    if ((block.role[laneOf(seat)].traits & Role::Moves) == 0) continue;
    Subject subject(pairAt<Position>(block.pos, seat), pairAt<Velocity>(block.velocity, seat),
                    block.mass[laneOf(seat)]);
    force_->apply(subject);
    setPair(block.velocity, seat, subject.velocity().dx, subject.velocity().dy);
  }
}

ForceSlot slotFor(const Force& force, const detail::ArcadeForceClass& kind) {
  using BuiltIn = detail::ArcadeForceClass::BuiltIn;
  switch (kind.builtIn) {
    case BuiltIn::Gravity: return static_cast<const Gravity&>(force);
    case BuiltIn::Atmosphere: return static_cast<const Atmosphere&>(force);
    case BuiltIn::Wind: return static_cast<const Wind&>(force);
    default: return CustomPlace{};
  }
}

Force* ifOfClass(ForceSlot& slot, const detail::ArcadeForceClass& kind) {
  using BuiltIn = detail::ArcadeForceClass::BuiltIn;
  switch (kind.builtIn) {
    case BuiltIn::Gravity: return std::get_if<Gravity>(&slot);
    case BuiltIn::Atmosphere: return std::get_if<Atmosphere>(&slot);
    case BuiltIn::Wind: return std::get_if<Wind>(&slot);
    default: return nullptr;
  }
}

std::size_t customsBefore(std::span<const ForceSlot> slots, std::size_t index) {
  return std::count_if(slots.begin(), slots.begin() + index, [](const ForceSlot& slot) {
    return std::holds_alternative<CustomPlace>(slot);
  });
}

void applyForces(std::span<const ForceSlot> slots, std::span<const CustomForce> customs,
                 const detail::ArcadeKernels& kernels, Roster& roster) {
  auto custom = customs.begin();
  for (const ForceSlot& slot : slots) {
    std::visit(
        [&]<class Kind>(const Kind& force) {
          if constexpr (std::is_same_v<Kind, CustomPlace>) {
            (custom++)->applyTo(roster);
          } else {
            kernels.applyForce(termOf(force), roster.blocks().data(), roster.blocks().size());
          }
        },
        slot);
  }
}

}  // namespace fieldstep::arcade
