#pragma once

#include <functional>
#include <span>

#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>

#include "bullet/src/convert.h"
#include "fields/src/body_loads.h"
#include "fieldstep/host_bodies.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

using GroupsOfBody = std::function<std::uint32_t(const btRigidBody&)>;
using BulletBodyList = std::span<btRigidBody* const>;

inline BulletBodyList nonStaticBodiesOf(const btDiscreteDynamicsWorld& world) {
  const btAlignedObjectArray<btRigidBody*>& bodies = world.getNonStaticRigidBodies();
  return bodies.size() == 0 ? BulletBodyList() : BulletBodyList(&bodies[0], bodies.size());
}

/// Bullet's bodies lie apart and span many cache lines, so loops fetch this many ahead.
inline constexpr std::size_t kBodiesAhead = 16;

inline bool isDynamic(const btRigidBody& body) {
  return !body.isStaticOrKinematicObject() && body.getInvMass() > 0;
}

/// What fields need of some of a Bullet world's dynamic bodies, packed. Its arrays only grow.
class BodyBatch {
 public:
  enum class Of {
    Awake,
    Asleep,
    Resting,  ///< Asleep, or ready to sleep once the rest of its island is.
  };

  /// Makes room for that many, so that waking and falling asleep never allocate.
  void reserve(std::size_t bodies);
  /// There must be room for all the candidates.
  void gather(BulletBodyList candidates, Of which, const GroupsOfBody& groupsOf);

  std::size_t size() const { return count_; }
  btRigidBody& body(std::size_t row) const { return *bodies_[row]; }
  double mass(std::size_t row) const { return masses_[row]; }
  const Vec3* positions() const { return positions_.data(); }
  Vec3View velocities() const {
    return {reinterpret_cast<const double*>(velocities_.data()), count_};
  }
  Attribute masses() const { return {masses_.data()}; }
  /// Null if every body is in all groups.
  const std::uint32_t* groups() const { return groups_.empty() ? nullptr : groups_.data(); }

  HostBodies arrays() const;
  SampledBody sampled(std::size_t row) const;

 private:
  std::size_t count_ = 0;
  std::vector<btRigidBody*> bodies_;
  Column<Vec3> positions_{defaultArenaMemory()};
  Column<Vec3> velocities_{defaultArenaMemory()};
  Column<double> masses_{defaultArenaMemory()};
  std::vector<std::uint32_t> groups_;
};

}  // namespace fieldstep::detail
