#include "kernel/src/contacts/sleepers.h"

#include "kernel/src/state/world_state.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

bool isSleepingBall(const BodyArena& bodies, BodyHandle body) {
  if (!bodies.contains(body)) return false;
  const std::size_t row = bodies.rowOfSlot(body.index);
  return row >= bodies.awakeCount() && bodies.isBall(row);
}

/// Whether the coming step, unless it wakes one of them, leaves both sides as they are.
bool isAtRest(const WorldData& world, const Obstacles& obstacles, const Contact& contact,
              bool isPair) {
  const BodyArena& bodies = world.bodies;
  if (!isSleepingBall(bodies, contact.a)) return false;
  if (isPair) {
    if (!isSleepingBall(bodies, contact.b)) return false;
    // Either ball may have been moved away, and then put to sleep. A soft body touches by its
    // faces.
    return bodies.isSoft(bodies.rowOf(contact.a)) || bodies.isSoft(bodies.rowOf(contact.b)) ||
           pathsMeet(pathOfSleeper(bodies, bodies.rowOf(contact.a), kSkin),
                     pathOfSleeper(bodies, bodies.rowOf(contact.b), kSkin),
                     PeriodicSpace::of(world.settings.periodic));
  }
  const std::span<const Collider> colliders = world.contacts->colliders.of(contact.b);
  return contact.colliderB < colliders.size() && collides(colliders[contact.colliderB]) &&
         bodies.typeOf(bodies.rowOf(contact.b)) != BodyType::Dynamic &&
         !obstacles.isRestless(contact.b);
}

bool canPush(const BallTraits& a, const BallTraits& b) {
  return !a.sensor && !b.sensor && canMeet(a, b);
}

}  // namespace

Sleepers::Sleepers(std::pmr::memory_resource& memory)
    : grid_(memory), spheres_(memory), slots_(memory), noted_(memory), moved_(memory) {}

/// Leaves those that it moved in `moved` too.
template <class Moves>
void Sleepers::transfer(ContactList& from, ContactList& to, ContactList& moved, Moves moves) {
  moved.clear();
  std::copy_if(from.begin(), from.end(), std::back_inserter(moved), moves);
  if (moved.empty()) return;
  for (Contact& contact : moved) contact.pressed = {};
  mergeInto(to, moved, kByKey);
  std::erase_if(from, moves);
}

void Sleepers::buildGrid(const BodyArena& bodies) {
  spheres_.clear();
  slots_.clear();
  hasSensors_ = false;
  for (std::size_t row = bodies.awakeCount(); row < bodies.size(); ++row) {
    const Vec3 position = bodies.positions()[row];
    if (!bodies.isBall(row) || position - position != Vec3{}) continue;
    spheres_.push_back(pathOfSleeper(bodies, row, kSkin).bounds());
    slots_.push_back(bodies.handleAt(row).index);
    hasSensors_ |= bodies.ballTraits()[row].sensor;
  }
  grid_.build(spheres_, PeriodicSpace::of(periodic_));
}

void Sleepers::noteUnsupported(const BodyArena& bodies, const ContactList& contacts) {
  for (const Contact& contact : contacts) {
    for (const BodyHandle body : {contact.a, contact.b}) {
      if (!contact.sensor && isSleepingBall(bodies, body)) noted_.push_back(body);
    }
  }
}

void Sleepers::beginStep(WorldData& world, const Obstacles& obstacles) {
  const BodyArena& bodies = world.bodies;
  ContactData& data = world.contacts.edit();
  noted_.clear();
  const bool sameSleepers =
      restingRevision_ == bodies.restingRevision() && periodic_ == world.settings.periodic;
  if (sameSleepers && placesRevision_ == data.colliders.placesRevision() &&
      restlessBodies_ == obstacles.restlessBodies()) {
    return;
  }

  restingRevision_.reset();
  periodic_ = world.settings.periodic;
  if (!sameSleepers) buildGrid(bodies);
  for (const auto kind : kContactKinds) {
    const auto rests = [&](const Contact& contact) {
      return isAtRest(world, obstacles, contact, kind == &ContactLists::pairs);
    };
    transfer(data.resting.*kind, data.active.*kind, moved_.*kind, std::not_fn(rests));
    if (slots_.empty()) continue;
    transfer(data.active.*kind, data.resting.*kind, moved_.*kind, rests);
    noteUnsupported(bodies, data.active.*kind);
  }
  restlessBodies_ = obstacles.restlessBodies();
  placesRevision_ = data.colliders.placesRevision();
  restingRevision_ = bodies.restingRevision();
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
  reached_.produce(workers, slots_.empty() ? 0 : solverBodies.size(), 30, search);
  reached_.forEach([&](BodyHandle body) { noted_.push_back(body); });
}

const ContactLists& Sleepers::wakeNoted(WorldData& world, const Obstacles& obstacles) {
  BodyArena& bodies = world.bodies;
  const auto wakeAndNoteNear = [&](BodyHandle body) {
    wake(bodies, body);
    const std::size_t woken = bodies.rowOf(body);
    forEachNear(bodies, pathOfSleeper(bodies, woken, kSkin).bounds(), [&](std::size_t row) {
      if (canPush(bodies.ballTraits()[woken], bodies.ballTraits()[row]))
        noted_.push_back(bodies.handleAt(row));
    });
  };
  while (!noted_.empty()) {
    const BodyHandle body = noted_.back();
    noted_.pop_back();
    if (!isSleepingBall(bodies, body)) continue;
    if (const std::size_t row = bodies.rowOf(body); bodies.isSoft(row)) {
      const std::vector<BodyHandle>& whole = *world.soft->ownerOf(bodies, row).particles;
      std::for_each(whole.begin(), whole.end(), wakeAndNoteNear);
    } else {
      wakeAndNoteNear(body);
    }
  }

  ContactData& data = world.contacts.edit();
  for (const auto kind : kContactKinds) {
    transfer(data.resting.*kind, data.active.*kind, moved_.*kind, [&](const Contact& contact) {
      return !isAtRest(world, obstacles, contact, kind == &ContactLists::pairs);
    });
    std::erase_if(moved_.*kind, [](const Contact& contact) { return contact.sensor; });
  }
  return moved_;
}

}  // namespace fieldstep::detail
