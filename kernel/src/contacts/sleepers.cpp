#include "kernel/src/contacts/sleepers.h"

#include <utility>

#include "kernel/src/state/sleep.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

/// A ball or a solid that is asleep.
bool isSleeper(const BodyArena& bodies, BodyHandle body) {
  if (!bodies.contains(body)) return false;
  const std::size_t row = bodies.rowOfSlot(body.index);
  return row >= bodies.awakeCount() && (bodies.isBall(row) || bodies.isSolid(row));
}

Path pathWithSkin(const WorldData& world, std::size_t row) {
  if (!world.bodies.isSolid(row)) return pathOfSleeper(world.bodies, row, kSkin);
  return {world.bodies.positions()[row], {}, outerRadiusOf(world, row) * (1 + kSkin)};
}

/// Whether the coming step, unless it wakes one of them, leaves both sides as they are.
bool isAtRest(const WorldData& world, const Obstacles& obstacles, const Contact& contact,
              ContactData::Kind kind) {
  const BodyArena& bodies = world.bodies;
  if (!isSleeper(bodies, contact.a)) return false;
  if (kind == &ContactLists::pairs) {
    if (!isSleeper(bodies, contact.b)) return false;
    // Either may have been moved away, and then put to sleep. A soft body touches by its faces.
    const std::size_t a = bodies.rowOf(contact.a);
    const std::size_t b = bodies.rowOf(contact.b);
    return bodies.isSoft(a) || bodies.isSoft(b) ||
           pathsMeet(pathWithSkin(world, a), pathWithSkin(world, b),
                     PeriodicSpace::of(world.settings.periodic));
  }
  const std::span<const Collider> colliders = world.contacts->colliders.of(contact.b);
  return contact.colliderB < colliders.size() && collides(colliders[contact.colliderB]) &&
         bodies.typeOf(bodies.rowOf(contact.b)) != BodyType::Dynamic &&
         !obstacles.isRestless(contact.b);
}

/// Moves the active contacts that are at rest to the resting list.
void putToRest(WorldData& world, const Obstacles& obstacles, ContactData::Kind kind) {
  ContactData& data = world.contacts.edit();
  const auto rests = [&](const Contact& contact) {
    return isAtRest(world, obstacles, contact, kind);
  };
  ContactList& active = data.active.*kind;
  const auto count = static_cast<std::size_t>(std::ranges::count_if(active, rests));
  if (count == 0) return;
  data.resting(kind).reserveMore(count, world.bodies.slotCount());
  std::size_t kept = 0;
  for (const Contact& contact : active) {
    if (rests(contact)) {
      data.resting(kind).add(contact);
    } else {
      active[kept++] = contact;
    }
  }
  active.resize(kept);
}

}  // namespace

Sleepers::Sleepers(std::pmr::memory_resource& memory)
    : grids_(memory),
      solidGrids_(memory),
      isSensor_(memory),
      spheres_(memory),
      changed_(memory),
      places_(memory),
      noted_(memory),
      moved_(memory) {}

BallGrid::Sphere Sleepers::sphereAround(const Obstacle& obstacle) {
  const auto [min, max] = obstacle.collider->bounds;
  const double radius = lengthOf(max - min) * 0.5;
  return radius < kInfinity ? BallGrid::Sphere{(min + max) * 0.5, radius}
                            : BallGrid::Sphere{{}, kInfinity};
}

void Sleepers::refresh(const BodyArena& bodies, std::uint32_t slot) {
  if (grids_.contains(slot) || solidGrids_.contains(slot)) sensors_ -= isSensor_[slot];
  grids_.erase(slot);
  solidGrids_.erase(slot);
  if (!isSleeper(bodies, bodies.handleOfSlot(slot))) return;
  const std::size_t row = bodies.rowOfSlot(slot);
  if (const Vec3 position = bodies.positions()[row]; position - position != Vec3{}) return;
  (bodies.isSolid(row) ? solidGrids_ : grids_).insert(slot, bodies.slotCount());
  resizeAmply(isSensor_, bodies.slotCount());
  isSensor_[slot] = bodies.ballTraits()[row].sensor ? 1 : 0;
  sensors_ += isSensor_[slot];
}

