#include "kernel/src/step/deaths.h"

#include "kernel/src/motion/world_gravity.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

void dropOrphanedFields(WorldState& world) {
  GravityList& list = world.gravityFields;
  for (std::size_t index = list.inOrder().size(); index-- > 0;) {
    const GravityEntry& entry = list.inOrder()[index];
    if (entry.owner() && !world.bodies.contains(entry.owner())) list.remove(list.handleOf(entry));
  }
}

}  // namespace

void removeBodies(WorldState& world, std::span<const BodyHandle> bodies) {
  const auto isOwner = [&](BodyHandle body) { return world.gravityFields.isOwner(body); };
  const auto hasPlace = [&](BodyHandle body) {
    return !collidersOf(world, body).empty() && !world.bodies.isBall(world.bodies.rowOf(body));
  };
  const bool placesChange = world.contacts && std::any_of(bodies.begin(), bodies.end(), hasPlace);
  if (std::none_of(bodies.begin(), bodies.end(), isOwner)) {
    world.bodies.remove(bodies);
  } else {
    wakingDisturbed(world, [&] {
      world.bodies.remove(bodies);
      dropOrphanedFields(world);
    });
  }
  if (!world.contacts) return;
  for (const BodyHandle body : bodies) {
    world.contacts.edit().colliders.set(body, nullptr);
    wakeJoined(*world.joints, world.bodies, body);
    world.joints->forEachOf(body, [&](const JointList::Entry& entry) {
      world.joints.edit().remove(world.joints->handleOf(entry));
    });
  }
  if (world.soft) world.soft.edit().dropOrphanedPins(world.bodies);
  if (placesChange) world.contacts.edit().colliders.notePlaceChanged({}, false);
}

void Deaths::begin() {
  events_.clear();
  sinks_.begin();
}

void Deaths::forget() {
  events_.clear();
  calendarIsFor_.reset();
}

void Deaths::note(std::span<const BodyHandle> dead, DeathCause cause) {
  const BodyArena& bodies = std::as_const(world_).bodies;
  const EmitterList& emitters = *world_.emitters;
  const std::size_t first = events_.size();
  resizeAmply(events_, first + dead.size());
  std::ranges::transform(dead, events_.data() + first, [&](BodyHandle body) {
    const std::size_t row = bodies.rowOfSlot(body.index);
    const Life* life = emitters.lives.find(body);
    return DeathEvent{body,
                      bodies.ids()[row],
                      life != nullptr ? emitters.slots.handleAt<EmitterHandle>(life->emitterSlot)
                                      : EmitterHandle{},
                      cause,
                      bodies.positions()[row],
                      bodies.velocities()[row]};
  });
}

void Deaths::findStruck() {
  const BodyArena& bodies = world_.bodies;
  const Lives& lives = world_.emitters->lives;
  if (!lives.mayDieOnContact()) return;
  const auto dies = [&](BodyHandle body) {
    const Life* life = lives.find(body);
    return life != nullptr && life->diesOnContact && bodies.contains(body);
  };
  const auto noteAt = [&](BodyHandle body, Vec3 point, Vec3 normal) {
    note({&body, 1}, DeathCause::Contact);
    events_.back().position = point + normal * bodies.radii()[bodies.rowOfSlot(body.index)];
  };

  const ContactData& data = *world_.contacts;
  std::vector<const SparkTouch*>& fatal = fatalTouches_;
  fatal.clear();
  for (const SparkTouch& touch : data.touches) {
    if (touch.isSensor == 0 && dies(touch.spark)) fatal.push_back(&touch);
  }
  std::ranges::sort(fatal, {}, [](const SparkTouch* touch) {
    return std::tuple(touch->sparkId, +touch->substep, +touch->isSwept, touch);
  });
  for (std::size_t at = 0; at < fatal.size(); ++at) {
    if (at == 0 || fatal[at]->spark != fatal[at - 1]->spark)
      noteAt(fatal[at]->spark, fatal[at]->point, fatal[at]->normal);
  }
  for (const Contact& contact : data.active.fixed) {
    if (!contact.sensor && dies(contact.a)) noteAt(contact.a, contact.point, contact.normal);
  }
  for (const Contact& contact : data.active.pairs) {
    for (const BodyHandle body : {contact.a, contact.b}) {
      if (!contact.sensor && dies(body)) note({&body, 1}, DeathCause::Contact);
    }
  }
}

