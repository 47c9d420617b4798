#include "bullet/src/solver/contacts.h"

#include "bullet/src/convert.h"
#include "kernel/src/world/advance.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail::bullet {
namespace {

using State = Body::State;

/// The most contact searches in a substep. A body that a contact deflects searches its new path.
constexpr int kMostLooks = 4;
/// Bullet squares lengths, so a body whose position or speed is beyond this collides with nothing.
constexpr double kFurthestBody = 1e100;

Motion motionOf(const BodyArena& bodies, BodyHandle body) {
  const std::size_t row = bodies.rowOf(body);
  return {toBullet(bodies.velocities()[row]), toBullet(bodies.spinOf(row))};
}

bool isOutOfRange(const Body& body) {
  return !(toBullet(body.stance.center.position).length() + body.free.velocity.length() +
               body.free.spin.length() <
           kFurthestBody);
}

bool hasAny(const Pair& pair, State state) {
  return pair.first->state == state || pair.second->state == state;
}

}  // namespace

Contacts::Contacts() : islands_(defaultArenaMemory()), sleep_(defaultArenaMemory(), true) {}

void Contacts::update(const World& world, const SolverBody& given) {
  isFlat_ = given.dimension == Dimension::Two;
  bySlot_.resize(std::max<std::size_t>(bySlot_.size(), given.handle.index + 1));
  std::shared_ptr<Body> body = bySlot_[given.handle.index];
  if (!body && given.colliders.empty()) return;
  if (!body) body = std::make_shared<Body>();
  if (given.collidersChanged) {
    std::vector<Part> parts;
    parts.reserve(given.colliders.size());
    for (std::uint32_t index = 0; index < given.colliders.size(); ++index) {
      parts.emplace_back(*body, index, given.colliders[index]);
    }
    pairs_.remove(*body);
    body->parts = std::move(parts);
    body->isDisturbed = true;
  }
  body->handle = given.handle;
  body->id = world.bodyId(given.handle);
  body->ccd = {given.ccdMode, given.ccdPredictionDistance.value_or(Ccd{}.predictionDistance)};
  bySlot_[given.handle.index] = std::move(body);
}

void Contacts::remove(BodyHandle handle) noexcept {
  const std::shared_ptr<Body> body = std::move(bySlot_[handle.index]);
  if (!body) return;
  pairs_.remove(*body);
  body->parts.clear();
  body->state = State::Removed;
  body->isDisturbed = body->mustLook = true;
}

void Contacts::step(World& world) {
  const auto collides = [](const std::shared_ptr<Body>& body) {
    return body && std::ranges::any_of(body->parts, &Part::collides);
  };
  if (pairs_.empty() && std::ranges::none_of(bySlot_, collides)) {
    events_.clear();
    return world.step();
  }
  world_ = &WorldAccess::edit(world);
  stepWithContacts(*world_, *this);
}

void Contacts::begin(const Workers& /*workers*/) {
  h_ = world_->ofStep.dt / world_->ofStep.substeps;
}

void Contacts::drive(Body& body, int substep) const {
  const BodyArena& bodies = world_->bodies;
  const WorldSettings& settings = world_->ofStep;
  const std::size_t at = bodies.rigidRowOf(bodies.rowOf(body.handle));
  Stance stance = stanceOf(bodies, body.handle);
  Motion motion = motionOf(bodies, body.handle);
  if (stance.type == BodyType::KinematicPosition) {
    motion = {};
    if (bodies.rigid().modes[at].hasTarget) {
      const Pose& target = bodies.rigid().targets[at];
      const auto [position, rotation] = stance.center;
      motion.velocity =
          toBullet((centerOfMassAt(target, stance.localCenter) - position) / settings.dt);
      if (target.rotation != rotation) {
        motion.spin = toBullet(spinBetween(rotation, target.rotation, 1 / settings.dt));
      }
    }
  }
  body.start = body.free = body.solved = motion;
  body.state = motion == Motion{} ? State::Still : State::Driven;
  stance.center = kinematicCenterAt(bodies, at, settings, substep, false);
  body.place(stance);
}

