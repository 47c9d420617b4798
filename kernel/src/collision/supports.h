#pragma once

#include <span>

#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {

/// The surfaces that a spark slides on, all fixed to each other. Dead hits on the sides of a narrow
/// crease would take turns for long, so each one is solved together with those before it.
class Supports {
 public:
  struct Surface {
    Vec3 normal;
    double sliding = 0;  ///< Coefficients of friction.
    double sticking = 0;
  };
  /// For the rest of a substep, as the surfaces see it.
  struct Motion {
    Vec3 move;
    Vec3 velocity;
  };

  bool empty() const { return count_ == 0; }
  void clear() { count_ = 0; }
  void restOn(const Surface& surface) {
    surfaces_[0] = surface;
    count_ = 1;
  }

  /// The spark has come to a new spot with this motion. Its supports have borne `borneKick` of what
  /// forces add in the `seconds` that are left, and have taken their friction for it.
  void arrive(const Motion& motion, Vec3 borneKick, double seconds) {
    free_ = {motion.move + borneKick * seconds, motion.velocity + borneKick};
    arrival_ = motion.velocity;
  }

  /// What is left of the motion once it meets `newest` too: a slide over that, or along its crease
  /// with another, or else nothing. A move into a surface by up to `rounding` is none.
  Motion slide(const Surface& newest, double rounding) {
    const std::span<const Surface> older(surfaces_, count_);
    const auto isClear = [&](Vec3 move) {
      return std::ranges::none_of(
          older, [&](const Surface& one) { return dot(move, one.normal) < -rounding; });
    };
    const auto overFace = [&](Vec3 vector) {
      return vector - newest.normal * std::min(dot(vector, newest.normal), 0.0);
    };
    if (const Vec3 move = overFace(free_.move); isClear(move)) {
      restOn(newest);
      return braked({move, overFace(free_.velocity)});
    }

    const Surface* partner = nullptr;
    Motion best;
    for (const Surface& other : older) {
      if (areParallel(newest.normal, other.normal)) continue;
      const Vec3 crease = cross(newest.normal, other.normal);
      const auto along = [&](Vec3 vector) {
        return crease * (dot(vector, crease) / dot(crease, crease));
      };
      const Vec3 move = along(free_.move);
      if (isClear(move) && dot(move, move) >= dot(best.move, best.move))
        std::tie(partner, best) = std::pair(&other, Motion{move, along(free_.velocity)});
    }
    if (partner == nullptr) return {};
    surfaces_[1] = *partner;
    surfaces_[0] = newest;
    count_ = 2;
    return braked(best);
  }

 private:
  /// By Coulomb's law. The sides of a narrow crease press far harder than they lift.
  Motion braked(const Motion& slid) const {
    const Surface& a = surfaces_[0];
    const Surface& b = surfaces_[count_ - 1];
    const double pressed = dot(slid.velocity - arrival_, a.normal + b.normal) /
                           (1 + dot(a.normal, b.normal));  // m/s, by both together
    if (!(pressed > 0)) return slid;
    const double speed = lengthOf(slid.velocity);
    if (speed <= pressed * (a.sticking + b.sticking) / 2) return {};
    const double kept = std::max(1 - pressed * (a.sliding + b.sliding) / 2 / speed, 0.0);
    return {slid.move * kept, slid.velocity * kept};
  }

  Surface surfaces_[2];
  std::size_t count_ = 0;
  Motion free_;  // At this spot, were there no surface.
  Vec3 arrival_;
};

}  // namespace fieldstep::detail
