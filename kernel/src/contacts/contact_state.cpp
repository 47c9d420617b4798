#include "kernel/src/contacts/contact_state.h"

#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {

ContactState& contactStateOf(WorldState& world) {
  if (!world.contactState) {
    auto state = std::make_unique<ContactState>(world.bodies.memory());
    world.contacts.edit();
    world.contactState = std::move(state);
  }
  return *world.contactState;
}

}  // namespace fieldstep::detail
