#pragma once

#include <vector>

#include "tests/contacts/builders.h"
#include "tests/support/support.h"

namespace fieldstep::test {

inline constexpr double kDt = 1.0 / 60;
inline constexpr ContactProperties kSlick{.friction = 0};
inline constexpr ContactProperties kElastic{.friction = 0, .restitution = 1};

/// The defaults, but for gravity.
inline constexpr WorldSettings kSpace{.gravity = {}};
/// The defaults, but for sleep.
inline constexpr WorldSettings kRestless{.sleep = {.enabled = false}};

/// Equal to what is no further from it than the tolerance.
template <class Value>
struct Near {
  Value value;
  double tolerance;
};
bool operator==(double actual, const Near<double>& expected);
bool operator==(Vec3 actual, const Near<Vec3>& expected);
std::ostream& operator<<(std::ostream& out, const Near<double>& expected);
std::ostream& operator<<(std::ostream& out, const Near<Vec3>& expected);

inline Near<double> near(double value, double tolerance) { return {value, tolerance}; }
inline Near<Vec3> near(Vec3 value, double tolerance) { return {value, tolerance}; }

std::vector<ContactEvent> eventsOf(const World& world);
/// In metres, by trying every pair.
double worstOverlap(const World& world, const std::vector<BodyHandle>& balls);
double topSpeed(const World& world, const std::vector<BodyHandle>& bodies);
std::size_t sleeperCount(const World& world);

}  // namespace fieldstep::test
