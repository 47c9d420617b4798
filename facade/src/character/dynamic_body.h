#pragma once

// Use these in the standard floating-point mode.

#include "fieldstep/character_controller.h"
#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {

/// What a character does to a dynamic body in one move.
struct Push {
  BodyHandle body;
  Vec3 point{};
  Vec3 impulse{};  ///< N s, at once
  Vec3 force{};    ///< N, through the step
  bool wakes = true;
};

/// A ball or a solid, as a character feels it. It lasts until rows move.
class DynamicBody {
 public:
  /// Empty unless the body is dynamic. The handle may be null.
  static std::optional<DynamicBody> of(const WorldData& world, BodyHandle body);

  Vec3 center() const { return bodies_.positions()[row_]; }
  Vec3 velocityAt(Vec3 point) const;
  /// Of its centre.
  Vec3 velocityAfter(Vec3 impulse) const {
    return bodies_.velocities()[row_] + impulse * inverseMass();
  }
  /// 1/kg: the speed that the point gains along a unit vector, for each N s along it.
  double mobilityAt(Vec3 point, Vec3 direction) const;

  /// m: about how far it reaches from its centre.
  double size() const;

  /// It is a ball, and smaller than a foot of that radius.
  bool rollsUnder(double radius) const { return bodies_.isBall(row_) && size() < radius; }
  /// It has too little mass to stop the character, or to sweep it off its feet.
  bool isLightFor(const CharacterSettings& character) const;
  /// It is light, and smaller than a foot of that radius, which kicks it sooner than tread on it.
  bool isLitterFor(const CharacterSettings& character, double radius) const {
    return isLightFor(character) && size() < radius;
  }
  /// It outweighs the character, who cannot stop it at `point` within `dt`.
  bool overpowers(const CharacterSettings& character, Vec3 point, double dt) const;

 private:
  DynamicBody(const WorldData& world, std::size_t row)
      : world_(world), bodies_(world.bodies), row_(row) {}

  /// 0 for an unknown mass, which nothing moves.
  double inverseMass() const { return bodies_.inverseMasses()[row_]; }

  const WorldData& world_;
  const BodyArena& bodies_;
  std::size_t row_;
};

/// It cannot fail after BodyArena::admitLoads. It may move rows.
void apply(const Push& push, BodyArena& bodies);

}  // namespace fieldstep::detail
