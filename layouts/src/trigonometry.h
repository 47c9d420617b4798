#pragma once

// The system's sin and atan differ between platforms. These use basic arithmetic alone, and are
// good to a few units in the last place. Call them in the standard floating-point mode.

#include <numbers>

namespace fieldstep::detail {

inline constexpr double kPi = std::numbers::pi;

struct SineCosine {
  double sine;
  double cosine;
};

/// Past a million radians, the error grows as the spacing of the angle's own doubles does.
SineCosine sineCosine(double angle);

/// atan2 for two sides that are >= 0, and not both 0.
double angleOf(double opposite, double adjacent);

}  // namespace fieldstep::detail
