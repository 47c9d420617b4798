#pragma once

#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>
#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>

#include <deque>

#include "bullet/src/solver/pairs.h"
#include "kernel/src/step_job.h"

namespace fieldstep::detail::bullet {

/// Bullet's solver, with friction that starts from the last substep's, as the normal forces do.
/// Without that a stack sways, and a box creeps down a slope that should hold it.
class WarmSolver final : public btSequentialImpulseConstraintSolver {
 private:
  void convertContacts(btPersistentManifold** manifolds, int count,
                       const btContactSolverInfo& info) override;
  btScalar solveSingleIteration(int iteration, btCollisionObject** bodies, int bodyCount,
                                btPersistentManifold** manifolds, int manifoldCount,
                                btTypedConstraint** joints, int jointCount,
                                const btContactSolverInfo& info, btIDebugDraw* drawer) override;
  void setFriction(const btSolverConstraint& contact, double first, double second);
};

/// Hands one substep's patches to Bullet, and its answer to the kernel.
class ContactSolver {
 public:
  /// Sets the bodies' solved motions, from their free ones. Each pair has an awake body.
  void solve(std::span<Pair* const> pairs, const BodyArena& bodies, const WorldSettings& settings,
             bool isFlat);
  /// Moves the bodies by the last solve, lets them bounce, and notes the pairs' meetings.
  void finish(std::span<Pair* const> pairs, BodyArena& bodies, Overflow& earliest);

 private:
  void enlist(std::span<Pair* const> pairs, const BodyArena& bodies);
  void makeProxy(std::size_t index, const BodyArena& bodies);
  btManifoldPoint manifoldPointOf(const Pair& pair, const Patch& patch, const Point& point) const;
  void run(std::span<Pair* const> pairs);
  void move(std::size_t index, BodyArena& bodies) const;
  bool findBounces(std::span<Pair* const> pairs) const;
  void noteMeetings(Pair& pair, const BodyArena& bodies) const;

  WarmSolver solver_;
  btContactSolverInfo info_;
  double mostPush_ = 0;  // m in a substep
  double massUnit_ = 1;  // kg
  bool isFlat_ = false;

  std::vector<Body*> members_;
  std::deque<btRigidBody> proxies_;  // Of the members, and then spare ones.
  std::vector<btTransform> starts_;
  std::vector<btCollisionObject*> proxyList_;
  std::vector<btPersistentManifold> manifolds_;
  std::vector<btPersistentManifold*> manifoldList_;
};

}  // namespace fieldstep::detail::bullet
