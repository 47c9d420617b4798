#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <LinearMath/btScalar.h>

#include "fieldstep/field_list.h"
#include "fieldstep/gravity_field.h"

class btCollisionObject;
class btDiscreteDynamicsWorld;
class btRigidBody;

namespace fieldstep {

class Executor;
class World;

namespace detail {
struct BulletFieldsState;
}

/// Force fields and gravity fields for the rigid bodies of a host's own Bullet world. Bodies need
/// no registration, and no callback slot, user pointer or user index is taken.
///
/// Give a world only one. One thread at a time may use it. Code that `apply` calls must not change
/// it, nor the world. docs/bullet.md has the rules.
class BulletFields {
 public:
  /// The world must outlive every call but the destructor. Throws InvalidState unless the host, its
  /// Bullet and this library have one precision: fieldstep::bullet32 is single, and
  /// fieldstep::bullet double.
  explicit BulletFields(btDiscreteDynamicsWorld& world)
      : BulletFields(world, nullptr, sizeof(btScalar)) {}
  /// Copies the time, fields and gravity fields of `source`, such as a scene's world, whose handles
  /// work here too. An owned gravity field is copied at its current pose, without the owner.
  BulletFields(btDiscreteDynamicsWorld& world, const World& source)
      : BulletFields(world, &source, sizeof(btScalar)) {}
  BulletFields(const BulletFields&) = delete;
  BulletFields& operator=(const BulletFields&) = delete;
  ~BulletFields();

  /// Gives each awake dynamic body the fields of one substep, and moves the time on. Call it once
  /// in each pre-tick callback, before anything there that adds or wakes a body or sets a gravity.
  ///
  /// An exception would leave Bullet in mid-step, so it is kept for `rethrowFailure`. If a custom
  /// field throws, no body takes a force field in that substep; gravity fields still act. A body
  /// whose load is not finite takes none, which is a NonFiniteState.
  void apply(double timeStep) noexcept;

  /// Throws the first failure of `apply` since the last call, if any. Call it after stepSimulation.
  void rethrowFailure();

  /// `groupsOf` is called for each body in each substep. With an empty function, the default, every
  /// body is in all groups. A body in no group feels no field.
  void setBodyGroups(std::function<std::uint32_t(const btRigidBody&)> groupsOf);

  // The executor, time and fields work as they do on a World.

  void setExecutor(std::shared_ptr<Executor> executor);
  /// Seconds, at the start of the next substep.
  double time() const;
  void setTime(double time);

  FieldList& fields();
  const FieldList& fields() const;

  /// GravityField::owner must be null here and in `setGravityField`, which keeps the field's owner.
  GravityHandle addGravityField(const GravityField& field);
  void removeGravityField(GravityHandle field);
  bool hasGravityField(GravityHandle field) const;
  std::vector<GravityHandle> gravityFields() const;
  GravityField gravityField(GravityHandle field) const;
  void setGravityField(GravityHandle field, const GravityField& definition);
  void setGravityFieldEnabled(GravityHandle field, bool enabled);
  void setGravityFieldPose(GravityHandle field, const Pose& pose);

  /// The field stands in the centre-of-mass frame of `owner`, which must be in the world and does
  /// not feel it. Once the owner has been taken out of the world, the next `apply` removes the
  /// field.
  GravityHandle addGravityField(const btCollisionObject& owner, const GravityField& field);
  /// Changes the owner of an existing field. With null, the field's frame is the world's.
  void setGravityFieldOwner(GravityHandle field, const btCollisionObject* owner);

 private:
  BulletFields(btDiscreteDynamicsWorld& world, const World* source, std::size_t scalarBytes);
  detail::BulletFieldsState& edit();

  std::unique_ptr<detail::BulletFieldsState> state_;
};

}  // namespace fieldstep
