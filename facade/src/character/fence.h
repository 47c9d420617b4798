#pragma once

#include <array>

#include "facade/src/character/capsule_gap.h"

namespace fieldstep::detail {

/// The most obstacles that one motion slides past. The motion stops at the last.
inline constexpr std::size_t kMostObstacles = 24;

/// The contact planes that a motion has met so far. Use it in the standard floating-point mode.
class Fence {
 public:
  /// `normal` must have length 1.
  void add(Vec3 normal) { normals_.at(count_++) = normal; }

  /// The vector nearest `wish` that enters no plane: `wish` itself, a slide along one plane or the
  /// crease of two, or zero.
  Vec3 clipped(Vec3 wish) const {
    const double rounding = lengthOf(wish) * 1e-12;
    Vec3 best;
    const auto consider = [&](Vec3 way) {
      const auto enters = [&](Vec3 normal) { return dot(way, normal) < -rounding; };
      if (lengthOf(way) > std::max(lengthOf(best), rounding) &&
          std::none_of(normals_.begin(), normals_.begin() + count_, enters)) {
        best = way;
      }
    };
    consider(wish);
    for (std::size_t first = 0; first < count_; ++first) {
      consider(across(wish, normals_[first]));
      for (std::size_t second = 0; second < first; ++second) {
        const Vec3 crease = cross(normals_[first], normals_[second]);
        const double squared = dot(crease, crease);
        if (squared > 1e-18) consider(crease * (dot(wish, crease) / squared));
      }
    }
    return best;
  }

 private:
  std::array<Vec3, kMostObstacles> normals_;
  std::size_t count_ = 0;
};

}  // namespace fieldstep::detail
