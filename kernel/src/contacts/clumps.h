#pragma once

#include "kernel/src/collision/ball_grid.h"
#include "kernel/src/contacts/solver_bodies.h"

namespace fieldstep::detail {

/// Balls that were made, or put, in the same place as many others. Contacts among them would take
/// memory and time for little, so each of those *swamped* balls ignores the rest, and drifts its
/// own way until it has room.
class Clumps {
 public:
  explicit Clumps(std::pmr::memory_resource& memory) : isSwamped_(memory), swamped_(memory) {}

  /// Whether one starts too deep in the other for any load to have pressed it there. No ball is
  /// swamped unless it is in such a pair.
  static bool isBuried(const Path& a, const Path& b, const PeriodicSpace& space) {
    constexpr double kDepth = 0.85;  // Of the smaller radius.
    const Vec3 offset = space.shortest(a.start - b.start);
    const double distance = a.radius + b.radius - kDepth * std::min(a.radius, b.radius);
    return dot(offset, offset) < distance * distance;
  }

  void clear() { swamped_.clear(); }
  /// `paths` are the members', as BroadPhase has them, and `grid` holds their `bounds`.
  void find(const BodyArena& bodies, const SolverBodies& solverBodies, std::span<const Path> paths,
            const BallGrid& grid, std::span<const BallGrid::Sphere> bounds, const Workers& workers);
  std::span<const std::uint32_t> swamped() const { return swamped_; }

  /// Starts their pushes for one substep, with up to `mostPush` metres.
  void scatter(const BodyArena& bodies, SolverBodies& solverBodies, double mostPush,
               std::uint64_t stepCount) const;

 private:
  Column<std::uint8_t> isSwamped_;  // By member.
  Column<std::uint32_t> swamped_;
};

}  // namespace fieldstep::detail
