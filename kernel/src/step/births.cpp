#include "kernel/src/step/births.h"

#include "kernel/src/collision/path.h"
#include "kernel/src/collision/swept_box.h"
#include "kernel/src/state/world_state.h"
#include "kernel/src/step/nozzle.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

bool mayMeetBalls(const BodyArena& bodies, const BodyDef& particle) {
  return particle.radius > 0 && !particle.contact.sensor &&
         std::ranges::any_of(bodies.ballTraits().kinds(), [&](const TraitsColumn::Kind& kind) {
           return kind.balls != 0 && canMeet(kind.traits, particle.contact);
         });
}

/// The share of the path after which it comes to touch the sphere from outside, or else 1.
double shareUntilTouching(const Path& path, Vec3 center, double radius) {
  const Vec3 offset = path.start - center;
  const double closing = -dot(offset, path.move);
  const double outside = dot(offset, offset) - (radius + path.radius) * (radius + path.radius);
  const double squared = closing * closing - dot(path.move, path.move) * outside;
  return outside > 0 && closing > 0 && squared > 0 ? outside / (closing + std::sqrt(squared)) : 1;
}

/// Such an emitter makes no particles.
bool hasLostOwner(const Emitter& emitter, const BodyArena& bodies) {
  return emitter.owner && !bodies.contains(emitter.owner);
}

}  // namespace

Births::Births(WorldState& world) : world_(world), grid_(world.bodies.memory()) {}

void Births::begin() {
  BodyArena& bodies = world_.bodies;
  rows_ = {bodies.awakeCount(), bodies.awakeCount()};
  firstId_ = bodies.nextId();
  broods_.clear();
  carried_.clear();
  std::uint64_t count = 0;
  for (const EmitterList::Entry& entry : world_.emitters->inOrder) {
    broods_.push_back(entry.broodAt(world_.time(), world_.settings.dt));
    count += hasLostOwner(entry.definition, bodies) ? 0 : broods_.back().size();
  }
  if (count > SlotTable::kMaxSlots - bodies.size()) {
    refuse("the emitters' rates and bursts", "low enough for the world to hold a step's particles",
           static_cast<double>(count));
  }
  resizeAmply(events_, count);
  resizeAmply(delays_, count);
  resizeAmply(lifetimes_, count);
  handles_.reserve(events_.capacity());
  for (std::size_t index = 0; index < broods_.size(); ++index)
    hatch(world_.emitters->inOrder[index], broods_[index]);
  world_.emitters.edit().lives.makeRoom(bodies.slotCount());
}

[[gnu::flatten]] void Births::hatch(const EmitterList::Entry& entry, const Brood& brood) {
  BodyArena& bodies = world_.bodies;
  const Emitter& emitter = entry.definition;
  if (brood.size() == 0) return;
  // So an id tells which emitter made a particle, whatever has become of the owners that they
  // follow.
  if (hasLostOwner(emitter, bodies)) return bodies.setNextId(bodies.nextId() + brood.size());

  const Nozzle nozzle(world_, entry);
  const double time = world_.time();
  const double dt = world_.settings.dt;
  const std::size_t first = bodies.addAlike(brood.size(), emitter.particle);
  rows_.end = first + brood.size();
  if (emitter.owner) {
    const std::size_t owner = bodies.rowOf(emitter.owner);
    if (bodies.typeOf(owner) == BodyType::Dynamic) {
      carried_.push_back({{first, rows_.end},
                          emitter.owner,
                          bodies.velocities()[owner],
                          emitter.inheritedVelocity});
    }
  }
  const auto handle = world_.emitters->slots.handleAt<EmitterHandle>(entry.slot);
  const double interval = 1 / (emitter.rate * dt);
  const std::span<double> births = bodies.editBirths();
  for (std::size_t made = 0; made < brood.size(); ++made) {
    const bool isOfBurst = made < brood.burst;
    const double waited =
        isOfBurst ? 0 : (static_cast<double>(made - brood.burst + 1) - entry.owed) * interval;
    const double due = brood.opens + waited;
    const double share = due < 1 - 1e-12 ? std::max(due, 0.0) : 1;
    const auto [position, velocity, lifetime] = nozzle.draw(entry.made + made, share, isOfBurst);
    const std::size_t row = first + made;
    bodies.positions().set(row, position);
    bodies.velocities().set(row, velocity);
    births[row] = time;  // Until the step ends, so that no formula sees a negative age.
    events_[row - rows_.begin] = {bodies.handleAt(row), bodies.ids()[row], handle,
                                  time + share * dt,    position,          velocity};
    delays_[row - rows_.begin] = share;
    lifetimes_[row - rows_.begin] = lifetime;
  }
  for (const auto [index, value] : entry.attributeValues()) {
    for (std::size_t row = first; row < rows_.end; ++row) bodies.setAttribute(index, row, value);
  }
}

