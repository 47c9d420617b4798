#pragma once

#include <deque>

#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>

#include "bullet/src/solver/pairs.h"
#include "bullet/src/solver/warm_solver.h"
#include "kernel/src/contacts/islands.h"
#include "kernel/src/motion/step_job.h"

namespace fieldstep::detail::bullet {

/// Hands one substep's manifolds to Bullet, and its answer to the kernel.
class ContactSolver {
 public:
  ContactSolver() : islands_(defaultArenaMemory()) {}

  /// Sets the bodies' solved motions, from their free ones. Each pair has an awake body.
  void solve(std::span<Pair* const> pairs, const BodyArena& bodies, const WorldSettings& settings,
             bool isFlat);
  /// Moves the bodies by the last solve, applies restitution, and records contacts for events.
  void finish(BodyArena& bodies, Overflow& earliest);

 private:
  void enlist(std::span<Pair* const> pairs, const BodyArena& bodies);
  void makeProxy(std::size_t index, const BodyArena& bodies);
  btManifoldPoint manifoldPointOf(const Pair& pair, const PersistentManifold& manifold,
                                  const Point& point) const;
  void findIslands(std::span<Pair* const> pairs);
  void run();
  void solveIsland(std::span<Pair* const> pairs);
  void move(std::size_t index, BodyArena& bodies) const;
  bool findBounces() const;
  void noteMeetings(Pair& pair, const BodyArena& bodies) const;

  WarmSolver solver_;
  btContactSolverInfo info_;
  double mostPush_ = 0;      // m in a substep
  double massUnit_ = 1;      // kg
  double usualSubstep_ = 0;  // s: the longest recent substep
  bool isFlat_ = false;

  std::vector<Body*> members_;
  std::deque<btRigidBody> proxies_;  // One for each of `members_`, and then spares.
  std::vector<btTransform> starts_;
  std::vector<MemberPair> links_;
  Islands islands_;
  std::vector<Pair*> pairs_;  // By island.
  std::vector<btPersistentManifold> manifolds_;
  std::vector<btPersistentManifold*> manifoldList_;
};

}  // namespace fieldstep::detail::bullet
