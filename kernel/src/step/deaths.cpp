#include "kernel/src/step/deaths.h"

#include "kernel/src/collision/path.h"
#include "kernel/src/collision/swept_box.h"
#include "kernel/src/motion/world_gravity.h"
#include "layouts/src/checks.h"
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

Bounds boundsOfVolume(const Volume& volume) {
  const Vec3 half =
      volume.shape == VolumeShape::Box ? volume.extents : Vec3{1, 1, 1} * volume.radius;
  return {volume.center - half, volume.center + half};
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
  for (const BodyHandle body : bodies) world.contacts.edit().colliders.set(body, nullptr);
  if (world.soft) world.soft.edit().dropOrphanedPins(world.bodies);
  if (placesChange) world.contacts.edit().colliders.notePlaceChanged({}, false);
}

bool entersVolume(const Volume& volume, Vec3 from, Vec3 to) {
  if (volume.shape == VolumeShape::Sphere)
    return pathsMeet({from, to - from, 0}, {volume.center, {}, volume.radius});
  return SweptBox(from, 0, to - from).reaches(boundsOfVolume(volume), 1);
}

void Deaths::begin() {
  const BodyArena& bodies = std::as_const(world_).bodies;
  events_.clear();
  const std::size_t rows = world_.sinks->inOrder.empty() ? 0 : bodies.awakeCount();
  starts_.reserve(ampleCapacity(starts_, rows));
  starts_.assign(bodies.positions().begin(), bodies.positions().begin() + rows);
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

void Deaths::findSunk() {
  const BodyArena& bodies = std::as_const(world_).bodies;
  const PeriodicSpace space = PeriodicSpace::of(world_.settings.periodic);
  const Vec3View ends = bodies.positions();
  handles_.clear();
  for (const SinkList::Entry& entry : world_.sinks->inOrder) {
    const auto& [volume, groups] = entry.definition;
    const auto [min, max] = boundsOfVolume(volume);
    for (std::size_t row = 0; row < bodies.awakeCount(); ++row) {
      const Vec3 end = ends[row];
      // One that has woken in this step has hardly moved.
      const Vec3 start = row < starts_.size() ? starts_[row] : end;
      const auto isBeside = [&, min = min, max = max](double Vec3::*axis) {
        return std::max(start.*axis, end.*axis) < min.*axis ||
               std::min(start.*axis, end.*axis) > max.*axis;
      };
      if (!space.wraps && (isBeside(&Vec3::y) || isBeside(&Vec3::x) || isBeside(&Vec3::z)))
        continue;
      const Vec3 move = space.shortest(end - start);
      if ((bodies.groups()[row] & groups) != 0 && !bodies.isSoft(row) && isFinite(move) &&
          (entersVolume(volume, end - move, end) ||
           (space.wraps && entersVolume(volume, start, start + move))))
        handles_.push_back(bodies.handleAt(row));
    }
  }
  note(handles_, DeathCause::Sink);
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
  findSunk();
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
