#include "kernel/src/motion/rigid_step.h"

#include <numeric>
#include <utility>

#include "kernel/src/motion/simd/sampling_time.h"
#include "kernel/src/state/failure.h"
#include "kernel/src/state/world_data.h"
#include "layouts/src/isa_dispatch.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(RotationKernels, kRotationKernels)

namespace {

void moveToTarget(BodyArena& bodies, std::size_t at, double dt) {
  RigidArena& rigid = bodies.editRigid();
  const std::size_t row = rigid.bodyRows[at];
  Vec3 velocity;
  Vec3 spin;
  if (std::exchange(rigid.modes[at].hasTarget, false)) {
    const Pose& target = rigid.targets[at];
    const Vec3 center = centerOfMassAt(target, rigid.centers[at]);
    velocity = (center - bodies.positions()[row]) * (1 / dt);
    spin = spinBetween(rigid.rotation(at), target.rotation, 1 / dt);
    bodies.positions().set(row, center);
    rigid.setRotation(at, target.rotation);
  }
  bodies.velocities().set(row, velocity);
  rigid.spins[at] = spin;
}

Pose coasted(const BodyArena& bodies, std::size_t at, const Pose& center, double seconds) {
  return {center.position + bodies.velocities()[bodies.rigid().bodyRows[at]] * seconds,
          spun(center.rotation, bodies.rigid().spins[at], seconds)};
}

void moveByVelocity(BodyArena& bodies, std::size_t at, const WorldSettings& settings) {
  const Pose center = kinematicCenterAt(bodies, at, settings, settings.substeps, false);
  bodies.positions().set(bodies.rigid().bodyRows[at], center.position);
  bodies.editRigid().setRotation(at, center.rotation);
}

}  // namespace

SampledBody sampledBodyAt(const BodyArena& bodies, std::size_t row) {
  return {bodies.positions()[row],
          bodies.velocities()[row],
          bodies.spinOf(row),
          bodies.masses()[row],
          bodies.groups()[row],
          &bodies,
          row};
}

Vec3 centerOfMassAt(const Pose& pose, Vec3 localCenter) {
  return localCenter == Vec3{} ? pose.position
                               : pose.position + rotated(pose.rotation, localCenter);
}

Pose poseAt(const BodyArena& bodies, std::size_t row) {
  const std::size_t at = bodies.rigidRowOf(row);
  const Pose center{bodies.positions()[row], bodies.rigid().rotation(at)};
  return {centerOfMassAt(center, -bodies.rigid().centers[at]), center.rotation};
}

Vec3 spinGain(const RigidArena& rigid, std::size_t at, Vec3 impulse) {
  const Vec3 inverse = rigid.inverseMoments[at];
  if (inverse.x == inverse.y && inverse.y == inverse.z) return impulse * inverse.x;
  const Quat axes = composed(rigid.rotation(at), rigid.inertia(at).axes);
  const Vec3 local = rotated(inverseOf(axes), impulse);
  return rotated(axes, {local.x * inverse.x, local.y * inverse.y, local.z * inverse.z});
}

Pose kinematicCenterAt(const BodyArena& bodies, std::size_t at, const WorldSettings& settings,
                       int substeps, bool halfway) {
  const RigidArena& rigid = bodies.rigid();
  const std::size_t row = rigid.bodyRows[at];
  Pose center{bodies.positions()[row], rigid.rotation(at)};
  if (rigid.modes[at].type == BodyType::KinematicPosition) {
    const double share = (substeps + (halfway ? 0.5 : 0)) / settings.substeps;
    if (!rigid.modes[at].hasTarget || share == 0) return center;
    const Pose& target = rigid.targets[at];
    return {center.position + (centerOfMassAt(target, rigid.centers[at]) - center.position) * share,
            slerp(center.rotation, target.rotation, share)};
  }
  const double h = settings.dt / settings.substeps;
  for (int substep = 0; substep < substeps; ++substep) center = coasted(bodies, at, center, h);
  return halfway ? coasted(bodies, at, center, h * 0.5) : center;
}

Pose nextKinematicCenter(const BodyArena& bodies, std::size_t at, const WorldSettings& settings,
                         int substeps, const Pose& before) {
  if (substeps == 0 || bodies.rigid().modes[at].type == BodyType::KinematicPosition) {
    return kinematicCenterAt(bodies, at, settings, substeps, false);
  }
  return coasted(bodies, at, before, settings.dt / settings.substeps);
}

RigidStep::RigidStep(std::pmr::memory_resource& memory)
    : sleepWatch_(memory), torques_(memory), order_(memory), disturbed_(memory) {}

void RigidStep::wakeByFields(WorldData& world, const FieldEntries& fields, double time) {
  BodyArena& bodies = world.bodies;
  const std::size_t most = bodies.mostSleepers();
  disturbed_.reserve(grownCapacity(disturbed_.capacity(), most));
  disturbed_.clear();
  order_.reserve(disturbed_.capacity());
  order_.resize(bodies.size() - bodies.awakeCount());
  std::iota(order_.begin(), order_.end(), bodies.awakeCount());
  if (fieldsAreImpure_) bodies.sortById(order_);
  for (const std::uint32_t row : order_) {
    if (!bodies.isAsleep(row)) continue;
    const Load load =
        wakingLoadOn(sampledBodyAt(bodies, row), fields, time, time + world.ofStep.dt);
    if (load.force != Vec3{} || load.isHeated || (bodies.isRigid(row) && !load.isZero()))
      disturbed_.push_back(bodies.handleAt(row));
  }
  for (const BodyHandle body : disturbed_) wake(bodies, body);
}

