#pragma once

#include "bullet/src/solver/pairs.h"
#include "kernel/src/collision/surface_manifolds.h"

namespace fieldstep::detail::bullet {

/// Has the kernel find the manifolds of pairs along their bodies' solved motions. Contacts are
/// speculative, so that the solver can stop a fast body at the surface.
class ManifoldFinder {
 public:
  void beginSubstep(double seconds);
  bool hasLookedAt(const Pair& pair) const { return pair.lookedAt == substep_; }

  /// Returns whether a new manifold was found. A second look in one substep only adds manifolds.
  bool look(std::span<Pair* const> pairs);
  /// Records a contact if a sensor pair overlaps at any time in the substep.
  void sense(Pair& pair);

 private:
  Outlook outlookOf(const Pair& pair);
  // These return what `look` does.
  bool lookBetweenBodies(Pair& pair);
  bool lookAtSurfaces(std::span<Pair* const> pairs);
  bool keep(Pair& pair, std::span<const SurfaceManifolds::Found> found);

  double seconds_ = 0;
  std::uint64_t substep_ = 0;
  bool warnedOfSpeed_ = false;
  std::vector<PersistentManifold> earlier_;
  std::vector<Pair*> fixed_;  // Those whose B is static or kinematic.
  SurfaceManifolds surfaces_;
};

}  // namespace fieldstep::detail::bullet
