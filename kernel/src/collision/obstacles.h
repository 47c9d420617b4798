#pragma once

#include <optional>
#include <tuple>

#include "fieldstep/world_settings.h"
#include "kernel/src/collision/collider_index.h"

namespace fieldstep::detail {

struct WorldData;

/// Whether that kinematic body moves in the coming step.
bool willMove(const BodyArena& bodies, std::size_t row);

/// How a body moves over one substep.
struct Movement {
  Vec3 center{};  ///< Of mass, at the start.
  Vec3 shift{};
  Quat rotation{};
  double angle = 0;  ///< rad, which may be many turns

  /// How far the path of a still point, as the body sees it, may be from a straight line.
  double bulgeAt(Vec3 point) const;
  /// How far the body's point that starts at `point` moves.
  Vec3 at(Vec3 point) const;
  /// The same on a surface. Along the normal it leaves out the curve of the point's path, which
  /// brings no surface nearer when a round one turns.
  Vec3 alongSurface(Vec3 point, Vec3 normal) const;
};

/// A static or kinematic collider, where it stands at the start of a substep.
struct Obstacle {
  const PlacedCollider* collider = nullptr;
  const Movement* movement = nullptr;  ///< Null if it stands still through the step.

  const ContactProperties& contact() const { return collider->collider->contact; }
  /// In the world; zero unless it is a plane.
  Vec3 planeNormal() const {
    const ShapeQuery& query = collider->query;
    return query.kind == ShapeQuery::Kind::Plane ? vectorInWorld(query, query.size) : Vec3{};
  }
  double bulgeAt(Vec3 point) const { return movement != nullptr ? movement->bulgeAt(point) : 0; }
  Vec3 moveAt(Vec3 point) const { return movement != nullptr ? movement->at(point) : Vec3{}; }
  /// Sorts obstacles into an order that follows from the world's state alone.
  auto rank() const {
    return std::tuple(!collider->isStatic, !collider->isPlane(), collider->bodyId, collider->index);
  }
};

/// A world's static and kinematic colliders through one step.
class Obstacles {
 public:
  /// Catches up with changes to the world's colliders.
  void update(const WorldData& world);
  bool maySenseEachOther() const { return hasSensors_ && !kinematicBodies_.empty(); }

  /// rad/s: the greatest of the kinematic colliders in a step of `dt`. Nothing if none moves.
  std::optional<double> fastestSpin(const BodyArena& bodies, double dt) const;

  /// Comes after `update`. A kinematic collider's bounds cover its whole step.
  void beginStep(const WorldData& world, const WorldSettings& ofStep);
  /// Is called for each substep, in order.
  void beginSubstep(const WorldData& world, int substep);

  bool empty() const { return static_.empty() && kinematic_.all().empty(); }
  bool hasSensors() const { return hasSensors_; }
  bool hasRestitution() const { return hasRestitution_; }
  std::size_t kinematicCount() const { return kinematic_.all().size(); }
  Obstacle kinematic(std::size_t index) const {
    return {&kinematic_.all()[index], moves_[index] ? &*moves_[index] : nullptr};
  }

  /// The obstacles that move in this step, or have been disturbed since the last, in no set order.
  std::span<const Obstacle> restless() const { return restless_; }
  /// Their bodies, by slot.
  const std::vector<BodyHandle>& restlessBodies() const { return restlessBodies_; }
  bool isRestless(BodyHandle body) const;

  /// As ColliderIndex::forEach, with an Obstacle. No result may depend on the order.
  template <class Wanted, class Visit>
  void forEach(Wanted wanted, Visit visit) const {
    static_.forEach(wanted, [&](const PlacedCollider& one) { visit(Obstacle{&one}); });
    kinematic_.forEach(wanted, [&](const PlacedCollider& one) {
      visit(kinematic(&one - kinematic_.all().data()));
    });
  }

 private:
  void placeKinematic(const WorldData& world, const WorldSettings& ofStep);

  std::optional<std::uint64_t> placesRevision_;
  ColliderIndex static_{ColliderIndex::Kind::Static};
  std::vector<BodyHandle> kinematicBodies_;  // By slot.
  bool hasSensors_ = false;
  bool hasRestitution_ = false;

  ColliderTree kinematic_;
  std::vector<std::optional<Movement>> moves_;  // By kinematic collider.
  std::vector<Pose> centers_;  // Of their bodies, at the start of the next substep.
  std::vector<Obstacle> restless_;
  std::vector<BodyHandle> restlessBodies_;
};

}  // namespace fieldstep::detail