/// A ball has met only colliders since its birth. So one that has flown further than its radius is
/// taken back to the first ball or soft body in its way, which it then hits in the next step.
void Births::finish() {
  BodyArena& bodies = world_.bodies;
  const auto meets = [&](const EmitterList::Entry& entry) {
    return mayMeetBalls(bodies, entry.definition.particle);
  };
  if (events_.empty() || std::ranges::none_of(world_.emitters->inOrder, meets)) return;

  resizeAmply(flights_, events_.size());
  resizeAmply(shares_, events_.size());
  bool isMet = false;
  for (std::size_t index = 0; index < events_.size(); ++index) {
    const BirthEvent& birth = events_[index];
    if (index == 0 || birth.emitter != events_[index - 1].emitter)
      isMet = meets(world_.emitters->inOrder[world_.emitters->indexOf(birth.emitter)]);
    const std::size_t row = rows_.begin + index;
    const Path path{birth.position, bodies.positions()[row] - birth.position, bodies.radii()[row]};
    const double length = lengthOf(path.move);
    const bool isFar =
        length > path.radius && isFinite(length) && bodies.crossings()[row] == Vec3{};
    flights_[index] = isMet && isFar ? path.bounds() : BallGrid::Sphere{};
    shares_[index] = 1;
  }
  stopAtBalls();
  stopAtSoftBodies();
  for (std::size_t index = 0; index < events_.size(); ++index) {
    const std::size_t row = rows_.begin + index;
    const Vec3 start = events_[index].position;
    if (shares_[index] < 1)
      bodies.positions().set(row, start + (bodies.positions()[row] - start) * shares_[index]);
  }
}

void Births::stopAtBalls() {
  const BodyArena& bodies = std::as_const(world_).bodies;
  Bounds all;
  for (const auto [center, radius] : flights_) {
    if (radius != 0) all.include(widened({center, center}, radius));
  }
  if (all == Bounds{}) return;
  grid_.build(flights_, {});
  for (std::size_t row = 0; row < bodies.size(); ++row) {
    const Vec3 center = bodies.positions()[row];
    const double radius = bodies.radii()[row];
    if (!overlap(all, widened({center, center}, radius)) || !isFinite(center) ||
        !bodies.isBall(row) || bodies.ballTraits()[row].sensor ||
        (row >= rows_.begin && row < rows_.end))
      continue;
    grid_.forEachNear({center, radius}, [&](std::uint32_t index) {
      const std::size_t own = rows_.begin + index;
      const Vec3 start = events_[index].position;
      if (canMeet(bodies.ballTraits()[own], bodies.ballTraits()[row])) {
        stop(index,
             shareUntilTouching({start, bodies.positions()[own] - start, bodies.radii()[own]},
                                center, radius));
      }
      return true;
    });
  }
}

void Births::stopAtSoftBodies() {
  const BodyArena& bodies = std::as_const(world_).bodies;
  for (const SoftBodyList::Entry& soft : world_.soft->inOrder) {
    const std::size_t first = bodies.rowOf(soft.particles->front());
    if (!bodies.isBall(first)) continue;
    Bounds bounds;
    for (const BodyHandle particle : *soft.particles)
      bounds.include(bodies.positions()[bodies.rowOfSlot(particle.index)]);
    for (std::size_t index = 0; index < events_.size(); ++index) {
      const std::size_t row = rows_.begin + index;
      const Vec3 start = events_[index].position;
      if (flights_[index].radius != 0 &&
          canMeet(bodies.ballTraits()[row], bodies.ballTraits()[first]) &&
          SweptBox(start, bodies.radii()[row], bodies.positions()[row] - start).reaches(bounds, 1))
        stop(index, 0);
    }
  }
}

/// Only now is it known how much an owner had sped up by each birth. That is taken as steady.
void Births::inheritAccelerations() {
  BodyArena& bodies = world_.bodies;
  for (const auto& [rows, owner, before, inherited] : carried_) {
    const Vec3 gain = (bodies.velocities()[bodies.rowOfSlot(owner.index)] - before) * inherited;
    for (std::size_t row = rows.begin; isFinite(gain) && row < rows.end; ++row) {
      const Vec3 own = gain * delays_[row - rows_.begin];
      events_[row - rows_.begin].velocity += own;
      bodies.velocities().set(row, bodies.velocities()[row] + own);
    }
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): `begin` has made all the room.
void Births::commit() noexcept {
  inheritAccelerations();
  EmitterList& list = world_.emitters.edit();
  const std::span<double> births =
      events_.empty() ? std::span<double>{} : world_.bodies.editBirths();
  const double end = world_.timeAfter(1);
  for (std::size_t index = 0; index < events_.size(); ++index) {
    BirthEvent& birth = events_[index];
    const Emitter& emitter = list.inOrder[list.slots.rowAt(birth.emitter.index)].definition;
    births[rows_.begin + index] = birth.time = std::min(birth.time, end);
    list.lives.set(birth.body, {.since = birth.time,
                                .seconds = lifetimes_[index],
                                .emitterSlot = birth.emitter.index,
                                .diesOnContact = emitter.diesOnContact});
  }
  for (std::size_t index = 0; index < broods_.size(); ++index)
    list.inOrder[index].count(broods_[index]);
}

// NOLINTNEXTLINE(bugprone-exception-escape): likewise.
void Births::undo() noexcept {
  handles_.clear();
  for (std::size_t row = rows_.end; row-- != rows_.begin;)
    handles_.push_back(world_.bodies.handleAt(row));
  // Brood by brood, which puts the sleepers that each displaced back in their rows.
  std::span<const BodyHandle> left = handles_;
  for (std::size_t index = broods_.size(); index-- != 0 && !left.empty();) {
    if (hasLostOwner(world_.emitters->inOrder[index].definition, world_.bodies)) continue;
    const std::size_t count = std::min<std::size_t>(broods_[index].size(), left.size());
    world_.bodies.takeBack(left.first(count));
    left = left.subspan(count);
  }
  world_.bodies.setNextId(firstId_);
  forget();
}

}  // namespace fieldstep::detail
