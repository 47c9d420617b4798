#pragma once

#include "bullet/src/solver/pairs.h"

namespace fieldstep::detail::bullet {

/// Finds the manifolds of pairs along their bodies' solved motions. Contacts are speculative, so
/// that the solver can stop a fast body at the surface.
class ManifoldFinder {
 public:
  void beginSubstep(double seconds);
  bool hasLookedAt(const Pair& pair) const { return pair.lookedAt == substep_; }

  /// Returns whether a new manifold was found. A second call in one substep only adds manifolds.
  bool look(Pair& pair);
  /// Records a contact if a sensor pair overlaps at any time in the substep.
  void sense(Pair& pair);
  /// Drops ghost contacts: those on the side of a collider that is flush with the body's floor.
  void smoothSeams(std::span<Pair* const> pairs);

 private:
  Outlook outlookOf(const Pair& pair);
  void lookAt(Pair& pair, const PlacedConvex& b, std::uint32_t triangle, Outlook outlook);

  double seconds_ = 0;
  std::uint64_t substep_ = 0;
  bool warnedOfSpeed_ = false;
  std::vector<PersistentManifold> earlier_;  // By triangle.
  std::vector<Pair*> fixed_;
};

}  // namespace fieldstep::detail::bullet
