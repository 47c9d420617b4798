#pragma once

#include "kernel/src/contacts/simd/solid_sides.h"
#include "kernel/src/solids/manifold_job.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Both sides, for impulses on a that b takes the opposite of.
struct TwoSides {
  FIELDSTEP_INLINE Real along(const Real3& direction, const Real3& leverA,
                              const Real3& leverB) const {
    return dot(a.linear.xyz - b.linear.xyz, direction) + about(leverA, leverB);
  }
  FIELDSTEP_INLINE Real about(const Real3& leverA, const Real3& leverB) const {
    return dot(a.rim.xyz, leverA) - dot(b.rim.xyz, leverB);
  }
  FIELDSTEP_INLINE Real inverseMass() const { return a.linear.w + b.linear.w; }
  /// How much an impulse on the first levers speeds up the second.
  FIELDSTEP_INLINE Real response(const Real3& a1, const Real3& b1, const Real3& a2,
                                 const Real3& b2) const {
    return dot(a1, a2) * a.rim.w + dot(b1, b2) * b.rim.w;
  }
  FIELDSTEP_INLINE void strike(const Real3& direction, Real impulse) {
    a.strike(direction, impulse);
    b.strike(direction, negated(impulse));
  }
  FIELDSTEP_INLINE void turn(const Real3& leverA, const Real3& leverB, Real impulse) {
    a.turn(leverA, impulse);
    b.turn(leverB, negated(impulse));
  }
  FIELDSTEP_INLINE void store() const {
    a.store();
    b.store();
  }

  MovingSide a;
  MovingSide b;
};

FIELDSTEP_INLINE TwoSides motionsOf(const ManifoldJob& job, std::size_t at, BatchLanes in) {
  return {MovingSide::ofMotions(job.lines, job.sides[at].a + in.lane),
          MovingSide::ofMotions(job.lines, job.sides[at].b + in.lane)};
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
