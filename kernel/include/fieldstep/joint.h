#pragma once

#include <optional>

#include "fieldstep/body.h"

namespace fieldstep {

using JointHandle = Handle<struct JointTag>;

enum class JointKind {
  Ball,      ///< Keeps one point in common.
  Hinge,     ///< Keeps a point and an axis in common.
  Distance,  ///< Keeps two points apart, as a rod does, or together, as a rope does.
  Fixed,     ///< Allows no motion.
};

/// Holds two rigid bodies together, or one to the world. Points and axes are the world's, as the
/// bodies stand when the joint is added. Every angle is then 0. A member that the kind has no use
/// for must keep its default.
struct Joint {
  JointKind kind = JointKind::Ball;
  BodyHandle a{};
  BodyHandle b{};  ///< Null for the world.

  /// m: the point in common, by default a's centre of mass. Of a distance joint it is the end on b,
  /// by default b's centre of mass.
  std::optional<Vec3> anchor{};
  /// m: a distance joint's end on a, by default its centre of mass.
  std::optional<Vec3> anchorA{};
  /// What a hinge turns about, and a ball joint twists about. Of any length but zero.
  Vec3 axis{0, 0, 1};

  // rad, of a against b: right-handed about the axis, and counted through whole turns.
  std::optional<double> minAngle{};
  std::optional<double> maxAngle{};
  /// rad, from 0 to pi: how far a ball joint lets the axis swing.
  std::optional<double> coneAngle{};

  // m, >= 0. Each is by default the distance at the start, unless that would cross the other.
  std::optional<double> minLength{};
  std::optional<double> maxLength{};

  double motorSpeed = 0;      ///< rad/s at which a hinge turns a against b
  double maxMotorTorque = 0;  ///< N m, >= 0. With a speed of 0 the motor is a brake.

  bool collideConnected = false;  ///< Whether the two bodies still collide with each other.

  friend constexpr bool operator==(const Joint&, const Joint&) = default;
};

/// How a joint stands, and what it bore on average in the last step in which it was awake.
struct JointState {
  Vec3 pointA{};     ///< m: where it holds a
  Vec3 pointB{};     ///< m: where it holds b. But for a distance joint, any gap is an error.
  Vec3 axis{};       ///< Of length 1, as a carries it.
  double angle = 0;  ///< rad, about the axis
  double swing = 0;  ///< rad, between the axes as a and b carry them
  Vec3 force{};      ///< N on a, at pointA. Body b takes the opposite.
  Vec3 torque{};     ///< N m on a, from limits, the motor and locked axes
};

}  // namespace fieldstep