void Sleepers::settleGrids(const WorldData& world) {
  for (LayeredIndex<BallGrid>* grids : {&grids_, &solidGrids_}) {
    grids->settle([&](BallGrid& grid, std::span<const std::uint32_t> slots) {
      spheres_.clear();
      spheres_.reserve(ampleCapacity(spheres_, grids->size()));
      for (const std::uint32_t slot : slots)
        spheres_.push_back(pathWithSkin(world, world.bodies.rowOfSlot(slot)).bounds());
      grid.build(spheres_, PeriodicSpace::of(periodic_));
    });
  }
}

void Sleepers::activate(WorldData& world, const Obstacles& obstacles, ContactData::Kind kind,
                        bool looksAtAll) {
  ContactData& data = world.contacts.edit();
  RestingList& resting = data.resting(kind);
  places_.clear();
  const auto check = [&](RestingList::Place place) {
    if (!isAtRest(world, obstacles, resting[place], kind)) places_.push_back(place);
  };
  if (looksAtAll) {
    resting.forEach(check);
  } else {
    for (const std::uint32_t slot : changed_) resting.forEachOfSlot(slot, check);
  }
  resting.sort(places_);

  ContactList& moved = moved_.*kind;
  moved.clear();
  for (const RestingList::Place place : places_) moved.push_back(resting[place]);
  mergeInto(data.active.*kind, moved, kByKey);
  for (const RestingList::Place place : places_) resting.remove(place);
}

void Sleepers::catchUp(WorldData& world, const Obstacles& obstacles) {
  const BodyArena& bodies = world.bodies;
  const ChangeLog::Mark mark = std::exchange(mark_, {});  // In case memory runs out.
  changed_.clear();
  const auto list = [&](std::uint32_t slot) { changed_.push_back(slot); };
  const bool knowsChanges =
      mark && periodic_ == world.settings.periodic &&
      (restingRevision_ == bodies.restingRevision() || bodies.changes().forEachSince(mark, list));
  for (const BodyHandle body : obstacles.restlessBodies()) list(body.index);
  // A floor that is logged many times must not have its contacts looked at as often.
  std::sort(changed_.begin(), changed_.end());
  changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());

  periodic_ = world.settings.periodic;
  if (knowsChanges) {
    for (const std::uint32_t slot : changed_) refresh(bodies, slot);
  } else {
    grids_.clear();
    solidGrids_.clear();
    sensors_ = 0;
    for (std::size_t row = bodies.awakeCount(); row < bodies.size(); ++row)
      refresh(bodies, bodies.handleAt(row).index);
  }
  settleGrids(world);
  for (const auto kind : kContactKinds) activate(world, obstacles, kind, !knowsChanges);
  restingRevision_ = bodies.restingRevision();
  mark_ = bodies.changes().mark();
}

void Sleepers::noteUnsupported(const BodyArena& bodies, const ContactList& contacts) {
  for (const Contact& contact : contacts) {
    for (const BodyHandle body : {contact.a, contact.b}) {
      if (!contact.sensor && isSleeper(bodies, body)) noted_.push_back(body);
    }
  }
}

void Sleepers::beginStep(WorldData& world, const Obstacles& obstacles) {
  const BodyArena& bodies = world.bodies;
  noted_.clear();
  const bool isSifted = siftedRevision_ == bodies.restingRevision() &&
                        periodic_ == world.settings.periodic &&
                        restlessBodies_ == obstacles.restlessBodies();
  if (isSifted && mark_) {
    mark_ = bodies.changes().mark();
    return;
  }

  siftedRevision_.reset();
  catchUp(world, obstacles);
  hasAny_ = grids_.size() + solidGrids_.size() != 0;
  for (const auto kind : kContactKinds) {
    if (!hasAny_) break;
    putToRest(world, obstacles, kind);
    noteUnsupported(bodies, world.contacts->active.*kind);
  }
  restlessBodies_ = obstacles.restlessBodies();
  siftedRevision_ = bodies.restingRevision();
}

