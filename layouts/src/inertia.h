#pragma once

// Inertia tensors. Call these in the standard floating-point mode.

#include "fieldstep/rotation.h"

namespace fieldstep::detail {

/// A tensor along its own axes, where it is diagonal.
struct PrincipalInertia {
  Vec3 moments{};  ///< kg m^2, each 0 or with a finite inverse
  Quat axes{};     ///< From the principal frame to the body's.
};

/// Throws ParameterError unless the tensor is finite, and its diagonal is >= 0.
void checkDiagonal(const char* name, const Mat3& tensor);

/// Throws ParameterError unless the tensor is also symmetric and positive semi-definite, to within
/// the rounding of binary32. A diagonal one keeps its axes and its bits.
PrincipalInertia principalInertiaOf(const char* name, const Mat3& tensor);

Mat3 tensorOf(const PrincipalInertia& inertia);

/// 1 / moment, or 0 for a moment of 0.
Vec3 inverseMomentsOf(Vec3 moments);

/// `sum` plus `scale` times the matrix v v^T.
Mat3 plusOuterProduct(const Mat3& sum, Vec3 v, double scale);

}  // namespace fieldstep::detail