void Contacts::beginStep() {
  const BodyArena& bodies = world_->bodies;
  moving_.clear();
  for (const std::shared_ptr<Body>& body : bySlot_) {
    if (!body) continue;
    const Stance now = stanceOf(bodies, body->handle);
    body->isDisturbed |= now != body->settled;
    body->isReweighed =
        now.mass != body->settled.mass || now.localCenter != body->settled.localCenter;
    if (body->isDisturbed || now != body->stance) body->place(now);
    body->start = body->free = body->solved = {};
    body->isLost = false;
    body->state = State::Still;
    if (body->isKinematic()) drive(*body, 0);
    if (body->isDynamic()) {
      body->state = bodies.isAsleep(bodies.rowOf(body->handle)) ? State::Asleep : State::Awake;
    }
    if (body->moves() || body->isDisturbed) moving_.push_back(body.get());
  }
  pairs_.beginStep();
  wakeLinked([](const Body& body, const Body& sleeper) {
    return body.moves() || body.isDisturbed || sleeper.isReweighed;
  });
  sleep_.beforeStep(bodies, world_->ofStep.sleep);
}

void Contacts::prepare(int substep) {
  if (substep == 0) {
    beginStep();
  } else {
    std::erase_if(moving_, [](const Body* body) { return !body->moves(); });
  }
  for (Body* body : moving_) {
    if (body->state == State::Driven && substep != 0) drive(*body, substep);
    if (body->state != State::Awake) continue;
    if (substep != 0) body->place(stanceOf(world_->bodies, body->handle));
    body->start = motionOf(world_->bodies, body->handle);
  }
}

/// Wakes each sleeping island in contact with a body that `stirs` it. Returns whether any woke.
bool Contacts::wakeLinked(Stirs stirs) {
  links_.clear();
  stirred_.clear();
  pairs_.forEach([&](const Pair& pair) {
    if (!pair.isLinked) return;
    const bool firstSleeps = pair.first->state == State::Asleep;
    const bool secondSleeps = pair.second->state == State::Asleep;
    if (firstSleeps && stirs(*pair.second, *pair.first)) stirred_.push_back(pair.first.get());
    if (secondSleeps && stirs(*pair.first, *pair.second)) stirred_.push_back(pair.second.get());
    if (firstSleeps && secondSleeps) {
      links_.push_back({pair.first->handle.index, pair.second->handle.index});
    }
  });
  if (stirred_.empty()) return false;

  islands_.find(bySlot_.size(), links_, {});
  islandWakes_.assign(islands_.count(), false);
  for (const Body* body : stirred_) islandWakes_[islands_.of(body->handle.index)] = true;
  std::erase_if(moving_,
                [&](const Body* body) { return islandWakes_[islands_.of(body->handle.index)]; });
  for (std::size_t slot = 0; slot < bySlot_.size(); ++slot) {
    if (!islandWakes_[islands_.of(slot)]) continue;
    Body& body = *bySlot_[slot];
    wake(world_->bodies, body.handle);
    body.state = State::Awake;
    body.mustLook = true;
    moving_.push_back(&body);
  }
  return true;
}

/// Finds pairs and manifolds for the bodies with `mustLook`. Returns whether any manifold is new.
bool Contacts::lookAround() {
  for (Body* body : moving_) {
    if (body->mustLook) pairs_.addAround(*body, h_);
  }
  due_.clear();
  pairs_.forEach([&](Pair& pair) {
    if (pair.first->mustLook || pair.second->mustLook) due_.push_back(&pair);
  });
  const bool found = finder_.look(due_);
  pressing_.clear();
  pairs_.forEach([&](Pair& pair) {
    if (!finder_.hasLookedAt(pair)) return;
    // A sleeper's contacts neither start nor end, unless the pair can no longer collide or is a
    // sensor pair with a disturbed body.
    const bool isAwake = hasAny(pair, State::Awake);
    pair.mayHaveChanged |=
        isAwake || pair.a == nullptr || !hasAny(pair, State::Asleep) ||
        (pair.isSensor() && (pair.first->isDisturbed || pair.second->isDisturbed));
    if (isAwake && !pair.manifolds.empty()) pressing_.push_back(&pair);
  });
  for (Body* body : moving_) body->mustLook = false;
  return found;
}