void Sleepers::noteReachedBy(const BodyArena& bodies, const Obstacles& obstacles) {
  for (const Obstacle& obstacle : obstacles.restless()) {
    if (obstacle.contact().sensor) continue;
    forEachNear(bodies, obstacle, [&](std::size_t row) {
      const BallTraits& traits = bodies.ballTraits()[row];
      if (traits.sensor || !canMeet(traits, obstacle.contact())) return;
      const Path path = pathOfSleeper(bodies, row);
      bool reached = false;
      RelativePath(path, obstacle)
          .forEachContactPlane(path.radius * kSkin + obstacle.bulgeAt(path.start),
                               [&](const ContactPlane&) { reached = true; });
      if (reached) noted_.push_back(bodies.handleAt(row));
    });
  }
}

void Sleepers::noteReachedBy(const BodyArena& bodies, const SolverBodies& solverBodies,
                             const BroadPhase& broadPhase, const Workers& workers) {
  const TraitsColumn& traits = bodies.ballTraits();
  const auto search = [&](std::size_t begin, std::size_t end, std::vector<BodyHandle>& reached) {
    for (std::size_t member = begin; member < end; ++member) {
      const Path& path = broadPhase.paths()[member];
      if (path.radius == 0) continue;
      forEachNear(bodies, path.bounds(), [&](std::size_t row) {
        if (canPush(traits[solverBodies[member].row], traits[row]) &&
            pathsMeet(path, pathOfSleeper(bodies, row, kSkin), solverBodies.space)) {
          reached.push_back(bodies.handleAt(row));
        }
      });
    }
  };
  reached_.produce(workers, grids_.size() == 0 ? 0 : solverBodies.size(), 30, search);
  reached_.forEach([&](BodyHandle body) { noted_.push_back(body); });
}

void Sleepers::sortNoted(const BodyArena& bodies, std::size_t first) {
  const std::span<BodyHandle> noted = std::span(noted_).subspan(first);
  std::sort(noted.begin(), noted.end(), [&](BodyHandle a, BodyHandle b) {
    return bodies.ids()[bodies.rowOfSlot(a.index)] > bodies.ids()[bodies.rowOfSlot(b.index)];
  });
}

const ContactLists& Sleepers::wakeNoted(WorldData& world, const Obstacles& obstacles) {
  BodyArena& bodies = world.bodies;
  const auto wakeAndNoteNear = [&](BodyHandle body) {
    wake(bodies, body);
    const std::size_t woken = bodies.rowOf(body);
    const std::size_t first = noted_.size();
    if (bodies.isBall(woken)) {
      forEachNear(bodies, pathOfSleeper(bodies, woken, kSkin).bounds(), [&](std::size_t row) {
        if (canPush(bodies.ballTraits()[woken], bodies.ballTraits()[row]))
          note(bodies.handleAt(row));
      });
    }
    if (bodies.solidCount() != 0 && (bodies.isBall(woken) || bodies.isSolid(woken))) {
      forEachPartOf(world, woken, [&](const SolidPart& part) {
        forEachTouchedBy(world, woken, part, {}, 0, [&](BodyHandle other) { note(other); });
      });
    }
    world.joints->forEachOf(body, [&](const JointList::Entry& entry) {
      if (entry.definition.b) note(entry.partnerOf(body));
    });
    sortNoted(bodies, first);
  };
  sortNoted(bodies, 0);
  while (!noted_.empty()) {
    const BodyHandle body = noted_.back();
    noted_.pop_back();
    if (!bodies.isAsleep(bodies.rowOf(body))) continue;
    if (const std::size_t row = bodies.rowOf(body); bodies.isSoft(row)) {
      const std::vector<BodyHandle>& whole = *world.soft->ownerOf(bodies, row).particles;
      std::for_each(whole.begin(), whole.end(), wakeAndNoteNear);
    } else {
      wakeAndNoteNear(body);
    }
  }

  catchUp(world, obstacles);
  for (const auto kind : kContactKinds)
    std::erase_if(moved_.*kind, [](const Contact& contact) { return contact.sensor; });
  return moved_;
}

}  // namespace fieldstep::detail
