#pragma once

#include "fieldstep/physics_world.h"

namespace fieldstep::detail {

/// Maps a local plane's coordinates to the world's and back. Use it in the standard floating-point
/// mode. An identity rotation or zero origin is skipped, so it changes no bits.
class PlaneFrame {
 public:
  /// The world's own frame.
  constexpr PlaneFrame() = default;
  /// Throws ParameterError.
  explicit PlaneFrame(const LocalPlane& plane);

  LocalPlane plane() const { return {origin_, axes_.z, axes_.x}; }

  Vec3 vectorToWorld(Vec3 vector) const;
  Vec3 vectorFromWorld(Vec3 vector) const;
  Pose toWorld(const Pose& pose) const;
  Pose fromWorld(const Pose& pose) const;

 private:
  bool isRotated() const { return axes_ != diagonalMatrix(1, 1, 1); }

  Vec3 origin_;
  Mat3 axes_ = diagonalMatrix(1, 1, 1);
  Quat rotation_;
};

}  // namespace fieldstep::detail
