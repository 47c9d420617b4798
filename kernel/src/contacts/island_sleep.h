#pragma once

#include "fieldstep/world_settings.h"
#include "kernel/src/contacts/fixed_contacts.h"
#include "kernel/src/contacts/further_constraints.h"

namespace fieldstep::detail {

/// Runs the sleep timers of solver bodies. Those that lie against each other rest, and sleep, as
/// one.
class IslandSleep {
 public:
  /// What a step did to a soft body, which counts as one ball.
  struct Whole {
    std::span<const std::uint32_t> rows;
    Vec3 velocityBefore;  ///< The mean, as is the next.
    Vec3 velocityAfter;
    bool isSlow = false;
    bool isSupported = false;
    bool isCarried = false;
    bool mustWait = false;  ///< For a body that it is attached to.
  };

  /// How an awake body stands among another engine's contacts.
  struct Footing {
    std::uint32_t island = 0;  ///< Less than the number of awake bodies.
    double radius = 0;         ///< m, from its centre of mass to its furthest point
    bool isSupported = false;  ///< A static or kinematic collider presses on it.
    bool isCarried = false;    ///< It lies against one that moves.
  };

  /// Behind the façade, bodies sleep by their thresholds alone.
  IslandSleep(std::pmr::memory_resource& memory, bool isBehindFacade);

  void beforeStep(const BodyArena& bodies, const SolverBodies& solverBodies,
                  const SleepSettings& settings);
  /// `islands` and `fixed` are those of the last substep. It moves rows.
  void afterStep(BodyArena& bodies, const SolverBodies& solverBodies, std::span<const Whole> wholes,
                 const Islands& islands, const FixedContacts& fixed,
                 std::span<const Mooring> moorings, const WorldSettings& settings);
  /// The same two for all awake bodies, whose `footings` go by row.
  void beforeStep(const BodyArena& bodies, const SleepSettings& settings);
  void afterStep(BodyArena& bodies, std::span<const Footing> footings,
                 const WorldSettings& settings);
  std::span<const BodyHandle> fellAsleep() const { return fellAsleep_; }

 private:
  struct State {
    Vec3 position;
    Vec3 velocity;
    Vec3 spin;
  };

  struct Island {
    bool isCarried = false;  // By a collider that moves.
    bool isSupported = false;
    bool mustWait = false;
    double count = 0;
    double slowCount = 0;  // Of the members whose centres are slow. What follows is of those.
    bool spins = false;
    bool spinsFast = false;
    bool coasts = false;  // One of them would go on for some way, if nothing held it.
    double leastRadius = kInfinity;
    double leastRestTime = kInfinity;
    State before;  // Sums of the members', as is the next.
    State after;
    // The velocity of the soft bodies that are held, which may sway faintly for minutes.
    Vec3 sway;
    Vec3 swayChange;

    bool isHeap() const { return isSupported && count >= 10; }
    bool isSteadyOnSupport(Vec3 change, const WorldSettings& settings) const;
    bool isRestlessHeap(const WorldSettings& settings) const;
    bool gathersSpeed(double restTime, const WorldSettings& settings) const;
    bool rests(const WorldSettings& settings) const;
  };

  void add(const BodyArena& bodies, const Whole& whole, const WorldSettings& settings,
           Island& island) const;
  static State stateOf(const BodyArena& bodies, std::size_t row);
  void add(const BodyArena& bodies, std::size_t row, double radius, const WorldSettings& settings,
           Island& island) const;
  void runTimers(BodyArena& bodies, const Island& island, std::span<const std::uint32_t> rows,
                 const WorldSettings& settings);
  void runTimer(BodyArena& bodies, const Island& island, std::uint32_t row,
                const WorldSettings& settings);
  void putRestedToSleep(BodyArena& bodies) const;

  bool isBehindFacade_;
  Column<State> before_;  // By row.
  Column<Island> islands_;
  Column<BodyHandle> fellAsleep_;
};

}  // namespace fieldstep::detail
