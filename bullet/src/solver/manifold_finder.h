#pragma once

#include "bullet/src/solver/pairs.h"

namespace fieldstep::detail::bullet {

/// Looks at pairs along their bodies' solved motions. A contact is found before it closes, so that
/// the solver can stop a fast body at the surface.
class ManifoldFinder {
 public:
  void beginSubstep(double seconds, bool isFlat);
  bool hasLookedAt(const Pair& pair) const { return pair.lookedAt == substep_; }

  /// Returns whether it found a manifold. A second look in one substep only adds to the first.
  bool look(Pair& pair);
  /// Notes a meeting if a sensor's pair overlaps at any time in the substep.
  void sense(Pair& pair);
  /// Drops the manifolds on the sides of colliders that lie flush with one that holds the body up.
  void smoothSeams(std::span<Pair* const> pairs);

 private:
  Outlook outlookOf(const Pair& pair);
  void lookAt(Pair& pair, const PlacedConvex& b, int triangle, const Outlook& outlook);

  double seconds_ = 0;
  bool isFlat_ = false;
  std::uint64_t substep_ = 0;
  bool warnedOfSpeed_ = false;
  ManifoldMaker maker_;
  std::vector<Manifold> earlier_;  // By triangle.
  std::vector<Pair*> fixed_;
};

}  // namespace fieldstep::detail::bullet
