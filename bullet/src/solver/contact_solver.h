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
  /// An island without an unsolved pair keeps the answer that it has.
  void solve(std::span<Pair* const> pairs, const BodyArena& bodies, const WorldSettings& settings,
             bool isFlat);
  /// Moves the bodies by the last solve, applies restitution, and records contacts for events.
  void finish(BodyArena& bodies, Overflow& earliest);

 private:
  void enlist(std::span<Pair* const> pairs, const BodyArena& bodies);
  void makeProxy(const Body& body, const BodyArena& bodies);
  btManifoldPoint manifoldPointOf(const Pair& pair, const PersistentManifold& manifold,
                                  const Point& point) const;
  void findIslands(std::span<Pair* const> pairs);
  void solveChangedIslands(const BodyArena& bodies);
  void setEffort(std::span<Pair* const> pairs);
  void solveIsland(std::span<Pair* const> pairs, const BodyArena& bodies);
  void move(const Body& body, BodyArena& bodies) const;
  void markBounces() const;
  void noteMeetings(Pair& pair, const BodyArena& bodies) const;

  WarmSolver solver_;
  btContactSolverInfo info_;
  double mostPush_ = 0;      // m in a substep
  double usualSubstep_ = 0;  // s: the longest recent substep
  int iterations_ = 0;
  bool isFlat_ = false;

  std::vector<Body*> members_;  // The dynamic bodies.
  std::vector<MemberPair> links_;
  Islands islands_;
  std::vector<Pair*> pairs_;               // By island.
  std::vector<std::size_t> islandStarts_;  // In `pairs_`, and then its end.

  // Of the island in hand.
  double massUnit_ = 1;  // kg
  std::vector<Body*> enlisted_;
  std::deque<btRigidBody> proxies_;  // One for each of `enlisted_`, and then spares.
  std::vector<btPersistentManifold> manifolds_;
  std::vector<btPersistentManifold*> manifoldList_;
};

}  // namespace fieldstep::detail::bullet
