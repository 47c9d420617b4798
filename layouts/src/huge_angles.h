#pragma once

namespace fieldstep::detail {

/// An angle as a count of right angles, modulo 4, and the rest, which is `high + low`.
struct ReducedAngle {
  double quadrants;
  double high;
  double low;
};

/// For a finite angle of magnitude 1 or more, by Payne and Hanek's method.
ReducedAngle reduceHugeAngle(double angle);

}  // namespace fieldstep::detail
