#pragma once

// Where a character can stand. Use these in the standard floating-point mode.

#include "facade/src/character/fence.h"
#include "facade/src/character/surroundings.h"
#include "fieldstep/character_controller.h"
#include "layouts/src/trigonometry.h"

namespace fieldstep::detail {

/// CharacterSettings, as they are used.
struct Gait {
  explicit Gait(const CharacterSettings& settings);

  /// m that ground within the slope limit may rise or fall over `run`.
  double riseOver(double run) const { return run * slopeLimit.sine / slopeLimit.cosine; }

  SineCosine slopeLimit;
  double stepHeight;
};

/// An upright capsule.
struct Stance {
  PlacedCapsule capsule;
  Vec3 up;

  Vec3 sole() const { return capsule.center - capsule.halfCore - up * capsule.radius; }
  /// m above the sole.
  double heightOf(Vec3 point) const { return dot(point - sole(), up); }
};

/// A place to stand.
struct Footing {
  BodyHandle body;
  Vec3 tread;  ///< Where the capsule touches, or else on the top of the step that it leans on.
  Vec3 normal;
};

/// Judges what a capsule touches. The round end meets the edge of a step as if it were a steep
/// slope, so this feels for what lies beyond with a small sphere, the toe.
class FootingFinder {
 public:
  /// It sees later changes of all three.
  FootingFinder(const Surroundings& surroundings, const Gait& gait, const Stance& stance)
      : surroundings_(surroundings), gait_(gait), stance_(stance) {}

  bool isWalkable(Vec3 normal) const;

  /// The top of a steep obstacle, if that is at most a step above `tread`.
  std::optional<Footing> stepOnto(const Blocker& obstacle, Vec3 tread) const;
  /// For a capsule that comes down on the obstacle from `tread`, walking toward `heading`.
  std::optional<Footing> landingOn(const Blocker& obstacle, Vec3 tread, Vec3 heading) const;
  /// For one that is wedged between steep planes, of which the obstacle is the last.
  std::optional<Footing> wedgedBy(const Blocker& obstacle, const Fence& fence) const;

 private:
  /// Heights are above the sole.
  struct Search {
    Vec3 start;  ///< Of the toe's centre.
    Vec3 heading;
    double reach;
    double lowest;
    double highest;
  };

  PlacedCapsule toeAt(Vec3 center) const;
  /// Of length 1, square to up, and away from the obstacle. Zero under a level ceiling.
  Vec3 awayFrom(const Blocker& obstacle) const;
  std::optional<Footing> firstTread(const Search& search) const;
  bool hasStepBelow(const Blocker& edge, const Footing& top) const;

  const Surroundings& surroundings_;
  const Gait& gait_;
  const Stance& stance_;
};

}  // namespace fieldstep::detail
