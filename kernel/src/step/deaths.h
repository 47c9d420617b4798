#pragma once

// Bodies that go. Call these in the standard floating-point mode.

#include "kernel/src/state/world_state.h"
#include "kernel/src/step/sinks.h"
#include "kernel/src/step/step_calendar.h"

namespace fieldstep::detail {

/// Removes the bodies, with their colliders, pins and gravity fields.
void removeBodies(WorldState& world, std::span<const BodyHandle> bodies);

/// The bodies that one step removes: by contact, in sinks, and of old age.
class Deaths {
 public:
  explicit Deaths(WorldState& world) : world_(world), sinks_(world) {}

  /// Comes before the first substep, and after the births have their rows.
  void begin();
  /// Comes once the clock has moved on, while no row has moved.
  void find(std::span<const BirthEvent> births);
  /// Removes those that were found.
  void remove();

  std::span<const DeathEvent> events() const { return events_; }
  /// Call it when a snapshot has been restored.
  void forget();

 private:
  void findStruck();
  void findExpired(std::span<const BirthEvent> births);
  void note(std::span<const BodyHandle> dead, DeathCause cause);

  WorldState& world_;
  std::vector<DeathEvent> events_;
  std::vector<BodyHandle> handles_;
  std::vector<double> secondsLeft_;
  std::vector<const SparkTouch*> fatalTouches_;
  SinkSearch sinks_;

  // It has every particle with a lifetime, at no later than its last step. Each is checked then, so
  // no result depends on it.
  StepCalendar calendar_;
  std::optional<std::tuple<std::uint64_t, double, double>> calendarIsFor_;  // Steps, dt and origin.
};

}  // namespace fieldstep::detail
