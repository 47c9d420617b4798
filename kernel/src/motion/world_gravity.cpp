#include "kernel/src/motion/world_gravity.h"

#include <algorithm>
#include <utility>

#include "fields/src/simd/gravity_formulas.h"
#include "kernel/src/motion/simd/damping.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

bool isMoving(const BodyArena& bodies, std::size_t row) {
  return row < bodies.awakeCount() || bodies.rigidRowOf(row) < bodies.rigid().movingCount;
}

/// Where the substep samples it. The arenas have a dynamic body's centre at the substep's start,
/// and a kinematic body's at the step's.
Pose movingPose(const WorldState& world, std::size_t row, int substep) {
  const BodyArena& bodies = world.bodies;
  const WorldSettings& settings = world.ofStep;
  const bool halfway = settings.integrator == Integrator::Leapfrog;
  const double h = settings.dt / settings.substeps;
  Pose center{bodies.positions()[row]};
  if (row >= bodies.awakeCount()) {
    center = kinematicCenterAt(bodies, bodies.rigidRowOf(row), settings, substep, halfway);
  } else {
    if (halfway) {
      const double retained = scalar::retainedByLeapfrog(h * 0.5, bodies.linearDampings()[row]);
      center.position += (bodies.velocities()[row] * retained) * (h * 0.5);
    }
    if (!bodies.isRigid(row)) return center;
    center.rotation = world.rigidStep->rotationAt(bodies.rigidRowOf(row), substep, halfway);
  }
  return {centerOfMassAt(center, -bodies.rigid().centers[bodies.rigidRowOf(row)]), center.rotation};
}

template <class PoseOfRow>
const GravityPlan* update(const WorldState& world, PoseOfRow poseOfRow) {
  if (world.gravityFields.inOrder().empty()) return nullptr;
  GravityState& state = *world.gravity;
  const std::scoped_lock lock(state.mutex);
  state.plan.update(world.gravityFields, world.settings.gravity, [&](BodyHandle owner) {
    const std::size_t row = world.bodies.rowOf(owner);
    return OwnerPlace{poseOfRow(row), row};
  });
  return &state.plan;
}

bool collisionGroupsMatter(const WorldState& world) {
  const TraitsColumn& traits = world.bodies.ballTraits();
  const auto& fields = world.gravityFields.inOrder();
  return (traits.varies() || traits.shared().collisionGroups != kAllGroups) &&
         std::any_of(fields.begin(), fields.end(), [](const GravityEntry& entry) {
           return entry.definition->field.groups != kAllGroups;
         });
}

/// The gravity on the rows [first, end), each times its gravity scale.
void effectiveGravities(const WorldState& world, const GravityPlan* plan, std::size_t first,
                        std::size_t end, Vec3* out) {
  const BodyArena& bodies = world.bodies;
  const bool byRuns = plan != nullptr && collisionGroupsMatter(world);
  for (std::size_t row = first, last = end; plan != nullptr && row < end; row = last) {
    const std::uint32_t groups = byRuns ? gravityGroupsOf(bodies, row) : bodies.groups().shared();
    if (byRuns) last = row + 1;
    while (last < end && gravityGroupsOf(bodies, last) == groups) ++last;
    activeGravityKernels().gravityAt(
        plan->program(),
        {bodies.positions().data(), nullptr, byRuns ? nullptr : bodies.groups().data(), last}, row,
        {groups}, &out[row - first].x);
  }
  for (std::size_t row = first; row < end; ++row, ++out) {
    const double share = bodies.masses()[row] == 0 ? 0 : bodies.gravityScales()[row];
    *out = (plan != nullptr ? *out : world.settings.gravity) * share + Vec3{};
  }
}

}  // namespace

GravityState& gravityStateOf(WorldState& world) {
  if (!world.gravity) world.gravity = std::make_unique<GravityState>(world.bodies.memory());
  return *world.gravity;
}

Pose presentPose(const BodyArena& bodies, std::size_t row) {
  return bodies.isRigid(row) ? poseAt(bodies, row) : Pose{bodies.positions()[row]};
}

const GravityPlan* planGravity(const WorldState& world) {
  return update(world, [&](std::size_t row) { return presentPose(world.bodies, row); });
}

void planGravityFor(WorldState& world, int substep) {
  update(world, [&](std::size_t row) {
    return isMoving(world.bodies, row) ? movingPose(world, row, substep)
                                       : presentPose(world.bodies, row);
  });
}

const GravityPlan* gravityToQuery(const WorldState& world) {
  if (world.gravityFields.inOrder().empty()) return nullptr;
  return FieldListAccess::beingStepped(world.fields) ? &world.gravity->plan : planGravity(world);
}

std::uint32_t gravityGroupsOf(const BodyArena& bodies, std::size_t row) {
  const std::uint32_t own = bodies.groups()[row];
  const std::uint32_t colliding = bodies.ballTraits()[row].collisionGroups;
  return own != kAllGroups || colliding == 0 ? own : colliding;
}

