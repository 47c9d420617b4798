#pragma once

// Use these in the standard floating-point mode.

#include <optional>
#include <span>
#include <vector>

#include "facade/src/character/capsule_gap.h"
#include "facade/src/character/coming_step.h"
#include "kernel/src/collision/collider_index.h"

namespace fieldstep::detail {

/// What a capsule meets.
struct Blocker {
  BodyHandle body;
  double share = 0;  ///< The fraction of the motion at which the two touch.
  Vec3 point;
  Vec3 normal;
  double depth = 0;  ///< m
};

/// What a cast leaves out.
struct Ignored {
  BodyHandle body{};
  bool travellers = false;  ///< Every collider that moves in this step.
};

/// The colliders that can stop a character, at their poses after the coming step. Balls cannot.
///
/// A cast stops where the capsule touches, but only for what it would enter by more than `slop`. So
/// nothing that lies flush with a surface, such as its next triangle, gets in the way.
class Surroundings {
 public:
  struct Mover {
    PlacedCollider collider;
    Travel travel;
  };

  /// Stores in `scratch` the moving colliders that may come within `reach` of the capsule's centre.
  Surroundings(const ComingStep& step, BodyHandle character, const ContactProperties& contact,
               const PlacedCapsule& capsule, double reach, std::vector<Mover>& scratch);

  /// m
  double slop() const { return slop_; }
  /// In registration order.
  std::span<const Mover> movers() const { return movers_; }

  /// The first obstacle along `motion`. Leaving an overlap, or moving along one, is not a hit.
  std::optional<Blocker> cast(const PlacedCapsule& capsule, Vec3 motion,
                              Ignored ignored = {}) const;
  std::optional<Blocker> castAgainst(const Mover& mover, const PlacedCapsule& capsule,
                                     Vec3 motion) const;
  std::optional<Blocker> deepestOverlap(const PlacedCapsule& capsule) const;

 private:
  template <class Visit>
  void forEachNear(const PlacedCapsule& capsule, Vec3 motion, Ignored ignored, Visit visit) const;
  bool stops(const PlacedCollider& collider) const;

  BodyHandle character_;
  ContactProperties contact_;
  double slop_;
  const ColliderIndex* static_;
  std::vector<Mover>& movers_;
};

}  // namespace fieldstep::detail
