#pragma once

#include "kernel/src/soft/awake_body.h"

namespace fieldstep::detail {

/// A soft body, and a ball or a soft body that it may touch in this step. That may be itself.
struct SoftPair {
  AwakeBody* a = nullptr;
  AwakeBody* b = nullptr;
  SoftGuest* ball = nullptr;
  BodyHandle ballBody;
  /// m. Particles that rest this near to one that the ball holds cannot get out of it.
  std::vector<std::pair<std::uint32_t, double>> holds;
  Grip grip;
  double thickness = 0;  ///< m: the sum of their radii
  ContactSet contacts;
  /// Two solids that are tangled have no contacts, but part as wholes along this, which points to
  /// a. Otherwise it is zero.
  Vec3 parting;

  /// m/s: a bound on how fast any two of their points close.
  double closingSpeed() const;
  ContactSet::Sides sides(double h, double mostPush) const;

  /// Comes at the start of a cycle, in which they may close by `travel`. It sets the slack that is
  /// left after that. Their surfaces must be fitted.
  void findContacts(double travel);
  /// In each cycle, if they are tangled.
  void part(double h, double mostSpeed) const;
};

}  // namespace fieldstep::detail