void RigidStep::addWoken(const WorldData& world, bool sampled) {
  if (!fieldsGiveTorque_) return;
  const BodyArena& bodies = world.bodies;
  const RigidArena& rigid = bodies.rigid();
  order_.reserve(rigid.bodyRows.capacity());
  order_.assign(rigid.bodyRows.data() + torques_.size(), rigid.bodyRows.data() + rigid.awakeCount);
  if (fieldsAreImpure_) bodies.sortById(order_);
  torques_.reserve(rigid.bodyRows.capacity());
  torques_.resize(rigid.awakeCount);
  job_.torques = torques_.data();
  const double time = scalar::stepTime(world.clock, world.ofStep.dt, 0);
  for (const std::uint32_t row : order_) {
    const std::size_t at = bodies.rigidRowOf(row);
    const FieldEntries& fields = FieldListAccess::inside(world.fields);
    torques_[at] = (sampled ? torqueOn(sampledBodyAt(bodies, row), fields, time) : Vec3{}) +
                   rigid.queuedTorques[at];
  }
}

bool RigidStep::begin(WorldData& world, const FieldList& list, bool bySubsteps) {
  const WorldSettings& settings = world.ofStep;
  RigidArena& rigid = world.bodies.editRigid();
  const double time = scalar::stepTime(world.clock, settings.dt, 0);
  const ListTraits fields(FieldListAccess::inside(list), time, time + settings.dt);
  if (!bySubsteps && rigid.movingCount == 0 && !fields.willWakeSleepers) return false;

  bySubsteps_ = bySubsteps;
  fieldsGiveTorque_ = fields.torque;
  fieldsAreImpure_ = fields.impure;
  if (fields.wakesSleepers) wakeByFields(world, FieldListAccess::inside(list), time);
  kernels_ = &activeRotationKernels();
  job_ = {.h = settings.dt / settings.substeps,
          .substeps = bySubsteps ? 1 : settings.substeps,
          .integrator = settings.integrator,
          .rotationXyz = rigid.rotationXyz.data(),
          .rotationW = rigid.rotationW.data(),
          .spins = rigid.spins.data(),
          .torques = rigid.hasQueuedTorques ? rigid.queuedTorques.data() : nullptr,
          .moments = {rigid.moments.data(), rigid.moments.shared()},
          .inverseMoments = {rigid.inverseMoments.data(), rigid.inverseMoments.shared()},
          .axesXyz = {rigid.axesXyz.data(), rigid.axesXyz.shared()},
          .axesW = attributeOf(rigid.axesW),
          .damping = attributeOf(rigid.dampings)};
  torques_.clear();
  addWoken(world, true);
  sleepWatch_.beforeStep(world, settings.sleep);
  return true;
}

void RigidStep::rotate(const BodyArena& bodies, std::size_t begin, std::size_t end,
                       AbandonFlag abandon, Overflow& earliest) const {
  RotationJob job = job_;
  job.abandon = abandon;
  if (!kernels_->rotateRows(job, begin, end)) return;
  for (std::size_t at = begin; at < end; ++at) {
    reportIfNonFinite(bodies, bodies.rigid().bodyRows[at], earliest);
  }
}

Quat RigidStep::rotationAt(std::size_t at, int substep, bool halfway) const {
  Vec3 xyz = job_.rotationXyz[at];
  double w = job_.rotationW[at];
  Vec3 spin = job_.spins[at];
  if (substep != 0 && !bySubsteps_) {
    RotationJob one = job_;
    const auto narrow = [at](auto&... attributes) {
      ((attributes.perRow += attributes.perRow != nullptr ? at : 0), ...);
    };
    narrow(one.moments, one.inverseMoments, one.axesXyz, one.axesW, one.damping);
    one.torques += one.torques != nullptr ? at : 0;
    one.substeps = substep;
    one.rotationXyz = &xyz;
    one.rotationW = &w;
    one.spins = &spin;
    kernels_->rotateRows(one, 0, 1);
  }
  return halfway ? spun(quatOf(xyz, w), spin, job_.h * 0.5) : quatOf(xyz, w);
}

void RigidStep::moveKinematicBodies(WorldData& world, Overflow& earliest) {
  const RigidArena& rigid = world.bodies.rigid();
  for (std::size_t at = rigid.awakeCount; at < rigid.movingCount; ++at) {
    if (rigid.modes[at].type == BodyType::KinematicPosition) {
      moveToTarget(world.bodies, at, world.ofStep.dt);
    } else {
      moveByVelocity(world.bodies, at, world.ofStep);
    }
    reportIfNonFinite(world.bodies, rigid.bodyRows[at], earliest);
  }
}

std::span<const BodyHandle> RigidStep::end(WorldData& world) {
  sleepWatch_.afterStep(world);
  return sleepWatch_.fellAsleep();
}

}  // namespace fieldstep::detail
