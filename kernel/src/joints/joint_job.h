#pragma once

// Plain data that the per-ISA solver of joints reads. docs/joints.md describes the method.

#include "kernel/src/contacts/solid_lines.h"

namespace fieldstep::detail {

// A joint's rows: three along directions, and then four about them.
inline constexpr std::size_t kLinearRows = 3;
inline constexpr std::size_t kSwingRow = 3;  ///< A cone takes one, and a locked axis the next too.
inline constexpr std::size_t kTwistRow = 5;
inline constexpr std::size_t kMotorRow = 6;
inline constexpr std::size_t kBatchJointRows = 7;

/// Only the start of a substep reads this. A limit that a joint lacks is infinite.
struct alignas(64) JointShapes {
  struct Frame {
    BatchVectors arm;  ///< From the centre of mass, in the body's frame.
    BatchVectors xyz;
    BatchNumbers w;
    BatchVectors presentArm;  ///< In the world.
  };

  Frame a;
  Frame b;
  BatchNumbers isDistance;  ///< 1 or 0
  BatchNumbers minLength;
  BatchNumbers maxLength;
  BatchNumbers coneAngle;  ///< With 0 the axis is locked.
  BatchNumbers minAngle;
  BatchNumbers maxAngle;
  BatchNumbers motorSpeed;
  BatchNumbers size;  ///< m, of the smaller body

  // On a, in this step's substeps before the present one.
  BatchVectors borneImpulse;
  BatchVectors borneAngularImpulse;

  // What each substep finds.
  BatchNumbers angle;
  BatchNumbers mostGive;  ///< m
  BatchNumbers length;    ///< m between the anchors of a distance joint, or 0
  /// For each N s of pull: the square of the rad by which its sides swing in a substep.
  BatchNumbers swing;
  BatchNumbers error;  ///< As a share of the size.
  BatchNumbers skew;   ///< Likewise: how far a turn about locked axes has moved a body's far end.
  BatchVectors axes[kBatchJointRows - kLinearRows];  ///< Of the rows that turn.
  BatchNumbers bendOfLine;  ///< What a distance joint's own rotation adds to the first of these.
  BatchNumbers bends[kBatchJointRows];  ///< As in a ConstraintRow.
  BatchNumbers lacks[kBatchJointRows];  ///< m or rad by which each is to be pushed
};

/// What each iteration reads. Impulses are on a, in this substep.
struct alignas(64) JointRows {
  struct Row {
    BatchVectors leverA;  ///< In the terms of the rims.
    BatchVectors leverB;
    BatchNumbers low;  ///< The least speed that it allows, and the greatest.
    BatchNumbers high;
    BatchNumbers impulse;
    /// The rows that allow just one speed are solved as a block, by elimination. These are the
    /// response of this row and the later ones, once the earlier ones of the block have theirs.
    BatchNumbers responses[kBatchJointRows];
    BatchNumbers mass;
    BatchNumbers massInBlock;  ///< The same, but 0 unless it is of the block.
  };

  BatchVectors directions[kLinearRows];
  BatchNumbers mostOfMotor;  ///< N m s
  Row rows[kBatchJointRows];
};

/// m, from a joint's anchors to their centres of mass, and between them
struct JointSpan {
  double armA = 0;
  double armB = 0;
  double length = 0;
};

/// A batch's most rows, and a bit for each of its joints in this substep.
struct JointFlags {
  std::uint8_t rows = 0;
  std::uint8_t loose = 0;     ///< It began with a notable error.
  std::uint8_t taut = 0;      ///< Its pull swings a side faster than the substep can follow.
  std::uint8_t strained = 0;  ///< The iterations cannot be trusted with its load.
};

struct JointJob {
  SolidLines lines;
  const std::uint32_t* order = nullptr;
  const BatchSides* sides = nullptr;
  JointShapes* shapes = nullptr;
  JointRows* rows = nullptr;
  JointFlags* flags = nullptr;
};

/// The entry points of simd/joint_kernels.cpp, in the order of their use. `job` is a JointJob.
struct JointKernels {
  ContactPass prepare;
  ContactPass warmStart;
  ContactPass aim;
  ContactPass relax;
  ContactPass relaxAndRecord;
};

}  // namespace fieldstep::detail
