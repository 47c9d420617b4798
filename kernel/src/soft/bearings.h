#pragma once

// The manifolds and joints that bear a guest do so through the cycles too. If not, a light crate on
// the floor would give way under a jelly until the contact solver caught it. What they do is taken
// back afterward, and left to that solver. So they only need to be about right.

#include "kernel/src/soft/soft_guest.h"

namespace fieldstep::detail {

/// A manifold or a joint with a guest at either end, or both.
struct GuestTie {
  static constexpr std::size_t kMostBearings = 7;

  BodyHandle a;
  BodyHandle b;  ///< Null for the world.
  const KeptManifold* manifold = nullptr;
  const JointList::Entry* joint = nullptr;
};

/// Finds what guests lean on, as the last step left it.
class GuestTies {
 public:
  explicit GuestTies(std::pmr::memory_resource& memory)
      : rounds_(memory), rows_(memory), ties_(memory) {}

  /// Starts from no guest.
  void clear();
  void addGuest(const BodyArena& bodies, std::size_t row);
  /// Adds the dynamic bodies that the guests lean on or bear, and then theirs, up to some limit. An
  /// end of a tie that is left out is as good as fixed.
  void find(const WorldData& world);

  /// Of the guests, and then of those that were added.
  std::span<const std::uint32_t> rows() const { return rows_; }
  std::span<const GuestTie> all() const { return ties_; }

 private:
  void add(std::size_t row, std::uint8_t round);
  /// In which the body was added, or 0.
  std::uint8_t roundOf(const BodyArena& bodies, BodyHandle body) const;
  void listTies(const WorldData& world);

  Column<std::uint8_t> rounds_;  // By awake row.
  Column<std::uint32_t> rows_;
  Column<GuestTie> ties_;
};

/// One way in which a tie holds its bodies.
struct Bearing {
  struct End {
    SoftGuest* guest = nullptr;  ///< Null if no impulse moves it.
    Vec3 lever;
    Vec3 spinGain;  ///< By a unit impulse.
  };

  /// m/s or rad/s at which a moves against b, beyond what it should
  double rate() const;
  void apply(double impulse, double h) const;

  Vec3 direction;  ///< Of the force on a, for each unit of its own.
  End a;
  End b;
  double ownRate = 0;  ///< Of an end that is no guest, and of a motor.
  // N or N m
  double force = 0;
  double least = -kInfinity;
  double most = kInfinity;
  /// If it is not 0, its bounds are this times the load on its manifold's points, which come just
  /// before it.
  double friction = 0;
  bool isPoint = false;
  bool opensManifold = false;
  double gap = 0;  ///< m, of a point

  double mass = 0;
  double leeway = 0;  ///< The rate that it allows in this substep, negated.
  // At the end of the last substep that was kept.
  double keptForce = 0;
  double keptGap = 0;
  bool hasRun = false;
};

/// Adds those of a tie. Either guest may be null. It gets none if one is attached.
void appendBearings(const WorldData& world, const GuestTie& tie, SoftGuest* a, SoftGuest* b,
                    Column<Bearing>& bearings);

/// Turns those of a joint to suit its bodies as they now stand. Were they to lag, they would bear
/// loads that the joint then does not.
void realignBearings(const WorldData& world, const GuestTie& tie, std::span<Bearing> bearings,
                     Column<Bearing>& scratch);

// For an attempt at a substep, with cycles of `h` seconds.

/// Once the guests are loaded.
void startBearings(std::span<Bearing> bearings, double substep);
void warmStartBearings(std::span<const Bearing> bearings, double h);
/// A Gauss-Seidel pass, there and back.
void solveBearings(std::span<Bearing> bearings, double h);
void keepBearings(std::span<Bearing> bearings);

}  // namespace fieldstep::detail
