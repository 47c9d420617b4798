#pragma once

#include <optional>

#include "kernel/src/collision/neighbour_list.h"
#include "kernel/src/collision/path.h"
#include "kernel/src/contacts/solver_job.h"
#include "kernel/src/contacts/spark_kinds.h"
#include "kernel/src/state/world_data.h"
#include "kernel/src/threads/workers.h"

namespace fieldstep::detail {

/// The awake solids of one step, the bodies with joints and the balls that are no sparks, in
/// registration order, and the solver's copy of their state.
class SolverBodies {
 public:
  struct Member {
    BodyHandle body;
    std::uint64_t id = 0;
    std::uint32_t row = 0;  ///< No awake row moves within a step.
    /// Its speed is too large to square, or its state is not finite. It must not spoil its
    /// neighbours'.
    bool isWild = false;
    bool isSoft = false;     ///< A soft body's particle, which is here only for sensors.
    bool isSolid = false;    ///< Or any other that is no ball.
    bool isCoasting = true;  ///< No contact has changed its velocity in the substep just written.
    double radius = 0;       ///< m. A solid's is the size of its largest part.
    double squaredKick = 0;  ///< Of the velocity that this substep's forces added.
    /// The square of how far the solver changed its move in this substep, in radii.
    double squaredDeflection = 0;
    double deflectedAt = 0;  ///< The share of the substep after which it bounced, or 0.
  };

  explicit SolverBodies(std::pmr::memory_resource& memory);

  std::size_t size() const { return members_.size(); }
  const Member& operator[](std::size_t index) const { return members_[index]; }

  std::optional<std::uint32_t> find(std::uint64_t id) const;

  bool hasSensors() const { return hasSensors_; }
  /// Whether a member, or a collider, has restitution.
  bool mayBounce() const { return mayBounce_; }

  /// Whether a member has rolling friction.
  bool resistsRolling() const { return resistsRolling_; }

  PeriodicSpace space;  ///< The step sets it.

  /// The members' lines come first. Then there is one that nobody owns, then those that have been
  /// added, and then those of the balls' colliders.
  Column<Motion> motions;
  Column<Place> places;
  Column<Kick> kicks;  ///< Empty if nothing can bounce.
  std::uint32_t spareLine() const { return static_cast<std::uint32_t>(size()); }
  /// It lasts until the next `enlist`.
  std::uint32_t addLine();
  std::uint32_t firstColliderLine() const { return spareLine() + 1 + addedLines_; }
  /// Leaves that many lines for colliders, which the caller fills, but for their kicks.
  void resizeColliderLines(std::size_t count);

  /// Finds the members, after any change to who is awake. It changes their indices. `leftOut` is
  /// empty, or tells for each awake row.
  void enlist(const WorldData& world, const SparkKinds& sparks,
              std::span<const std::uint8_t> leftOut, bool collidersBounce, const Workers& workers);

  void setRadius(std::size_t index, double radius) {
    places[index].radius = members_[index].radius = radius;
  }

  /// Call it whenever the pairs have been found. `parts` are as for Islands::find.
  void notePairs(std::span<const MemberPair> pairs, std::span<const MemberPair> parts,
                 std::span<const std::uint32_t> swamped);
  /// In order, the members that a contact may reach in this substep. Only their motions are read,
  /// solved and written.
  std::span<const std::uint32_t> engaged() const { return engaged_; }
  bool isEngaged(std::size_t index) const { return engagements_[index] != Engagement::None; }

  // In each substep: before the fused step has moved the balls, after it, and after the solver.

  void readPlaces(const BodyArena& bodies, const Workers& workers);
  /// `isNearCollider(row, path)` engages a member that is in no pair. It is null if none can be.
  template <class IsNear>
  void readMotions(const BodyArena& bodies, double h, const Workers& workers,
                   const IsNear* isNearCollider);
  /// A ball that no contact changed keeps the bits of the fused step.
  void write(BodyArena& bodies, double h, const Workers& workers, Overflow& earliest);
  /// The greatest of the members' in the substep just written.
  double squaredDeflection() const { return squaredDeflection_; }
  /// It does not bounce from a slower hit.
  double calmSpeed(std::size_t index) const { return 2 * std::sqrt(members_[index].squaredKick); }
  /// Where it bounced in the substep just written, or else where it began.
  Vec3 deflectionPoint(const BodyArena& bodies, std::size_t index) const {
    const Place& place = places[index];
    const double share = members_[index].deflectedAt;
    if (share == 0) return place.position;
    return (place.position + place.push) * (1 - share) +
           bodies.positions()[members_[index].row] * share;
  }
  /// From where it began that substep to where it ended it.
  Path pathTaken(const BodyArena& bodies, std::size_t index) const {
    const Place& place = places[index];
    return {place.position, bodies.positions()[members_[index].row] - place.position, place.radius};
  }

 private:
  enum class Engagement : std::uint8_t { None, ByCollider, ByPair };

  void listEngaged();
  void readEngagedMotions(const BodyArena& bodies, const Workers& workers);
  void readConstants(const BodyArena& bodies, std::size_t index);
  /// Returns whether the ball is still finite.
  bool write(BodyArena& bodies, double h, std::size_t index);

  std::uint32_t addedLines_ = 0;
  bool hasSensors_ = false;
  bool mayBounce_ = false;
  bool resistsRolling_ = false;
  double squaredDeflection_ = 0;
  Column<Member> members_;
  Column<Member> newcomers_;
  Column<std::uint8_t> isListed_;  // By row.
  Column<Engagement> engagements_;
  Column<std::uint32_t> engaged_;
};

template <class IsNear>
void SolverBodies::readMotions(const BodyArena& bodies, double h, const Workers& workers,
                               const IsNear* isNearCollider) {
  if (isNearCollider != nullptr) {
    workers.forEach(size(), 2, [&](std::size_t index) {
      if (engagements_[index] == Engagement::ByPair || members_[index].isSolid) return;
      Member& member = members_[index];
      const Path path{places[index].position, bodies.velocities()[member.row] * h};
      const bool isNear = (*isNearCollider)(member.row, path);
      if (!isNear && isEngaged(index)) member.squaredDeflection = member.deflectedAt = 0;
      engagements_[index] = isNear ? Engagement::ByCollider : Engagement::None;
    });
    listEngaged();
  }
  readEngagedMotions(bodies, workers);
}

}  // namespace fieldstep::detail
