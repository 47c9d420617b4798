#pragma once

#include <array>
#include <string>

#include "tests/contacts/support.h"

namespace fieldstep::test {

/// A hundredth of the usual, the usual, and a hundred times it.
inline constexpr std::array kScales{0.01, 1.0, 100.0};

/// Holds the results of one check to the worst error that its row in docs/accuracy.md states.
class Accuracy {
 public:
  explicit Accuracy(const std::string& check);

  /// The error is relative to `expected`.
  void compare(double actual, double expected) const { compare(actual, expected, expected); }
  void compare(double actual, double expected, double unit) const;

 private:
  double worstError_ = 0;
};

/// Of glass, in kg.
double massOfBall(double radius);
/// A frictionless elastic particle of glass.
BodyHandle addMarble(World& world, Vec3 position, double radius, Vec3 velocity = {});

}  // namespace fieldstep::test
