// The part of GravityPlan that gives potential energy.

#include "fields/src/gravity_plan.h"
#include "fields/src/simd/gravity_formulas.h"

namespace fieldstep::detail {
namespace {

/// From what pulls. Under a Direction field's plane it is negative.
double distanceFrom(const GravityOp& op, Vec3 point) {
  const scalar::Real3 at = scalar::spread(point);
  double index = 0;
  switch (op.shape) {
    case GravityShape::Direction: return dot(op.position - point, op.unit);
    case GravityShape::Path: return scalar::pathProximity(op, at).distance;
    case GravityShape::Surface:
      return scalar::proximityToNearest(op.shapes, op.count, at, index).distance;
    default: return scalar::length(scalar::towardCenter(op, at));
  }
}

/// The integral of the falloff from 0 to `distance`.
double areaUnderFalloff(const GravityOp& op, double distance) {
  if (op.falloff == GravityFalloff::Curve) {
    double area = 0;
    double from = 0;
    const auto addUpTo = [&](double to) {
      area += scalar::curveAt(op, std::max((from + to) / 2, 0.0)) * (to - from);
      from = to;
    };
    for (const CurvePoint& point : std::span(op.curve, op.curveCount)) {
      if (point.distance > from && point.distance < distance) addUpTo(point.distance);
    }
    addUpTo(distance);
    return area;
  }
  if (op.falloff == GravityFalloff::Constant || distance <= op.radius) return distance;
  if (op.falloff == GravityFalloff::InverseSquare) return op.radius * (2 - op.radius / distance);
  const double beyond = distance - op.radius;
  return distance - beyond * beyond * op.inverseSpan / 2;
}

/// 0 at the end of its range. Without one, that is far away if it can be, and else at its source.
double potentialOf(const GravityOp& op, Vec3 point) {
  const bool fades = op.reach < kInfinity || op.falloff == GravityFalloff::InverseSquare;
  return op.strength * (areaUnderFalloff(op, distanceFrom(op, point)) -
                        (fades ? areaUnderFalloff(op, op.reach) : 0));
}

}  // namespace

double GravityPlan::potentialAt(Vec3 point, std::uint32_t groups, std::size_t row) const {
  double sum = -dot(program_.world, point);
  double priority = -kInfinity;
  for (const GravityOp& op : ops_) {
    if ((op.groups & groups) == 0 || op.ownerRow == row || (!op.adds && op.priority < priority))
      continue;
    if (!scalar::pullAt(op, scalar::spread(point)).reaches) continue;
    if (!op.adds && std::exchange(priority, op.priority) < op.priority) sum = 0;
    sum += potentialOf(op, point);
  }
  return sum;
}

}  // namespace fieldstep::detail
