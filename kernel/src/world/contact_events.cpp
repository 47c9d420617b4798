// World::contactEvents: the difference between two steps' contacts.

#include "kernel/src/collision/path.h"
#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

ContactEvent eventOf(ContactPhase phase, const Contact& contact) {
  ContactEvent event{phase,
                     {contact.a, contact.idA, contact.colliderA},
                     {contact.b, contact.idB, contact.colliderB},
                     contact.sensor};
  if (contact.idA > contact.idB) std::swap(event.first, event.second);
  return event;
}

/// `contacts` have one key. The one that pressed hardest gives the point.
ContactEvent eventOf(ContactPhase phase, std::span<const Contact> contacts) {
  Vec3 pressed;
  const Contact* hardest = &contacts.front();
  for (const Contact& contact : contacts) {
    pressed += contact.pressed;
    if (lengthOf(contact.pressed) > lengthOf(hardest->pressed)) hardest = &contact;
  }
  ContactEvent event = eventOf(phase, *hardest);
  event.point = hardest->point;
  event.impulse = lengthOf(pressed);
  const Vec3 towardA = event.impulse > 0 ? pressed / event.impulse : hardest->normal;
  event.normal = hardest->idA < hardest->idB ? Vec3{} - towardA : towardA;
  return event;
}

/// Removes the contacts that have the first one's key, and returns them.
std::span<const Contact> takeFirst(std::span<const Contact>& contacts) {
  std::size_t count = 1;
  while (count < contacts.size() && contacts[count].key() == contacts.front().key()) ++count;
  return std::exchange(contacts, contacts.subspan(count)).first(count);
}

void addEvents(std::span<const Contact> before, std::span<const Contact> now,
               std::vector<ContactEvent>& events) {
  while (!before.empty() || !now.empty()) {
    if (now.empty() || (!before.empty() && kByKey(before.front(), now.front()))) {
      events.push_back(eventOf(ContactPhase::End, takeFirst(before).front()));
      continue;
    }
    const bool stays = !before.empty() && before.front().key() == now.front().key();
    if (stays) takeFirst(before);
    events.push_back(eventOf(stays ? ContactPhase::Stay : ContactPhase::Start, takeFirst(now)));
  }
}

auto sidesOf(const ContactEvent& event) {
  return std::tuple(event.first.bodyId, event.second.bodyId, event.first.collider,
                    event.second.collider);
}

/// A contact passes from one list to the other when a body changes its type, and so seems to end
/// and to start.
void sortAndJoin(std::vector<ContactEvent>& events) {
  std::sort(events.begin(), events.end(), [](const ContactEvent& a, const ContactEvent& b) {
    return std::pair(sidesOf(a), a.phase) < std::pair(sidesOf(b), b.phase);
  });
  std::size_t kept = 0;
  for (const ContactEvent& event : events) {
    if (kept != 0 && sidesOf(events[kept - 1]) == sidesOf(event)) {
      events[kept - 1].phase = ContactPhase::Stay;
    } else {
      events[kept++] = event;
    }
  }
  events.resize(kept);
}

}  // namespace

void World::contactEvents(std::vector<ContactEvent>& events) const {
  const WorldState& world = read();
  if (FieldListAccess::beingStepped(world.fields)) {
    throw Error(ErrorCode::InvalidState, "a world has no events to give while it is stepping");
  }
  events.clear();
  if (!world.contactState || !world.contactState->hasEvents) return;
  inStandardFloatMode([&] {
    const ContactState& state = *world.contactState;
    const ContactData& data = *world.contacts;
    addEvents(state.previous.pairs, data.active.pairs, events);
    if (state.previousTouches.empty() && data.touches.empty())
      return addEvents(state.previous.fixed, data.active.fixed, events);
    addEvents(withTouches(state.previous.fixed, state.previousTouches, true),
              withTouches(data.active.fixed, data.touches, true), events);
  });
  sortAndJoin(events);
}

}  // namespace fieldstep