const std::uint32_t* listGravityGroups(WorldState& world) {
  const BodyArena& bodies = world.bodies;
  if (!collisionGroupsMatter(world)) return bodies.groups().data();
  Column<std::uint32_t>& groups = world.gravity->groups;
  groups.reserve(grownCapacity(groups.capacity(), bodies.size()));
  groups.resize(bodies.awakeCount());
  for (std::size_t row = 0; row < groups.size(); ++row) groups[row] = gravityGroupsOf(bodies, row);
  return groups.data();
}

bool hasMovingOwners(const WorldState& world) {
  const std::vector<BodyHandle>& owners = world.gravityFields.owners();
  return std::any_of(owners.begin(), owners.end(), [&](BodyHandle owner) {
    return isMoving(world.bodies, world.bodies.rowOf(owner));
  });
}

bool hasSleepingOwners(const WorldState& world) {
  const std::vector<BodyHandle>& owners = world.gravityFields.owners();
  return std::any_of(owners.begin(), owners.end(), [&](BodyHandle owner) {
    return world.bodies.isAsleep(world.bodies.rowOf(owner));
  });
}

bool mayReachSleepers(const WorldState& world, const GravityEntry& field, const Pose& pose) {
  const BodyArena& bodies = world.bodies;
  if (bodies.awakeCount() == bodies.size()) return false;
  const Pose ownerPose = field.owner() ? presentPose(bodies, bodies.rowOf(field.owner())) : Pose{};
  Bounds bounds = reachOf(*field.definition, field.pose, ownerPose);
  bounds.include(reachOf(*field.definition, pose, ownerPose));
  return std::any_of(
      bodies.positions().begin() + bodies.awakeCount(), bodies.positions().end(),
      [&](Vec3 position) { return scalar::isWithin(bounds, scalar::spread(position)); });
}

Vec3 effectiveGravityOf(const WorldState& world, std::size_t row) {
  Vec3 gravity;
  effectiveGravities(world, gravityToQuery(world), row, row + 1, &gravity);
  return gravity;
}

std::optional<Vec3> effectiveGravityIfKnown(const WorldState& world, std::size_t row) {
  try {
    return effectiveGravityOf(world, row);
  } catch (const std::bad_alloc&) {
    return {};
  }
}

GravityWatch::GravityWatch(WorldState& world) noexcept : world_(world) {
  const BodyArena& bodies = world.bodies;
  if (world.gravity) world.gravity->sleepers.clear();
  for (std::size_t row = bodies.awakeCount(); row < bodies.size(); ++row) {
    if (!bodies.isAsleep(row)) continue;
    if (!std::exchange(watching_, true)) measure(true);
    watch(row);
  }
}

void GravityWatch::addNewSleepers(std::span<const BodyHandle> sleepers) noexcept {
  if (sleepers.empty()) return;
  measure(false);
  watching_ = true;
  for (const BodyHandle body : sleepers) watch(world_.bodies.rowOf(body));
}

void GravityWatch::watch(std::size_t row) {
  if (ranOutOfMemory_) return;
  const BodyArena& bodies = world_.bodies;
  GravityState& state = *world_.gravity;
  state.sleepers.push_back({bodies.handleAt(row), state.gravities[row - bodies.awakeCount()]});
}

void GravityWatch::measure(bool current) {
  const BodyArena& bodies = world_.bodies;
  try {
    GravityState& state = gravityStateOf(world_);
    const std::size_t most = bodies.mostSleepers();
    state.sleepers.reserve(grownCapacity(state.sleepers.capacity(), most));
    state.gravities.reserve(grownCapacity(state.gravities.capacity(), most));
    state.gravities.resize(bodies.size() - bodies.awakeCount());
    effectiveGravities(world_, current ? planGravity(world_) : &state.plan, bodies.awakeCount(),
                       bodies.size(), state.gravities.data());
  } catch (const std::bad_alloc&) {
    ranOutOfMemory_ = true;
  }
}

void GravityWatch::wakeDisturbed() noexcept {
  if (!watching_) return;
  BodyArena& bodies = world_.bodies;
  measure(true);
  if (ranOutOfMemory_) return wakeAll(bodies);

  GravityState& state = *world_.gravity;
  std::erase_if(state.sleepers, [&](const GravityState::Sleeper& sleeper) {
    if (!bodies.contains(sleeper.body) || bodies.rowOf(sleeper.body) < bodies.awakeCount())
      return true;
    return state.gravities[bodies.rowOf(sleeper.body) - bodies.awakeCount()] == sleeper.gravity;
  });
  for (const GravityState::Sleeper& sleeper : state.sleepers) wake(bodies, sleeper.body);
}

}  // namespace fieldstep::detail
