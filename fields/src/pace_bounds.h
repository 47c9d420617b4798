#pragma once

#include <vector>

#include "fields/src/expressions/intervals.h"
#include "fields/src/field_op.h"

namespace fieldstep::detail {

/// Ranges of position and velocity.
struct MotionBox {
  static constexpr double kFar = __builtin_inf();

  Vec3 least[2]{{-kFar, -kFar, -kFar}, {-kFar, -kFar, -kFar}};
  Vec3 greatest[2]{{kFar, kFar, kFar}, {kFar, kFar, kFar}};
  bool isBounded[2][3]{};  ///< By axis.
};

/// What the paces of a swing and of an overdamped creep are multiplied by.
struct Strictness {
  double swing = 1;
  double creep = 1;
};

/// Of at least one row.
Interval rangeOf(const Attribute& column, std::size_t count);

/// Shows that no body of a crowd is too quick for a pace program, without running it. It errs on
/// the safe side, so no result depends on it. Use it in the standard floating-point mode.
class PaceBounds {
 public:
  /// Takes the bodies to be anywhere and of any kind, but with those masses.
  void forget(Interval masses);
  /// Narrows that to what the program reads of these bodies. There is at least one.
  void measure(const FieldProgram& program, const SampledBodies& bodies);
  const MotionBox& box() const { return box_; }

  /// Whether the pace is under `limit`, for bodies in that box at those times.
  bool isBelow(const FieldProgram& program, const MotionBox& box, Interval times,
               Strictness strictness, double limit);

 private:
  /// The vector and the rate of a formula's op. `inputs` is null unless they have been measured.
  std::array<Interval, 4> boundsOf(const FieldOp& op, const MotionBox& box, Interval times,
                                   const Interval* inputs);

  MotionBox box_;
  Interval masses_;
  std::vector<Interval> inputs_;  // Of each op in turn, once they are measured.
  std::vector<Interval> nodes_;
};

}  // namespace fieldstep::detail
