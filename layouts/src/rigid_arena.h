#pragma once

#include <cstdint>

#include "fieldstep/rigid_def.h"
#include "layouts/src/column.h"
#include "layouts/src/inertia.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {

struct RigidMode {
  BodyType type = BodyType::Dynamic;
  bool asleep = false;
  bool reportedAsleep = false;  ///< What listeners were last told. No step depends on it.
  bool hasTarget = false;

  bool isAwakeDynamic() const { return type == BodyType::Dynamic && !asleep; }
  bool isKinematic() const { return type >= BodyType::KinematicPosition; }
};

/// What one rigid body has beyond a particle.
struct RigidRow {
  RigidMode mode;
  Quat rotation;
  Vec3 spin;    ///< rad/s, about the world's axes
  Vec3 center;  ///< Of mass, in the body's frame.
  PrincipalInertia inertia;
  double damping = 0;
  double restTime = 0;  ///< Seconds for which it has been slow and steady.
  Vec3 queuedTorque;
  Pose target;  ///< Valid only if `mode.hasTarget`.
};

/// The columns that particles never touch. Rows are awake dynamic bodies, then kinematic ones, and
/// then sleeping and static ones. BodyArena adds, moves and removes them.
struct RigidArena {
  explicit RigidArena(std::pmr::memory_resource& memory);

  std::size_t size() const { return bodyRows.size(); }

  Quat rotation(std::size_t row) const { return quatOf(rotationXyz[row], rotationW[row]); }
  void setRotation(std::size_t row, Quat rotation) {
    rotationXyz[row] = xyzOf(rotation);
    rotationW[row] = rotation.w;
  }
  PrincipalInertia inertia(std::size_t row) const;
  RigidRow at(std::size_t row) const;

  /// After this, `store` and `append` of that value cannot fail.
  void admit(const RigidRow& value);
  void admitOneMore(const RigidRow& value);
  void admitTorques();  ///< Reserves a torque for every row, and for one more.
  /// Leaves the type and sleep alone, since they decide the row's place.
  void store(std::size_t row, const RigidRow& value);
  void append(std::size_t bodyRow, const RigidRow& value);

  template <class T>
  void assign(LazyColumn<T>& column, std::size_t row, const T& value) {
    column.admit(value, size(), capacity_);
    column.set(row, value);
  }

  void setReportedAsleep(std::size_t row, bool asleep) {
    modes[row].reportedAsleep = asleep;
    mayHaveUnreportedSleep |= asleep != modes[row].asleep;
  }

  void setQueuedTorque(std::size_t row, Vec3 torque);
  /// Gives every row room for a torque.
  std::span<Vec3> editQueuedTorques();
  void clearQueuedTorques();
  void clearTargets();

  void exchange(std::size_t a, std::size_t b);
  void popBack();
  void reserveToCopy(const RigidArena& other);
  void copyFrom(const RigidArena& other);

  std::size_t awakeCount = 0;
  std::size_t movingCount = 0;  ///< The awake and the kinematic.
  bool hasQueuedTorques = false;
  bool mayHaveUnreportedSleep = false;

  Column<std::uint32_t> bodyRows;
  Column<RigidMode> modes;
  // A quaternion is split so that its vector part is stride 3.
  Column<Vec3> rotationXyz;
  Column<double> rotationW;
  Column<Vec3> spins;
  Column<double> restTimes;

  LazyColumn<Vec3> centers;
  LazyColumn<Vec3> moments;
  LazyColumn<Vec3> inverseMoments;
  LazyColumn<Vec3> axesXyz;
  LazyColumn<double> axesW;
  LazyColumn<double> dampings;
  LazyColumn<Vec3> queuedTorques;
  LazyColumn<Pose> targets;

 private:
  template <class Visit>
  static void forEachColumn(Visit visit);  // Visits a pointer to each column member.
  template <class Visit>
  void forEachLazyValue(const RigidRow& value, Visit visit);  // Visits (column, item).
  void growTo(std::size_t capacity);

  std::size_t capacity_ = 0;
};

}  // namespace fieldstep::detail
