#pragma once

#include <vector>

#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>

namespace fieldstep::detail::bullet {

/// Bullet's solver, for one island at a time, with a better warm start. Friction is warm started
/// too, or else a box creeps down a slope that should hold it. And an impact's forces are scaled
/// down, or else they would throw the bodies apart.
///
/// It also accelerates convergence. btNNCGConstraintSolver would, but it makes stacks explode.
class WarmSolver final : public btSequentialImpulseConstraintSolver {
 private:
  void convertContacts(btPersistentManifold** manifolds, int count,
                       const btContactSolverInfo& info) override;
  btScalar solveSingleIteration(int iteration, btCollisionObject** bodies, int bodyCount,
                                btPersistentManifold** manifolds, int manifoldCount,
                                btTypedConstraint** joints, int jointCount,
                                const btContactSolverInfo& info, btIDebugDraw* drawer) override;
  void setImpulse(btSolverConstraint& row, double impulse);
  void setFriction(const btSolverConstraint& contact, double first, double second);
  void limitWarmStart();
  void limitFriction();
  void extrapolate();
  template <class Visit>
  void forEachRow(Visit visit);

  struct Trend {
    double impulse = 0;  // Before the iteration.
    double direction = 0;
  };

  std::vector<Trend> trends_;  // By row.
  double lastChange_ = 0;
};

}  // namespace fieldstep::detail::bullet
