#pragma once

#include <functional>
#include <vector>

#include "fieldstep/arcade.h"
#include "tests/arcade/random_cast.h"
#include "tests/support/support.h"

namespace fieldstep::arcade {

using test::Containing;
using test::kInf;
using test::kNan;
using test::RandomCast;
using test::refusal;

/// A force of a user's own, which does whatever the test says.
class Scripted final : public Force {
 public:
  explicit Scripted(std::function<void(Subject&)> action) : action_(std::move(action)) {}
  void apply(Subject& subject) const override { action_(subject); }

 private:
  std::function<void(Subject&)> action_;
};

inline MemberBuilder squareAt(double x, double y) { return Member::builder(x, y, 8, 8); }

inline MemberMut seat(World& world, const MemberBuilder& builder) {
  return world.memberMut(builder.enlist(world).value_or(kNobody));
}

inline std::vector<MemberState> statesOf(const World& world) {
  std::vector<MemberState> states(world.settings().seats);
  world.readStates(states);
  return states;
}

/// Bit for bit, except that any NaN matches any other.
inline bool identical(Velocity one, Velocity other) {
  return Vec3{one.dx, one.dy, 0} == test::Bits{{other.dx, other.dy, 0}};
}

/// Edits and steps a world, and returns its hash. One seed gives equal worlds the same edits.
inline std::uint64_t play(World& world, std::uint64_t seed, int steps = 4) {
  RandomCast cast(seed, world.settings().seats);
  for (int step = 0; step < steps; ++step) {
    cast.edit(world);
    world.step();
  }
  return world.stateHash();
}

}  // namespace fieldstep::arcade
