#pragma once

#include "kernel/src/collision/contact_planes.h"
#include "kernel/src/collision/layered_index.h"
#include "kernel/src/collision/solid_part.h"
#include "kernel/src/contacts/broad_phase.h"
#include "kernel/src/state/contact_data.h"

namespace fieldstep::detail {

/// The balls and solids that are asleep, and what wakes them. A step pays only for those that have
/// changed.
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

  /// As the step began.
  bool hasAny() const { return hasAny_; }
  bool hasSensors() const { return sensors_ != 0; }

  /// Calls `visit(row)`, in no set order, for each ball whose skin may overlap the sphere or the
  /// collider.
  template <class Visit>
  void forEachNear(const BodyArena& bodies, const BallGrid::Sphere& sphere, Visit visit) const {
    forEachIn(grids_, bodies, sphere, visit);
  }
  template <class Visit>
  void forEachNear(const BodyArena& bodies, const Obstacle& obstacle, Visit visit) const {
    forEachIn(grids_, bodies, sphereAround(obstacle), visit);
  }
  /// The same for solids.
  template <class Visit>
  void forEachSolidNear(const BodyArena& bodies, const BallGrid::Sphere& sphere,
                        Visit visit) const {
    forEachIn(solidGrids_, bodies, sphere, visit);
  }

  /// Calls `visit(row, part)` for the parts of the solids that may be near the collider.
  template <class Visit>
  void forEachPartNear(const WorldData& world, const Obstacle& obstacle, Visit visit) const {
    forEachSolidNear(world.bodies, sphereAround(obstacle), [&](std::size_t row) {
      forEachPartOf(world, row, [&](const SolidPart& part) { visit(row, part); });
    });
  }
  /// The same near a part on its move. If it `isOfSolid`, balls count too.
  template <class Visit>
  void forEachPartNear(const WorldData& world, const SolidPart& part, Vec3 move, bool isOfSolid,
                       Visit visit) const {
    const BallGrid::Sphere sphere =
        Path{part.position, move, part.shape.outerRadius * (1 + kSkin)}.bounds();
    const auto visitParts = [&](std::size_t row) {
      forEachPartOf(world, row, [&](const SolidPart& other) { visit(row, other); });
    };
    if (!(sphere.radius < kInfinity)) return;
    forEachSolidNear(world.bodies, sphere, visitParts);
    if (isOfSolid) forEachNear(world.bodies, sphere, visitParts);
  }
  /// Calls `visit(body)` for those that must wake for a part of the body in that row, unless both
  /// are balls.
  template <class Visit>
  void forEachTouchedBy(const WorldData& world, std::size_t row, const SolidPart& part, Vec3 move,
                        double swing, Visit visit) const {
    const BodyArena& bodies = world.bodies;
    const PeriodicSpace space = PeriodicSpace::of(periodic_);
    forEachPartNear(world, part, move, bodies.isSolid(row),
                    [&](std::size_t sleeper, const SolidPart& other) {
                      const BodyHandle body = bodies.handleAt(sleeper);
                      if (canPush(part.traits, other.traits) &&
                          !world.joints->keepsApart(bodies.handleAt(row), body) &&
                          comesNear(part, move, swing, other, space))
                        visit(body);
                    });
  }

 private:
  static BallGrid::Sphere sphereAround(const Obstacle& obstacle);
  template <class Visit>
  static void forEachIn(const LayeredIndex<BallGrid>& grids, const BodyArena& bodies,
                        const BallGrid::Sphere& sphere, Visit visit) {
    const auto search = [&](const BallGrid& grid, auto found) {
      grid.forEachNear(sphere, [&](std::uint32_t index) {
        found(index);
        return true;
      });
    };
    grids.forEach(search, [&](std::uint32_t slot) {
      const std::size_t row = bodies.rowOfSlot(slot);
      if (row >= bodies.awakeCount()) visit(row);
    });
  }

  /// Brings the grids up to date, and makes active the resting contacts that are no longer at rest.
  /// It leaves those in `moved_` too.
  void catchUp(WorldData& world, const Obstacles& obstacles);
  void refresh(const BodyArena& bodies, std::uint32_t slot);
  void settleGrids(const WorldData& world);
  /// Of `changed_`, or else of all.
  void activate(WorldData& world, const Obstacles& obstacles, ContactData::Kind kind,
                bool looksAtAll);
  void noteUnsupported(const BodyArena& bodies, const ContactList& contacts);
  /// Puts the noted sleepers from `first` on in an order that the grids' history has no part in.
  void sortNoted(const BodyArena& bodies, std::size_t first);

  // What the grids and the resting lists were last brought up to.
  ChangeLog::Mark mark_;
  std::uint64_t restingRevision_ = 0;
  PeriodicBox periodic_;
  // What the active lists were last sifted for.
  std::optional<std::uint64_t> siftedRevision_;
  std::vector<BodyHandle> restlessBodies_;

  LayeredIndex<BallGrid> grids_;  // By slot. They may still hold some that have just woken.
  LayeredIndex<BallGrid> solidGrids_;
  Column<std::uint8_t> isSensor_;  // By slot, for those in the grids.
  std::size_t sensors_ = 0;
  bool hasAny_ = false;

  Column<BallGrid::Sphere> spheres_;
  Column<std::uint32_t> changed_;  // Slots.
  Column<RestingList::Place> places_;
  OrderedOutput<BodyHandle> reached_;
  Column<BodyHandle> noted_;
  ContactLists moved_;
};

/// A sleeper stands still.
inline Path pathOfSleeper(const BodyArena& bodies, std::size_t row, double skin = 0) {
  return {bodies.positions()[row], {}, bodies.radii()[row] * (1 + skin)};
}

}  // namespace fieldstep::detail
