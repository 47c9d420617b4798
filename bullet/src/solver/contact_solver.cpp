#include "bullet/src/solver/contact_solver.h"

#include <numeric>

#include "bullet/src/convert.h"
#include "kernel/src/state/failure.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail::bullet {
namespace {

// Bullet's passes for each of ContactSettings::iterations. A face has four contact points where a
// ball has one. A small island can afford more, without which a stack sways for many seconds.
constexpr std::size_t kLeastPasses = 4;
constexpr std::size_t kMostPasses = 12;
constexpr std::size_t kPassesTimesManifolds = 200;
/// In slops per substep: an island stops early once no pass changes a speed by more.
constexpr double kConverged = 1e-6;
/// The share of an overlap that one substep undoes.
constexpr double kPushShare = 0.5;
/// m/s. Any slower, and static friction holds.
constexpr double kSlipping = 1e-3;
/// Stands in for an unknown mass, in units of the heaviest known one. No body can move such a mass,
/// but static and kinematic colliders still stop it.
constexpr double kUnknownMass = 1e12;

/// The factor by which `usualSubstep_` decays in each shorter substep.
constexpr double kForgetting = 0.9;

/// The velocity of A relative to B at a contact point.
btVector3 velocityAt(const Pair& pair, const Point& point, Motion Body::*motion) {
  const Body& a = *pair.a->body;
  const Body& b = *pair.b->body;
  return (a.*motion).at(a.armTo(point.onA)) - (b.*motion).at(b.armTo(point.onB));
}

btVector3 across(const btVector3& normal, const btVector3& vector) {
  return vector - normal * vector.dot(normal);
}

double frictionOf(const ContactProperties& contact, bool slips) {
  return slips ? contact.friction : contact.staticFriction.value_or(contact.friction);
}

double restitutionOf(const Pair& pair) {
  return std::max(pair.a->collider.contact.restitution, pair.b->collider.contact.restitution);
}

void carryForces(PersistentManifold& manifold, double share) {
  for (Point& point : manifold.points()) {
    if (point.bounces) continue;
    point.carried = {std::lerp(point.carried.normal, point.solved.normal, share),
                     point.carried.friction.lerp(point.solved.friction, share)};
  }
}

/// 0 unless it is dynamic, and its mass is known.
double massOf(const Body& body, const BodyArena& bodies) {
  return body.isDynamic() ? bodies.masses()[bodies.rowOf(body.handle)] : 0;
}

/// Bullet's body stands at the centre of mass, along the principal axes.
btTransform principalFrameOf(const Body& body, const BodyArena& bodies) {
  const std::size_t at = bodies.rigidRowOf(bodies.rowOf(body.handle));
  const auto [position, rotation] = body.stance.center;
  return toBullet(Pose{position, composed(rotation, bodies.rigid().inertia(at).axes)});
}

/// The steady motion by which split impulses have moved a body.
Motion pushOf(const btTransform& start, const btTransform& pushed, double seconds) {
  if (pushed == start) return {};
  return {
      (pushed.getOrigin() - start.getOrigin()) / seconds,
      toBullet(spinBetween(fromBullet(start).rotation, fromBullet(pushed).rotation, 1 / seconds))};
}

}  // namespace

/// Gives each of an island's bodies a proxy.
void ContactSolver::enlist(std::span<Pair* const> pairs, const BodyArena& bodies) {
  enlisted_.clear();
  for (const Pair* pair : pairs) pair->first->proxy = pair->second->proxy = -1;
  // Bullet treats a mass beyond 1e15 as static, so masses are passed relative to the heaviest.
  double heaviest = 0;
  for (const Pair* pair : pairs) {
    for (Body* body : {pair->first.get(), pair->second.get()}) {
      if (body->proxy >= 0) continue;
      body->proxy = static_cast<int>(enlisted_.size());
      enlisted_.push_back(body);
      heaviest = std::max(heaviest, massOf(*body, bodies));
    }
  }
  massUnit_ = heaviest > 0 ? heaviest : 1;
  while (proxies_.size() < enlisted_.size()) proxies_.emplace_back(0, nullptr, nullptr);
  int fixedCount = 0;  // A thread-safe Bullet finds kinematic bodies in a table, by this index.
  for (const Body* body : enlisted_) {
    makeProxy(*body, bodies);
    if (!body->isDynamic()) proxies_[body->proxy].setWorldArrayIndex(fixedCount++);
  }
}

