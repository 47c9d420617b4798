#pragma once

// A pull on an arm turns a body back as a spring would, and a taut line sways it back. A substep
// holds each pull's direction, so a swing that is faster than it can follow would grow without end:
// that of a light link under a heavy load, say. Such a body is given the inertia that slows its
// swing to one radian in a substep. Beside the load's own, that is about g h^2 / length.
//
// See Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time Constrained Multibody
// Dynamics", 2017.

#include "kernel/src/solids/block_cholesky.h"
#include "kernel/src/solids/island_rows.h"

namespace fieldstep::detail {

/// The inertia of an island's bodies, for one substep.
class AddedInertia {
 public:
  /// Starts from their own.
  void reset(const IslandRows& island, const SolidLines& lines);
  /// Suits it to the rows' present impulses, and the bodies' velocities to it. Unless some body
  /// lacks a factor of `leastRise`, it does nothing and returns false.
  bool raise(IslandRows& island, const SolidLines& lines, double leastRise);

  /// The roots of the inverse masses that go with a body's velocity and its rim velocity.
  const Six& scaleOf(std::uint32_t body) const { return bodies_[body].scale; }

 private:
  struct Body {
    Six inverse{};                  // Of its own masses.
    Six factors{1, 1, 1, 1, 1, 1};  // On those masses.
    Six scale{};
    Six wanted{};  // The factors that the present impulses call for.
    Six impulse{};
    Six free{};  // Its velocities without the rows.
  };

  void findWanted(const IslandRows& island, const SolidLines& lines);
  void sumImpulses(const IslandRows& island);
  void findFreeMotion(const IslandRows& island, const SolidLines& lines);
  /// The share of its body's motion that added inertia takes on.
  double carriedShare() const;

  std::vector<Body> bodies_;
  bool isRaised_ = false;
  /// The velocity of what holds the island, or else its own mean. Energy and brakes count from it.
  Six drift_{};
  double curved_ = 1;  // The share of their bends that the rows still have.
};

}  // namespace fieldstep::detail
