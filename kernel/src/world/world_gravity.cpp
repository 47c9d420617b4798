// The members of World that deal with gravity.

#include <algorithm>
#include <cmath>
#include <string>

#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/state/world_state.h"
#include "kernel/src/world/editing.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep {

using namespace detail;

namespace {

template <class Edit>
void editFields(WorldState& world, Edit edit) {
  inStandardFloatMode([&] {
    gravityStateOf(world);
    wakingDisturbed(world, [&] { edit(world.gravityFields); });
  });
}

/// For the edits that may be made to every field in every step, and so must be cheap.
template <class Edit>
void moveOrSwitch(WorldState& world, GravityHandle field, const std::optional<Pose>& pose,
                  Edit edit) {
  inStandardFloatMode([&] {
    const GravityEntry& entry = world.gravityFields.at(field);
    if (mayReachSleepers(world, entry, pose ? checkedPose(*pose) : entry.pose))
      return editFields(world, edit);
    edit(world.gravityFields);
  });
}

void checkOwner(const WorldState& world, const GravityField& field) {
  if (field.owner != BodyHandle{}) world.bodies.rowOf(field.owner);
}

bool hasDirection(Vec3 vector) { return isFinite(vector) && vector != Vec3{}; }

}  // namespace

void detail::findGravityAt(const WorldState& world, Vec3View points, MutableVec3View gravities,
                           std::uint32_t groups) {
  const GravityPlan* plan = gravityToQuery(world);
  activeGravityKernels().gravityAt(
      plan != nullptr ? plan->program() : GravityProgram{world.settings.gravity},
      {.positions = points.data(), .count = points.size()}, 0,
      {.sharedGroups = groups, .areBodies = false}, gravities.data());
}

Vec3 detail::upAgainst(const WorldState& world, Vec3 gravity) {
  for (const Vec3 one : {gravity, world.settings.gravity}) {
    if (hasDirection(one)) return Vec3{} - unitVector("gravity", one);
  }
  return {0, 1, 0};
}

void World::setGravity(Vec3 gravity) {
  WorldSettings changed = settings();
  changed.gravity = gravity;
  setSettings(changed);
}

GravityHandle World::addGravityField(const GravityField& field) {
  checkOwner(read(), field);
  GravityHandle handle;
  editFields(edit(), [&](GravityList& list) { handle = list.add(field); });
  return handle;
}

void World::removeGravityField(GravityHandle field) {
  editFields(edit(), [&](GravityList& list) { list.remove(field); });
}

bool World::hasGravityField(GravityHandle field) const {
  return read().gravityFields.contains(field);
}

std::vector<GravityHandle> World::gravityFields() const { return read().gravityFields.handles(); }

GravityField World::gravityField(GravityHandle field) const {
  return read().gravityFields.at(field).field();
}

void World::setGravityField(GravityHandle field, const GravityField& definition) {
  checkOwner(read(), definition);
  editFields(edit(), [&](GravityList& list) { list.set(field, definition); });
}

void World::setGravityFieldEnabled(GravityHandle field, bool enabled) {
  moveOrSwitch(edit(), field, {}, [&](GravityList& list) { list.setEnabled(field, enabled); });
}

void World::setGravityFieldPose(GravityHandle field, const Pose& pose) {
  moveOrSwitch(edit(), field, pose, [&](GravityList& list) { list.setPose(field, pose); });
}

Vec3 World::gravityAt(Vec3 point, std::uint32_t groups) const {
  requireFinite("point", point);
  Vec3 gravity;
  gravityAt({&point.x, 1}, {&gravity.x, 1}, groups);
  return gravity;
}

void World::gravityAt(Vec3View points, MutableVec3View gravities, std::uint32_t groups) const {
  const WorldState& world = read();
  if (gravities.size() != points.size()) {
    throw ParameterError("gravities", "has room for " + std::to_string(gravities.size()) +
                                          ", but there are " + std::to_string(points.size()) +
                                          " points");
  }
  checkOutput("points", points, {});
  checkOutput("gravities", gravities, numbersOf(points));
  inStandardFloatMode([&] { findGravityAt(world, points, gravities, groups); });
}

Vec3 World::upAt(Vec3 point, std::uint32_t groups) const {
  const Vec3 gravity = gravityAt(point, groups);
  return inStandardFloatMode([&] { return upAgainst(read(), gravity); });
}

std::vector<GravityTerm> World::gravityFieldsAt(Vec3 point, std::uint32_t groups) const {
  requireFinite("point", point);
  return inStandardFloatMode([&] {
    const GravityPlan* plan = gravityToQuery(read());
    return plan != nullptr ? plan->termsAt(point, groups) : std::vector<GravityTerm>();
  });
}

double World::potentialEnergy(BodyHandle body) const {
  const WorldState& world = read();
  const BodyArena& bodies = world.bodies;
  const std::size_t row = bodies.rowOf(body);
  return inStandardFloatMode([&] {
    const SampledBody sampled = sampledBodyAt(bodies, row);
    const GravityPlan* plan = gravityToQuery(world);
    const double perKilogram =
        plan != nullptr ? plan->potentialAt(sampled.position, gravityGroupsOf(bodies, row), row)
                        : -dot(world.settings.gravity, sampled.position);
    return sampled.mass * bodies.gravityScales()[row] * perKilogram +
           potentialEnergyOf(sampled, FieldListAccess::inside(world.fields), time());
  });
}

Vec3 World::effectiveGravity(BodyHandle body) const {
  return inStandardFloatMode([&] { return effectiveGravityOf(read(), rowOf(body)); });
}

Vec3 World::orbitVelocity(Vec3 point, Vec3 center, Vec3 axis) const {
  requireFinite("center", center);
  return inStandardFloatMode([&] {
    const Vec3 gravity = gravityAt(point);
    const Vec3 about = unitVector("axis", axis);
    const Vec3 outward = point - center;
    const double squaredSpeed = -dot(gravity, outward);
    if (!(squaredSpeed > 0) || !hasDirection(outward)) return Vec3{};

    const Vec3 radial = unitVector("point", outward);
    const Vec3 candidates[] = {about, {1, 0, 0}, {0, 0, 1}};
    const Vec3 pole =
        *std::find_if_not(std::begin(candidates), std::end(candidates),
                          [&](Vec3 candidate) { return areParallel(candidate, radial); });
    return unitVector("axis", cross(pole, radial)) * std::sqrt(squaredSpeed) + Vec3{};
  });
}

}  // namespace fieldstep
