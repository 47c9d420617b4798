#include "tests/physics/accuracy.h"

#include <cmath>
#include <fstream>
#include <numbers>

#include "tests/support/source_path.h"

namespace fieldstep::test {

Accuracy::Accuracy(const std::string& check) {
  std::ifstream page(sourceFile("docs/accuracy.md"));
  for (std::string line; std::getline(page, line);) {
    if (!line.starts_with("| " + check + " |")) continue;
    worstError_ = std::stod(line.substr(line.rfind("| ") + 2)) / 100;
    return;
  }
  FAIL("docs/accuracy.md has no row for " << check);
}

void Accuracy::compare(double actual, double expected, double unit) const {
  CAPTURE(actual, expected);
  CHECK(std::abs((actual - expected) / unit) <= worstError_);
}

double massOfBall(double radius) {
  return 2500 * 4 / 3.0 * std::numbers::pi * radius * radius * radius;
}

BodyHandle addMarble(World& world, Vec3 position, double radius, Vec3 velocity) {
  return world.addBody({.position = position,
                        .velocity = velocity,
                        .mass = massOfBall(radius),
                        .radius = radius,
                        .contact = kElastic});
}

}  // namespace fieldstep::test