bool Contacts::findDeflected() {
  bool found = false;
  for (Body* body : moving_) {
    const double speed = body->solved.velocity.distance(body->free.velocity);
    const double spin = body->solved.spin.distance(body->free.spin);
    body->mustLook =
        speed + spin < kFurthestBody && std::ranges::any_of(body->parts, [&](const Part& part) {
          return (speed + spin * part.radius) * h_ > marginOf(part.size()) / 2;
        });
    found |= body->mustLook;
  }
  return found;
}

void Contacts::sense() {
  pairs_.forEach([&](Pair& pair) {
    const bool isOfKinematics = !pair.first->isDynamic() && !pair.second->isDynamic();
    // Those are reported even while both bodies stand still.
    if (isOfKinematics) finder_.look(std::array{&pair});
    if (!finder_.hasLookedAt(pair)) return;
    pair.mayHaveChanged |= isOfKinematics;
    if (pair.mayHaveChanged && pair.isSensor()) finder_.sense(pair);
  });
}

void Contacts::resolve(int /*substep*/, Overflow& earliest) {
  finder_.beginSubstep(h_);
  for (Body* body : moving_) {
    if (body->state == State::Awake)
      body->free = body->solved = motionOf(world_->bodies, body->handle);
    body->isLost = isOutOfRange(*body);
    body->mustLook = true;
  }
  // A sleeping body that was placed beside another sleeper does not wake it.
  const auto stirs = [](const Body& body, const Body& /*sleeper*/) {
    return body.moves() || (body.isDisturbed && !body.isDynamic());
  };
  for (int look = 0; look == 0 || (look < kMostLooks && findDeflected()); ++look) {
    bool found = lookAround();
    while (found && wakeLinked(stirs)) lookAround();
    if (look != 0 && !found) break;
    solver_.solve(pressing_, world_->bodies, world_->ofStep, isFlat_);
  }
  sense();
  solver_.finish(world_->bodies, earliest);
}

void Contacts::findFootings() {
  const BodyArena& bodies = world_->bodies;
  const auto rowOf = [&](const Body& body) {
    return static_cast<std::uint32_t>(bodies.rowOf(body.handle));
  };
  footings_.assign(bodies.awakeCount(), {});
  links_.clear();
  pairs_.forEach([&](const Pair& pair) {
    if (!pair.isLinked || !hasAny(pair, State::Awake)) return;
    const Body& other = *pair.b->body;
    if (other.isDynamic()) return links_.push_back({rowOf(*pair.first), rowOf(*pair.second)});
    IslandSleep::Footing& footing = footings_[rowOf(*pair.a->body)];
    footing.isCarried |= other.state == State::Driven;
    footing.isSupported |= pair.meeting && pair.meeting->hardest > 0;
  });
  islands_.find(footings_.size(), links_, {});
  for (std::size_t row = 0; row < footings_.size(); ++row) footings_[row].island = islands_.of(row);
  for (const Body* body : moving_) {
    if (body->state != State::Awake) continue;
    double& radius = footings_[rowOf(*body)].radius;
    for (const Part& part : body->parts) radius = std::max(radius, part.radius);
  }
}

std::span<const BodyHandle> Contacts::putToSleep() {
  findFootings();
  pairs_.endStep(events_);
  for (const std::shared_ptr<Body>& body : bySlot_) {
    if (!body) continue;
    body->settled = stanceOf(world_->bodies, body->handle);
    body->isDisturbed = body->mustLook = false;
  }
  sleep_.afterStep(world_->bodies, footings_, world_->ofStep);
  return sleep_.fellAsleep();
}

}  // namespace fieldstep::detail::bullet
