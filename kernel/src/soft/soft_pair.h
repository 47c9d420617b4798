#pragma once

#include "kernel/src/soft/solid_search.h"

namespace fieldstep::detail {

/// A soft body, and a guest or a soft body that it may touch in this step. That may be itself.
struct SoftPair {
  AwakeBody* a = nullptr;
  AwakeBody* b = nullptr;
  SoftGuest* guest = nullptr;
  BodyHandle guestBody;
  /// m. Particles that rest this near to one that the guest holds cannot get out of it.
  std::vector<std::pair<std::uint32_t, double>> holds;
  Grip grip;             ///< Each part of a solid has its own.
  double thickness = 0;  ///< m: the sum of their radii, of which a solid has none
  ContactSet contacts;
  /// Two solids that are tangled have no contacts, but part as wholes along this, which points to
  /// a. Otherwise it is zero.
  Vec3 parting;
  std::vector<SolidFacing> facings;  ///< Scratch.

  bool isWithSolid() const { return guest != nullptr && guest->isSolid; }
  /// m/s: a bound on how fast any two of their points close.
  double closingSpeed() const;
  ContactSet::Sides sides(double h, double mostPush) const;

  /// Comes at the start of a cycle, in which they may close by `travel`. It sets the slack that is
  /// left after that. Their surfaces must be fitted.
  void findContacts(double travel);
  /// In each cycle, if they are tangled.
  void part(double h, double mostSpeed) const;

 private:
  void findWithSolid(double travel);
};

}  // namespace fieldstep::detail
