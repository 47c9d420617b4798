#pragma once

#include <vector>

#include "fieldstep/collider.h"

namespace fieldstep {

using GravityHandle = Handle<struct GravityTag>;

/// What a field pulls toward.
enum class GravityShape {
  Point,      ///< Its position.
  Axis,       ///< Its Y axis, or a segment of that.
  Direction,  ///< Nothing: it pulls along `direction`, inside a box.
  Surface,    ///< The nearest point of its colliders.
  Path,       ///< The nearest point of the line through `points`.
};

/// How the pull changes past `radius`.
enum class GravityFalloff {
  Constant,
  Linear,         ///< To nothing at `range`.
  InverseSquare,  ///< (radius / distance)^2
  Curve,          ///< By `curve` alone, at every distance.
};

enum class GravityCombine {
  Priority,  ///< The highest that reach a place are summed, and replace the world's gravity.
  Add,       ///< On top of whatever acts there.
};

struct CurvePoint {
  double distance = 0;  ///< m
  double scale = 1;
};

/// Gravity that depends on where a body stands. Every number must be finite.
/// docs/gravity.md has the rules.
struct GravityField {
  GravityShape shape = GravityShape::Point;
  double strength = 9.81;  ///< m/s^2 at `radius`. A negative one pushes away.
  GravityFalloff falloff = GravityFalloff::Constant;
  double radius = 1;  ///< m, >= 0; > 0 for InverseSquare
  double range = 0;   ///< m, >= 0. It reaches this far, or with 0 everywhere.

  Vec3 halfExtents{};        ///< m, >= 0, for Direction. A 0 leaves that axis unbounded.
  Vec3 direction{0, -1, 0};  ///< For Direction: any length but zero.
  double length = 0;         ///< m, >= 0, for Axis. With 0 it is the whole line.

  double priority = 0;
  GravityCombine combine = GravityCombine::Priority;
  std::uint32_t groups = kAllGroups;  ///< Must share a bit with the body's groups.

  std::vector<CurvePoint> curve{};  ///< For Curve: at least one, with rising distances.
  std::vector<Vec3> points{};       ///< For Path: at least one, in the field's frame.
  /// For Surface: at least one, in the owner's frame. The field's own pose plays no part.
  std::vector<Collider> colliders{};

  // The field's frame, within its owner's or else the world's. The rotation is normalised.
  Vec3 position{};
  Quat rotation{};
  /// A body that carries the field, and does not feel it. Removing the body removes the field.
  BodyHandle owner{};

  bool enabled = true;
};

/// What one field gives at a place.
struct GravityTerm {
  GravityHandle field;
  Vec3 acceleration{};  ///< m/s^2
};

}  // namespace fieldstep
