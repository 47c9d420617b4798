#pragma once

#include "kernel/src/collision/ball_grid.h"
#include "kernel/src/motion/step_job.h"
#include "kernel/src/state/emitter_list.h"

namespace fieldstep::detail {

struct WorldState;

/// The particles that emitters make in one step. They get their rows as it begins, and wait there
/// until their moments come. Use it in the standard floating-point mode.
class Births {
 public:
  explicit Births(WorldState& world);

  /// If it throws, call `undo`.
  void begin();
  RowRange rows() const { return rows_; }
  /// For each of those rows, the share of the step before its birth.
  const double* delays() const { return delays_.data(); }

  /// Comes after the last substep of a world with contacts, while no row has moved.
  void finish();
  /// Comes next, and before the clock moves on.
  void commit() noexcept;
  void undo() noexcept;

  std::span<const BirthEvent> events() const { return events_; }
  void forget() { events_.clear(); }

 private:
  /// The newborn of an emitter on a dynamic body.
  struct Carried {
    RowRange rows;
    BodyHandle owner;
    Vec3 ownersVelocity;  // As the step began.
    double inherited;
  };

  void hatch(const EmitterList::Entry& entry, const Brood& brood);
  void inheritAccelerations();
  void stopAtBalls();
  void stopAtSoftBodies();
  /// Takes that newborn back along its first flight, to at most that share of it.
  void stop(std::size_t index, double share) { shares_[index] = std::min(shares_[index], share); }

  WorldState& world_;
  RowRange rows_;
  std::uint64_t firstId_ = 0;
  std::vector<Brood> broods_;  // By emitter.
  std::vector<Carried> carried_;
  // By newborn.
  std::vector<BirthEvent> events_;
  std::vector<double> delays_;
  std::vector<double> lifetimes_;
  std::vector<BodyHandle> handles_;  // Only room for `undo`.

  std::vector<BallGrid::Sphere> flights_;  // Without a radius unless it may pass through a ball.
  std::vector<double> shares_;
  BallGrid grid_;
};

}  // namespace fieldstep::detail