void ContactSolver::makeProxy(const Body& body, const BodyArena& bodies) {
  const std::size_t at = bodies.rigidRowOf(bodies.rowOf(body.handle));
  btRigidBody& proxy = proxies_[body.proxy];
  const double mass = massOf(body, bodies);
  const double share = mass > 0 ? mass / massUnit_ : kUnknownMass;
  proxy.setMassProps(body.isDynamic() ? share : 0, {0, 0, 0});
  if (mass > 0)
    proxy.setInvInertiaDiagLocal(toBullet(bodies.rigid().inverseMoments[at] * massUnit_));
  proxy.setLinearFactor({1, 1, isFlat_ ? 0.0 : 1.0});
  proxy.setAngularFactor(isFlat_ ? btVector3(0, 0, 1) : btVector3(1, 1, 1));
  proxy.setCollisionFlags(body.isDynamic() ? 0 : btCollisionObject::CF_KINEMATIC_OBJECT);
  proxy.setFlags(0);  // The kernel has added the gyroscopic term.
  proxy.setWorldTransform(principalFrameOf(body, bodies));
  proxy.updateInertiaTensor();
  proxy.setLinearVelocity(body.free.velocity);
  proxy.setAngularVelocity(body.free.spin);
}

btManifoldPoint ContactSolver::manifoldPointOf(const Pair& pair, const PersistentManifold& manifold,
                                               const Point& point) const {
  const btVector3& normal = manifold.normal;
  const double push = std::clamp((-point.gap - pair.slop()) * kPushShare, 0.0, mostPush_);
  btManifoldPoint made({0, 0, 0}, {0, 0, 0}, normal,
                       point.gap > 0 && !point.bounces ? point.gap : -push);
  made.m_positionWorldOnA = point.onA;
  made.m_positionWorldOnB = point.onB;
  made.m_combinedRestitution = point.bounces ? restitutionOf(pair) : 0;
  const bool slips = across(normal, velocityAt(pair, point, &Body::start)).length() > kSlipping;
  made.m_combinedFriction = std::sqrt(frictionOf(pair.a->collider.contact, slips)) *
                            std::sqrt(frictionOf(pair.b->collider.contact, slips));

  const double arm = geometricMean(pair.a->collider.contact.rollingFriction,
                                   pair.b->collider.contact.rollingFriction) *
                     std::min(pair.a->size(), pair.b->size());
  made.m_combinedRollingFriction = arm;
  made.m_combinedSpinningFriction = arm;

  // Bullet clamps each friction axis separately, so align the first axis with the load.
  const btVector3 slip = across(normal, velocityAt(pair, point, &Body::free));
  const btVector3 held = across(normal, point.carried.friction);
  const btVector3& load = slips || held.isZero() ? slip : held;
  btVector3& first = made.m_lateralFrictionDir1;
  btVector3& second = made.m_lateralFrictionDir2;
  btPlaneSpace1(normal, first, second);
  if (const btVector3 way(load.dot(first), load.dot(second), 0); way.length2() > 1e-200) {
    first = (first * way.x() + second * way.y()) / way.length();
    second = normal.cross(first);
  }
  made.m_contactPointFlags = BT_CONTACT_FLAG_LATERAL_FRICTION_INITIALIZED;

  const double toImpulse = info_.m_timeStep / massUnit_;
  made.m_appliedImpulse = point.carried.normal * toImpulse;
  made.m_appliedImpulseLateral1 = held.dot(first) * toImpulse;
  made.m_appliedImpulseLateral2 = held.dot(second) * toImpulse;
  return made;
}

/// Lists the dynamic bodies, and sorts the pairs by island. Within one they keep their order.
void ContactSolver::findIslands(std::span<Pair* const> pairs) {
  members_.clear();
  links_.clear();
  for (const Pair* pair : pairs) pair->first->member = pair->second->member = -1;
  const auto memberOf = [&](Body& body) {
    if (body.member < 0) {
      body.member = static_cast<int>(members_.size());
      members_.push_back(&body);
    }
    return static_cast<std::uint32_t>(body.member);
  };
  for (const Pair* pair : pairs) {
    const std::uint32_t own = memberOf(*pair->a->body);
    if (pair->b->body->isDynamic()) links_.push_back({own, memberOf(*pair->b->body)});
  }
  islands_.find(members_.size(), links_, {});

  const auto islandOf = [&](const Pair* pair) { return islands_.of(pair->a->body->member); };
  islandStarts_.assign(islands_.count() + 1, 0);
  for (const Pair* pair : pairs) ++islandStarts_[islandOf(pair)];
  std::partial_sum(islandStarts_.begin(), islandStarts_.end(), islandStarts_.begin());
  pairs_.resize(pairs.size());
  for (auto pair = pairs.rbegin(); pair != pairs.rend(); ++pair)
    pairs_[--islandStarts_[islandOf(*pair)]] = *pair;
}

