#include "kernel/src/contacts/sleepers.h"

#include "kernel/src/contacts/in_order.h"
#include "kernel/src/world_state.h"

namespace fieldstep::detail {
namespace {

bool isSleepingBall(const BodyArena& bodies, BodyHandle body) {
  if (!bodies.contains(body)) return false;
  const std::size_t row = bodies.rowOfSlot(body.index);
  return row >= bodies.awakeCount() && bodies.isBall(row);
}

/// Whether the coming step, unless it wakes one of them, leaves both sides as they are.
bool isAtRest(const WorldData& world, const Obstacles& obstacles, const Touch& touch, bool isPair) {
  const BodyArena& bodies = world.bodies;
  if (!isSleepingBall(bodies, touch.a)) return false;
  if (isPair) {
    // One may have been moved away, and then put to sleep.
    return isSleepingBall(bodies, touch.b) &&
           pathsMeet(pathOfSleeper(bodies, bodies.rowOf(touch.a), kSkin),
                     pathOfSleeper(bodies, bodies.rowOf(touch.b), kSkin));
  }
  const std::span<const Collider> colliders = world.contacts->colliders.of(touch.b);
  return touch.colliderB < colliders.size() && collides(colliders[touch.colliderB]) &&
         bodies.typeOf(bodies.rowOf(touch.b)) != BodyType::Dynamic &&
         !obstacles.isRestless(touch.b);
}

bool canPush(const BallTraits& a, const BallTraits& b) {
  return !a.sensor && !b.sensor && canMeet(a, b);
}

}  // namespace

Sleepers::Sleepers(std::pmr::memory_resource& memory)
    : grid_(memory), spheres_(memory), slots_(memory), noted_(memory), moved_(memory) {}

/// Leaves those that it moved in `moved` too.
template <class Moves>
void Sleepers::transfer(Touches& from, Touches& to, Touches& moved, Moves moves) {
  moved.clear();
  std::copy_if(from.begin(), from.end(), std::back_inserter(moved), moves);
  if (moved.empty()) return;
  for (Touch& touch : moved) touch.pressed = {};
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
  grid_.build(spheres_);
}

void Sleepers::noteUnsupported(const BodyArena& bodies, const Touches& touches) {
  for (const Touch& touch : touches) {
    for (const BodyHandle body : {touch.a, touch.b}) {
      if (!touch.sensor && isSleepingBall(bodies, body)) noted_.push_back(body);
    }
  }
}

void Sleepers::beginStep(WorldData& world, const Obstacles& obstacles) {
  const BodyArena& bodies = world.bodies;
  ContactData& data = *world.contacts;
  noted_.clear();
  const bool sameSleepers = restingRevision_ == bodies.restingRevision();
  if (sameSleepers && placesRevision_ == data.colliders.placesRevision() &&
      restlessBodies_ == obstacles.restlessBodies()) {
    return;
  }

  restingRevision_.reset();
  if (!sameSleepers) buildGrid(bodies);
  for (const auto kind : kTouchKinds) {
    const auto rests = [&](const Touch& touch) {
      return isAtRest(world, obstacles, touch, kind == &TouchLists::pairs);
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
      RelativePath(path, obstacle).forEachEncounter(path.radius * kSkin, [&](const Encounter&) {
        reached = true;
      });
      if (reached) noted_.push_back(bodies.handleAt(row));
    });
  }
}

void Sleepers::noteReachedBy(const BodyArena& bodies, const Crowd& crowd,
                             const BroadPhase& broadPhase, const Workers& workers) {
  const LazyColumn<BallTraits>& traits = bodies.ballTraits();
  const auto search = [&](std::size_t begin, std::size_t end, std::vector<BodyHandle>& reached) {
    for (std::size_t member = begin; member < end; ++member) {
      const Path& path = broadPhase.paths()[member];
      if (path.radius == 0) continue;
      forEachNear(bodies, broadPhase.bounds()[member], [&](std::size_t row) {
        if (canPush(traits[crowd[member].row], traits[row]) &&
            pathsMeet(path, pathOfSleeper(bodies, row, kSkin))) {
          reached.push_back(bodies.handleAt(row));
        }
      });
    }
  };
  reached_.produce(workers, slots_.empty() ? 0 : crowd.size(), 30, search);
  reached_.forEach([&](BodyHandle body) { noted_.push_back(body); });
}

const TouchLists& Sleepers::wakeNoted(WorldData& world, const Obstacles& obstacles) {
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
      const std::vector<BodyHandle>& whole = *world.contacts->soft.ownerOf(bodies, row).particles;
      std::for_each(whole.begin(), whole.end(), wakeAndNoteNear);
    } else {
      wakeAndNoteNear(body);
    }
  }

  ContactData& data = *world.contacts;
  for (const auto kind : kTouchKinds) {
    transfer(data.resting.*kind, data.active.*kind, moved_.*kind, [&](const Touch& touch) {
      return !isAtRest(world, obstacles, touch, kind == &TouchLists::pairs);
    });
    std::erase_if(moved_.*kind, [](const Touch& touch) { return touch.sensor; });
  }
  return moved_;
}

}  // namespace fieldstep::detail
