#pragma once

// Use these in the standard floating-point mode.

#include <optional>
#include <span>
#include <vector>

#include "facade/src/character/capsule_gap.h"
#include "facade/src/character/coming_step.h"
#include "fieldstep/character_controller.h"
#include "kernel/src/collision/collider_index.h"

namespace fieldstep::detail {

class DynamicBody;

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

/// A dynamic body's nearest point.
struct Neighbour {
  Blocker contact;
  std::uint64_t bodyId = 0;
  std::uint32_t collider = 0;
  bool isComing = false;  ///< It is one of the movers, and that is where it is going.
};

/// The colliders that can stop a character. Kinematic ones stand at their poses after the coming
/// step.
///
/// A dynamic body may stop at any moment, so it stands where it is, but for what it shares of the
/// `flow`. The ground, any that overpowers the character and any that rises beneath it also stand
/// where they are going, as movers. All have a skin, within which they can begin to move without
/// meeting the capsule.
///
/// A cast stops where the capsule touches, but only for what it would enter by more than `slop`. So
/// nothing that lies flush with a surface, such as its next triangle, gets in the way.
class Surroundings {
 public:
  struct Mover {
    PlacedCollider collider;
    Travel travel;
    bool isDynamic = false;
  };

  /// The character, as its move begins.
  struct Viewer {
    BodyHandle body;
    BodyHandle ground;
    const ContactProperties& contact;
    const CharacterSettings& settings;
    PlacedCapsule capsule;
    Vec3 up;
    Vec3 flow;  ///< m: a motion that bodies beside it may be trusted to keep up through the step.
  };

  /// Stores in `scratch` the moving colliders that may come within `reach` of the capsule's centre.
  Surroundings(const ComingStep& step, const Viewer& viewer, double reach,
               std::vector<Mover>& scratch);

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
  /// Replaces `neighbours` with the dynamic bodies that are about `range` away or nearer, by id.
  void findNeighbours(const PlacedCapsule& capsule, double range,
                      std::vector<Neighbour>& neighbours) const;

 private:
  template <class Wanted, class Visit>
  void forEachDynamic(Wanted wanted, Visit visit) const;
  template <class Visit>
  void forEachNear(const PlacedCapsule& capsule, Vec3 motion, Ignored ignored, Visit visit) const;
  bool risesBeneath(const DynamicBody& body) const;
  void addDynamicMovers(double reach);
  template <class Surface>
  bool stops(BodyHandle body, const Surface& surface) const;
  Vec3 sharedFlowOf(BodyHandle body) const;

  const ComingStep& step_;
  Viewer viewer_;
  double slop_;
  double skin_;
  const ColliderIndex* static_;
  const ColliderIndex* moving_;
  std::vector<Mover>& movers_;
};

}  // namespace fieldstep::detail
