#pragma once

#include "kernel/src/contacts/solid_bodies.h"

namespace fieldstep::detail {

/// When a part must look again at something: once it may have come as far against it as it looked.
class Lookout {
 public:
  using PartMotion = SolidBodies::PartMotion;

  /// One part's motion, as another sees it.
  static PartMotion relative(const PartMotion& a, const PartMotion& b) {
    return {a.move - b.move, a.swing + b.swing, a.ahead - b.ahead, a.swung + b.swung};
  }
  /// m around its path in the coming substep that a look should cover, with that many to follow.
  /// Any more, and its normals and arms would lag too far behind.
  static double reachFor(const PartMotion& motion, double size, int laterSubsteps) {
    constexpr double kMostTravel = 0.15;
    return size * kSkin +
           std::min((lengthOf(motion.move) + motion.swing) * laterSubsteps, size * kMostTravel);
  }

  /// It is due at once.
  Lookout() = default;
  Lookout(const PartMotion& motion, double reach)
      : ahead_(motion.ahead), limit_(motion.swung + reach) {}

  bool isDue(const PartMotion& motion) const {
    const Vec3 drift = motion.ahead - ahead_;
    const double left = limit_ - motion.swung;
    return !(left >= 0 && dot(drift, drift) <= left * left);
  }

 private:
  Vec3 ahead_;
  double limit_ = -1;
};

}  // namespace fieldstep::detail
