#pragma once

// How far apart two convex shapes are. `a` is a solid. Call these in the standard floating-point
// mode, with shapes that stand near the origin, where lengths round least.

#include "geometry/src/convex.h"

namespace fieldstep::detail {

struct Separation {
  Vec3 normal;          ///< From b toward a, of length 1.
  double distance = 0;  ///< m along the normal; negative in an overlap
  Vec3 onA;             ///< The nearest point, or the deepest.
};

/// m between the shapes along a unit vector that points to a. They are at least so far apart.
double gapAlong(const PlacedConvex& a, const PlacedConvex& b, Vec3 normal);

/// `hint` is zero, or a likely normal. If they are further apart than `reach`, it may stop at any
/// normal along which they are so. A distance between curved surfaces may be `error` m too great.
///
/// The depth of an overlap is the least of all nearby directions. If it is more than a few
/// hundredths of the smaller shape's width, a far direction may have less.
Separation separationOf(const PlacedConvex& a, const PlacedConvex& b, Vec3 hint = {},
                        double reach = kInfinity, double error = 0);

}  // namespace fieldstep::detail
