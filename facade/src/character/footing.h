#pragma once

// Where a character can stand. Use these in the standard floating-point mode.

#include "facade/src/character/fence.h"
#include "facade/src/character/surroundings.h"
#include "fieldstep/character_controller.h"
#include "layouts/src/trigonometry.h"

namespace fieldstep::detail {

/// CharacterSettings, with the slope limit as a sine and cosine.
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
  double height() const { return 2 * (lengthOf(capsule.halfCore) + capsule.radius); }
  /// m above the sole.
  double heightOf(Vec3 point) const { return dot(point - sole(), up); }
};

/// A place to stand.
struct Footing {
  BodyHandle body;
  Vec3 tread;  ///< Where the capsule touches, or else on the top of the step that it leans on.
  Vec3 normal;
};

/// Decides whether a capsule can stand on what it touches. Its round end meets the edge of a step
/// as if that were a steep slope, so a small sphere, the toe, is cast to find the surface beyond.
class FootingFinder {
 public:
  /// Keeps references to all three arguments, and so sees later changes to them.
  FootingFinder(const Surroundings& surroundings, const Gait& gait, const Stance& stance)
      : surroundings_(surroundings), gait_(gait), stance_(stance) {}

  bool isWalkable(Vec3 normal) const;

  /// The top of a steep obstacle, if that is at most a step above `tread`.
  std::optional<Footing> stepOnto(const Blocker& obstacle, Vec3 tread) const;
  /// The footing of a capsule that descends from `tread` onto the obstacle, going toward `heading`.
  std::optional<Footing> landingOn(const Blocker& obstacle, Vec3 tread, Vec3 heading) const;
  /// The footing, if any, of a capsule wedged between steep planes. `obstacle` is the last of them.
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
