#include "bullet/src/solver/warm_solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fieldstep::detail::bullet {

template <class Visit>
void WarmSolver::forEachRow(Visit visit) {
  for (btConstraintArray* rows :
       {&m_tmpSolverContactConstraintPool, &m_tmpSolverContactFrictionConstraintPool,
        &m_tmpSolverContactRollingFrictionConstraintPool}) {
    for (int i = 0; i < rows->size(); ++i) visit((*rows)[i]);
  }
}

inline void WarmSolver::setImpulse(btSolverConstraint& row, double impulse) {
  if (impulse == row.m_appliedImpulse) return;
  btSolverBody& a = m_tmpSolverBodyPool[row.m_solverBodyIdA];
  btSolverBody& b = m_tmpSolverBodyPool[row.m_solverBodyIdB];
  const double change = impulse - std::exchange(row.m_appliedImpulse, impulse);
  a.internalApplyImpulse(row.m_contactNormal1 * a.m_invMass, row.m_angularComponentA, change);
  b.internalApplyImpulse(row.m_contactNormal2 * b.m_invMass, row.m_angularComponentB, change);
}

void WarmSolver::setFriction(const btSolverConstraint& contact, double first, double second) {
  setImpulse(m_tmpSolverContactFrictionConstraintPool[contact.m_frictionIndex], first);
  setImpulse(m_tmpSolverContactFrictionConstraintPool[contact.m_frictionIndex + 1], second);
}

/// As in the kernel, a warm start of over twice the load is scaled to leave the least energy.
void WarmSolver::limitWarmStart() {
  double wanted = 0;  // Both are sums of an impulse times a change of speed.
  double given = 0;
  forEachRow([&](const btSolverConstraint& row) {
    const btSolverBody& a = m_tmpSolverBodyPool[row.m_solverBodyIdA];
    const btSolverBody& b = m_tmpSolverBodyPool[row.m_solverBodyIdB];
    wanted += row.m_appliedImpulse * row.m_rhs / row.m_jacDiagABInv;
    given += row.m_appliedImpulse * (row.m_contactNormal1.dot(a.m_deltaLinearVelocity) +
                                     row.m_relpos1CrossNormal.dot(a.m_deltaAngularVelocity) +
                                     row.m_contactNormal2.dot(b.m_deltaLinearVelocity) +
                                     row.m_relpos2CrossNormal.dot(b.m_deltaAngularVelocity));
  });
  if (!(given > 0 && given > 2 * wanted)) return;
  const double share = std::max(wanted / given, 0.0);
  forEachRow([&](btSolverConstraint& row) { setImpulse(row, row.m_appliedImpulse * share); });
}

void WarmSolver::convertContacts(btPersistentManifold** manifolds, int count,
                                 const btContactSolverInfo& info) {
  btSequentialImpulseConstraintSolver::convertContacts(manifolds, count, info);
  for (int i = 0; i < m_tmpSolverContactConstraintPool.size(); ++i) {
    const btSolverConstraint& contact = m_tmpSolverContactConstraintPool[i];
    const auto& point = *static_cast<const btManifoldPoint*>(contact.m_originalContactPoint);
    setFriction(contact, point.m_appliedImpulseLateral1, point.m_appliedImpulseLateral2);
  }
  // For rolling friction about a locked axis Bullet has divided by zero, so disable those rows.
  for (int i = 0; i < m_tmpSolverContactRollingFrictionConstraintPool.size(); ++i) {
    btSolverConstraint& row = m_tmpSolverContactRollingFrictionConstraintPool[i];
    if (std::isfinite(row.m_jacDiagABInv)) continue;
    row.m_jacDiagABInv = 1;
    row.m_rhs = row.m_friction = 0;
  }
  limitWarmStart();
  trends_.clear();
  forEachRow([&](const btSolverConstraint& row) { trends_.push_back({row.m_appliedImpulse}); });
  lastChange_ = 0;
}

/// Silcowitz-Hansen, Niebe and Erleben's nonsmooth nonlinear conjugate gradient: extrapolates each
/// impulse along its trend over the iterations, for as long as the changes shrink.
void WarmSolver::extrapolate() {
  double change = 0;
  auto trend = trends_.begin();
  forEachRow([&](const btSolverConstraint& row) {
    const double step = row.m_appliedImpulse - trend++->impulse;
    change += step * step / row.m_jacDiagABInv;
  });
  const double share = change < lastChange_ ? change / lastChange_ : 0;
  lastChange_ = change;
  trend = trends_.begin();
  forEachRow([&](btSolverConstraint& row) {
    const double extra = trend->direction * share;
    trend->direction = extra + (row.m_appliedImpulse - trend->impulse);
    setImpulse(row, row.m_appliedImpulse + extra);
    trend++->impulse = row.m_appliedImpulse;
  });
}

/// Bullet limits friction to a square, not a circle, and leaves it acting at separated points.
void WarmSolver::limitFriction() {
  for (int i = 0; i < m_tmpSolverContactConstraintPool.size(); ++i) {
    const btSolverConstraint& contact = m_tmpSolverContactConstraintPool[i];
    if (contact.m_appliedImpulse <= 0) {
      setFriction(contact, 0, 0);
      continue;
    }
    // Limit the second axis to what the first leaves of the friction circle.
    btSolverConstraint* rows = &m_tmpSolverContactFrictionConstraintPool[contact.m_frictionIndex];
    const double used = rows[0].m_appliedImpulse / contact.m_appliedImpulse;
    rows[1].m_friction =
        std::sqrt(std::max(rows[0].m_friction * rows[0].m_friction - used * used, 0.0));
  }
  for (int i = 0; i < m_tmpSolverContactRollingFrictionConstraintPool.size(); ++i) {
    btSolverConstraint& row = m_tmpSolverContactRollingFrictionConstraintPool[i];
    if (m_tmpSolverContactConstraintPool[row.m_frictionIndex].m_appliedImpulse == 0)
      setImpulse(row, 0);
  }
}

btScalar WarmSolver::solveSingleIteration(int iteration, btCollisionObject** bodies, int bodyCount,
                                          btPersistentManifold** manifolds, int manifoldCount,
                                          btTypedConstraint** joints, int jointCount,
                                          const btContactSolverInfo& info, btIDebugDraw* drawer) {
  const btScalar residual = btSequentialImpulseConstraintSolver::solveSingleIteration(
      iteration, bodies, bodyCount, manifolds, manifoldCount, joints, jointCount, info, drawer);
  limitFriction();
  // The last two iterations do not extrapolate, so that every impulse ends within its limits.
  if (iteration + 2 < info.m_numIterations && residual > info.m_leastSquaresResidualThreshold)
    extrapolate();
  return residual;
}

}  // namespace fieldstep::detail::bullet