void Deaths::findExpired(std::span<const BirthEvent> births) {
  const BodyArena& bodies = world_.bodies;
  const Lives& lives = world_.emitters->lives;
  const double dt = world_.settings.dt;
  const double time = world_.time();
  const std::uint64_t now = world_.stepCount;

  handles_.clear();
  const auto last = std::exchange(calendarIsFor_, {});
  if (last == std::tuple(now - 1, dt, world_.clock.origin)) {
    calendar_.take(now, handles_);
    resizeAmply(handles_, handles_.size() + births.size());
    std::ranges::transform(births, std::span(handles_).last(births.size()).begin(),
                           &BirthEvent::body);
  } else {
    calendar_.clear();
    for (std::size_t row = 0; row < bodies.size(); ++row) handles_.push_back(bodies.handleAt(row));
  }

  // These lie all over memory. In a short loop of their own, many are fetched at once.
  resizeAmply(secondsLeft_, handles_.size());
  std::ranges::transform(handles_, secondsLeft_.begin(), [&](BodyHandle body) {
    return bodies.contains(body) ? lives.secondsLeft(body, time) : kInfinity;
  });

  // In steps: more than rounding can amount to.
  const double earliness =
      2 * kEmitterSlack + (std::fabs(time) + std::fabs(world_.clock.origin)) / dt * 0x1p-48;
  const double stepsPerSecond = 1 / dt;
  std::size_t expired = 0;
  for (std::size_t at = 0; at < handles_.size(); ++at) {
    const double left = secondsLeft_[at];
    if (left <= dt * kEmitterSlack) {
      handles_[expired++] = handles_[at];
    } else if (left != kInfinity) {
      const double steps = std::clamp(left * stepsPerSecond + (1 - earliness), 1.0,
                                      double{StepCalendar::kMostSteps});
      calendar_.add(now + static_cast<std::uint32_t>(steps), handles_[at]);
    }
  }
  note(std::span(handles_).first(expired), DeathCause::Lifetime);
}

void Deaths::find(std::span<const BirthEvent> births) {
  findStruck();
  handles_.clear();
  sinks_.find(handles_);
  note(handles_, DeathCause::Sink);
  if (!world_.emitters->inOrder.empty()) findExpired(births);

  const auto isNotBefore = [](const DeathEvent& a, const DeathEvent& b) {
    return a.bodyId >= b.bodyId;
  };
  if (std::adjacent_find(events_.begin(), events_.end(), isNotBefore) == events_.end()) return;
  std::ranges::sort(events_, {}, [](const DeathEvent& one) {
    return std::tuple(one.bodyId, one.cause, one.position.x, one.position.y, one.position.z);
  });
  events_.erase(std::unique(events_.begin(), events_.end(), isNotBefore), events_.end());
}

void Deaths::remove() {
  BodyArena& bodies = world_.bodies;
  resizeAmply(handles_, events_.size());
  bool areBare = world_.gravityFields.owners().empty() && world_.soft->pins.empty();
  for (std::size_t at = 0; at < events_.size(); ++at) {
    handles_[at] = events_[at].body;
    areBare &= static_cast<bool>(events_[at].emitter) ||
               !bodies.isRigid(bodies.rowOfSlot(handles_[at].index));
  }
  if (!handles_.empty())
    areBare ? bodies.removeUnchecked(handles_) : removeBodies(world_, handles_);
  // Only now: had memory run out, the calendar would lack those that are still due.
  if (!world_.emitters->inOrder.empty())
    calendarIsFor_.emplace(world_.stepCount, world_.settings.dt, world_.clock.origin);
}

}  // namespace fieldstep::detail