void ContactSolver::setEffort(std::span<Pair* const> pairs) {
  const std::size_t passes =
      std::clamp(kPassesTimesManifolds / manifolds_.size(), kLeastPasses, kMostPasses);
  info_.m_numIterations = iterations_ * static_cast<int>(passes);
  double slop = kInfinity;
  for (const Pair* pair : pairs) slop = std::min(slop, pair->slop());
  const double speed = kConverged * slop / info_.m_timeStep;
  info_.m_leastSquaresResidualThreshold = speed * speed;
}

void ContactSolver::solveIsland(std::span<Pair* const> pairs, const BodyArena& bodies) {
  enlist(pairs, bodies);
  // Calls `visit(pair, manifold, point, slot)`, where the slot is its place in a manifold.
  const auto forEachPoint = [&](auto visit) {
    for (Pair* pair : pairs) {
      int count = 0;
      for (PersistentManifold& manifold : pair->manifolds) {
        for (Point& point : manifold.points())
          visit(*pair, manifold, point, count++ % MANIFOLD_CACHE_SIZE);
      }
    }
  };

  manifolds_.clear();
  forEachPoint(
      [&](const Pair& pair, const PersistentManifold& manifold, const Point& point, int slot) {
        if (slot == 0) {
          manifolds_.emplace_back(&proxies_[pair.a->body->proxy], &proxies_[pair.b->body->proxy], 0,
                                  kInfinity, kInfinity);
        }
        manifolds_.back().setNumContacts(slot + 1);
        manifolds_.back().getContactPoint(slot) = manifoldPointOf(pair, manifold, point);
      });
  manifoldList_.clear();
  for (btPersistentManifold& manifold : manifolds_) manifoldList_.push_back(&manifold);
  setEffort(pairs);
  // No list of bodies is needed: Bullet finds them through the manifolds.
  solver_.solveGroup(nullptr, 0, manifoldList_.data(), static_cast<int>(manifoldList_.size()),
                     nullptr, 0, info_, nullptr, nullptr);

  std::size_t used = 0;
  const double toForce = massUnit_ / info_.m_timeStep;
  forEachPoint([&](const Pair&, const PersistentManifold&, Point& point, int slot) {
    if (slot == 0) ++used;
    const btManifoldPoint& done = manifolds_[used - 1].getContactPoint(slot);
    point.solved.normal = done.m_appliedImpulse * toForce;
    point.solved.friction = (done.m_lateralFrictionDir1 * done.m_appliedImpulseLateral1 +
                             done.m_lateralFrictionDir2 * done.m_appliedImpulseLateral2) *
                            toForce;
  });
  for (Body* body : enlisted_) {
    if (!body->isDynamic()) continue;
    const btRigidBody& proxy = proxies_[body->proxy];
    body->solved = {proxy.getLinearVelocity(), proxy.getAngularVelocity()};
    body->push =
        pushOf(principalFrameOf(*body, bodies), proxy.getWorldTransform(), info_.m_timeStep);
  }
}

void ContactSolver::solveChangedIslands(const BodyArena& bodies) {
  for (std::size_t island = 0; island < islands_.count(); ++island) {
    const std::span<Pair* const> pairs(pairs_.data() + islandStarts_[island],
                                       pairs_.data() + islandStarts_[island + 1]);
    bool hasChanged = false;
    for (Pair* pair : pairs) hasChanged |= std::exchange(pair->isUnsolved, false);
    if (hasChanged) solveIsland(pairs, bodies);
  }
}

