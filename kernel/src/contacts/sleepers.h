#pragma once

#include "kernel/src/collision/contact_planes.h"
#include "kernel/src/contacts/broad_phase.h"
#include "kernel/src/state/contact_data.h"

namespace fieldstep::detail {

/// The balls that are asleep, and what wakes them. While nothing about them changes, a step costs
/// nothing for each.
class Sleepers {
 public:
  explicit Sleepers(std::pmr::memory_resource& memory);

  /// Sorts the contacts into active and resting ones, and notes the sleepers whose support has
  /// gone.
  void beginStep(WorldData& world, const Obstacles& obstacles);

  // These note sleepers to be woken.

  void noteReachedBy(const BodyArena& bodies, const Obstacles& obstacles);
  void noteReachedBy(const BodyArena& bodies, const SolverBodies& solverBodies,
                     const BroadPhase& broadPhase, const Workers& workers);

  void note(BodyHandle body) { noted_.push_back(body); }

  bool hasNoted() const { return !noted_.empty(); }
  /// Wakes the noted sleepers, and all that lie against them. Their contacts become active, and the
  /// solid ones are returned.
  const ContactLists& wakeNoted(WorldData& world, const Obstacles& obstacles);

  bool hasAny() const { return !slots_.empty(); }
  bool hasSensors() const { return hasSensors_; }

  /// Calls `visit(row)` for each whose skin may overlap the sphere or the collider.
  template <class Visit>
  void forEachNear(const BodyArena& bodies, const BallGrid::Sphere& sphere, Visit visit) const {
    grid_.forEachNear(sphere, [&](std::uint32_t index) {
      const std::size_t row = bodies.rowOfSlot(slots_[index]);
      if (row >= bodies.awakeCount()) visit(row);
      return true;
    });
  }
  template <class Visit>
  void forEachNear(const BodyArena& bodies, const Obstacle& obstacle, Visit visit) const {
    const auto [min, max] = obstacle.collider->bounds;
    const double radius = lengthOf(max - min) * 0.5;
    forEachNear(bodies,
                radius < kInfinity ? BallGrid::Sphere{(min + max) * 0.5, radius}
                                   : BallGrid::Sphere{{}, kInfinity},
                visit);
  }

 private:
  void buildGrid(const BodyArena& bodies);
  void noteUnsupported(const BodyArena& bodies, const ContactList& contacts);
  template <class Moves>
  void transfer(ContactList& from, ContactList& to, ContactList& moved, Moves moves);

  // What the lists and the grid were made for.
  std::optional<std::uint64_t> restingRevision_;
  std::uint64_t placesRevision_ = 0;
  PeriodicBox periodic_;
  std::vector<BodyHandle> restlessBodies_;

  BallGrid grid_;  // It may still hold some that have woken in this step.
  Column<BallGrid::Sphere> spheres_;
  Column<std::uint32_t> slots_;
  bool hasSensors_ = false;

  OrderedOutput<BodyHandle> reached_;
  Column<BodyHandle> noted_;
  ContactLists moved_;
};

/// A sleeper stands still.
inline Path pathOfSleeper(const BodyArena& bodies, std::size_t row, double skin = 0) {
  return {bodies.positions()[row], {}, bodies.radii()[row] * (1 + skin)};
}

}  // namespace fieldstep::detail
