#pragma once

#include <span>
#include <vector>

#include "bullet/src/host/body_batch.h"
#include "fields/src/gravity_plan.h"
#include "kernel/src/threads/workers.h"

namespace fieldstep::detail {

/// What gravity fields do to one body, whatever the world's gravity is.
struct FieldGravity {
  Vec3 acceleration;  ///< m/s^2
  bool replacesWorld = false;

  friend bool operator==(const FieldGravity&, const FieldGravity&) = default;
};

/// Gravity fields that Bullet's objects may own. Use it in the standard floating-point mode.
class HostGravity {
 public:
  enum class Change { None, OwnerMoved, Edited };

  explicit HostGravity(const btCollisionWorld& world) : world_(world) {}

  /// Each field's owner must come from `enrol`.
  GravityList list;

  /// Throws ParameterError unless the object is in the world.
  BodyHandle enrol(const btCollisionObject& object);

  /// Reads the owners' poses, and removes the fields of owners that have left the world. Returns
  /// how the fields now differ from the copy that `sample` uses.
  Change look();
  /// Updates the copy that `sample` uses to the fields and poses of the last `look`.
  void catchUp();

  /// Makes room for a batch of that many.
  void reserve(std::size_t bodies);
  void sample(const BodyBatch& batch, const Workers& workers, std::vector<FieldGravity>& out);

 private:
  struct Owner {
    BodyHandle handle;
    const btCollisionObject* object;  // May dangle: dereference it only once found in the world.
    const void* stamp;                // Tells the object from a later one at the same address.
    int proxyId;  // Changes if the object is re-added, unless the broad phase reuses ids.
    int index;    // Among the world's objects, or -1 once it has left.
    Pose sampledPose;
    Pose pose;
  };

  Owner& ownerOf(BodyHandle handle);
  void locate(Owner& owner) const;
  void removeOrphans();
  void plan(const BodyBatch& batch);
  void sumOnto(Vec3 worldGravity, const BodyBatch& batch, const Workers& workers);

  const btCollisionWorld& world_;
  std::vector<Owner> owners_;  // By rising handle.
  std::uint32_t ownersEnrolled_ = 0;
  GravityList sampled_;
  GravityPlan plan_;
  std::vector<std::size_t> rowOfObject_;  // Stale for objects that are not in the batch.
  Column<Vec3> sums_{defaultArenaMemory()};
};

}  // namespace fieldstep::detail