void ContactSolver::solve(std::span<Pair* const> pairs, const BodyArena& bodies,
                          const WorldSettings& settings, bool isFlat) {
  constexpr int kMostIterations = std::numeric_limits<int>::max() / kMostPasses;
  info_.m_timeStep = settings.dt / settings.substeps;
  iterations_ = std::min(settings.contacts.iterations, kMostIterations);
  info_.m_solverMode = SOLVER_USE_WARMSTARTING | SOLVER_USE_2_FRICTION_DIRECTIONS |
                       SOLVER_ENABLE_FRICTION_DIRECTION_CACHING;
  info_.m_warmstartingFactor = 1;
  info_.m_restitutionVelocityThreshold = 0;
  // Split impulses correct the whole of each push by position, and add no velocity.
  info_.m_splitImpulsePenetrationThreshold = 0;
  info_.m_erp = info_.m_erp2 = info_.m_splitImpulseTurnErp = 1;
  mostPush_ = settings.contacts.maxSeparationSpeed * info_.m_timeStep;
  isFlat_ = isFlat;
  findIslands(pairs);
  solveChangedIslands(bodies);
}

/// Integrates a body's pose again from its solved motion. A body that no contact affected is left
/// alone, and so keeps the exact bits of its free motion.
void ContactSolver::move(const Body& body, BodyArena& bodies) const {
  if (body.solved == body.free && body.push == Motion{}) return;

  const double h = info_.m_timeStep;
  Vec3 spin = fromBullet(body.solved.spin + body.push.spin);
  if (isFlat_) spin.x = spin.y = 0;
  const std::size_t row = bodies.rowOf(body.handle);
  bodies.positions().set(
      row, body.stance.center.position + fromBullet(body.solved.velocity + body.push.velocity) * h);
  bodies.editRigid().setRotation(bodies.rigidRowOf(row),
                                 spun(body.stance.center.rotation, spin, h));
}

/// As in the kernel, an impact must be faster than twice the speed that the loads add in a substep.
void ContactSolver::markBounces() const {
  const auto gainOf = [](const Body& body) {
    return body.free.velocity.distance(body.start.velocity);
  };
  for (Pair* pair : pairs_) {
    if (restitutionOf(*pair) == 0) continue;
    const double least = 2 * std::max(gainOf(*pair->first), gainOf(*pair->second));
    for (PersistentManifold& manifold : pair->manifolds) {
      if (std::ranges::none_of(manifold.points(),
                               [](const Point& one) { return one.solved.normal > 0; }))
        continue;
      for (Point& point : manifold.points()) {
        const double speed = -velocityAt(*pair, point, &Body::free).dot(manifold.normal);
        point.bounces = speed > least && speed * info_.m_timeStep > point.gap;
        pair->isUnsolved |= point.bounces;
      }
    }
  }
}

void ContactSolver::noteMeetings(Pair& pair, const BodyArena& bodies) const {
  const bool isWeighed = massOf(*pair.first, bodies) > 0 || massOf(*pair.second, bodies) > 0;
  for (const PersistentManifold& manifold : pair.manifolds) {
    double force = 0;
    for (const Point& point : manifold.points()) force += point.solved.normal;
    const Point& nearest = *std::ranges::min_element(manifold.points(), {}, &Point::gap);
    if (!(force > 0) && nearest.gap > pair.slop()) continue;
    Point middle = nearest;
    for (const Point& point : manifold.points()) {
      const double share = force > 0 ? point.solved.normal / force : 0;
      middle.onA += (point.onA - nearest.onA) * share;
      middle.onB += (point.onB - nearest.onB) * share;
    }
    pair.noteMeeting(middle.onA, middle.onB, manifold.normal,
                     isWeighed ? force * info_.m_timeStep : 0);
  }
}

void ContactSolver::finish(BodyArena& bodies, Overflow& earliest) {
  // The first solve brings a body to the surface, and a second gives it the speed to leave.
  for (const Body* body : members_) move(*body, bodies);
  markBounces();
  solveChangedIslands(bodies);
  for (const Body* body : members_) {
    const std::size_t row = bodies.rowOf(body->handle);
    bodies.velocities().set(row, fromBullet(body->solved.velocity));
    bodies.editRigid().spins[bodies.rigidRowOf(row)] = fromBullet(body->solved.spin);
    reportIfNonFinite(bodies, row, earliest);
  }

  // In an unusually short substep, such as a frame's remainder, the forces mostly correct the
  // previous substep's errors. So weight them by the substep's length for the warm start.
  usualSubstep_ = std::max(info_.m_timeStep, usualSubstep_ * kForgetting);
  for (Pair* pair : pairs_) {
    noteMeetings(*pair, bodies);
    for (PersistentManifold& manifold : pair->manifolds)
      carryForces(manifold, info_.m_timeStep / usualSubstep_);
  }
}

}  // namespace fieldstep::detail::bullet
