#include "cli/src/field_costs.h"

#include <algorithm>

#include "cli/src/pacer.h"
#include "fields/src/field_entries.h"
#include "fieldstep/error.h"
#include "fieldstep/snapshot.h"
#include "kernel/src/state/pair_force_list.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::cli {
namespace {

constexpr std::size_t kFewestRounds = 5;
/// Enough for the clock to resolve, and few enough that bodies stay about where they are.
constexpr std::size_t kBodyStepsPerTurn = 100'000;
constexpr std::size_t kMostStepsPerTurn = 16;

using Samples = std::vector<double>;

/// Some of a scene's fields.
struct FieldChoice {
  std::vector<FieldHandle> forces{};
  std::vector<GravityField> gravities{};
  std::vector<PairForce> pairForces{};
};

World freeParticlesOf(const World& world) {
  World free(world.settings());
  free.setTime(world.time());
  for (const BodyHandle body : world.bodies()) {
    if (world.isSleeping(body)) continue;
    if (world.type(body) != BodyType::Dynamic) continue;
    BodyDef own = world.body(body);
    own.contact.collisionMask = 0;  // Formulas may read its radius.
    const BodyHandle copy = free.addBody(own);
    for (const std::string& name : world.attributeNames())
      free.setAttribute(copy, name, world.attribute(body, name));
  }
  free.fields() = world.fields();
  for (std::size_t index = 0; index < free.fields().size(); ++index) {
    const FieldHandle field = free.fields().handleAt(index);
    free.fields().setEnabled(field, false);
    free.fields().setTimeWindow(field, FieldOptions{}.startTime, FieldOptions{}.stopTime);
  }
  return free;
}

/// Fixed where its owner now holds it.
GravityField withoutOwner(GravityField field, const World& world) {
  if (!field.owner) return field;
  const Pose frame =
      world.isRigid(field.owner) ? world.pose(field.owner) : Pose{world.position(field.owner)};
  const Pose pose = detail::composed(frame, Pose{field.position, field.rotation});
  field.position = pose.position;
  field.rotation = pose.rotation;
  for (Collider& collider : field.colliders)
    collider.offset = detail::composed(frame, collider.offset);
  field.owner = {};
  return field;
}

template <class Handle>
std::string keyOf(const std::string& table, const std::map<std::string, Handle>& names,
                  Handle handle, std::size_t index) {
  const auto named = std::find_if(names.begin(), names.end(),
                                  [&](const auto& entry) { return entry.second == handle; });
  return table + '.' + (named != names.end() ? named->first : std::to_string(index));
}

/// Appends a row to `fields` and a choice to `choices` for each field, and returns them all.
FieldChoice listFields(const Scene& scene, std::vector<FieldCost>& fields,
                       std::vector<FieldChoice>& choices) {
  FieldChoice all;
  const FieldList& forces = scene.world.fields();
  for (std::size_t index = 0; index < forces.size(); ++index) {
    const FieldHandle field = forces.handleAt(index);
    if (!forces.options(field).enabled) continue;
    fields.push_back(
        {keyOf("field", scene.namedFields, field, index),
         std::string(detail::FieldListAccess::inside(forces).inOrder[index].field.kindName())});
    choices.push_back({.forces = {all.forces.emplace_back(field)}});
  }
  const std::vector<GravityHandle> gravities = scene.world.gravityFields();
  for (std::size_t index = 0; index < gravities.size(); ++index) {
    const GravityField field =
        withoutOwner(scene.world.gravityField(gravities[index]), scene.world);
    if (!field.enabled) continue;
    fields.push_back(
        {keyOf("gravity_field", scene.namedGravityFields, gravities[index], index), "gravity"});
    choices.push_back({.gravities = {all.gravities.emplace_back(field)}});
  }
  const std::vector<PairForceHandle> pairForces = scene.world.pairForces();
  for (std::size_t index = 0; index < pairForces.size(); ++index) {
    const PairForce& force = scene.world.pairForce(pairForces[index]);
    if (!force.enabled) continue;
    fields.push_back({keyOf("pair_force", scene.namedPairForces, pairForces[index], index),
                      std::string(detail::kPairKindNames[static_cast<std::size_t>(force.kind)])});
    choices.push_back({.pairForces = {all.pairForces.emplace_back(force)}});
  }
  return all;
}

/// Times a world again and again from the state that it was given in.
class Turns {
 public:
  Turns(World& world, std::size_t bodies)
      : world_(world),
        bodies_(bodies),
        steps_(std::clamp<std::size_t>(kBodyStepsPerTurn / bodies, 1, kMostStepsPerTurn)) {
    world.saveSnapshot(start_);
  }

  /// With these fields beside its own.
  double take(const FieldChoice& choice = {}) {
    world_.restoreSnapshot(start_);
    for (const FieldHandle field : choice.forces) world_.fields().setEnabled(field, true);
    for (const GravityField& field : choice.gravities) world_.addGravityField(field);
    for (const PairForce& force : choice.pairForces) world_.addPairForce(force);
    world_.step();  // This one plans, and fills the caches.
    const Stopwatch watch;
    for (std::size_t step = 0; step < steps_; ++step) world_.step();
    return watch.seconds() * 1e9 / static_cast<double>(steps_ * bodies_);
  }

 private:
  World& world_;
  Snapshot start_;
  std::size_t bodies_;
  std::size_t steps_;
};

Cost costOf(Samples samples) {
  std::sort(samples.begin(), samples.end());
  // Noise can take a small difference below zero.
  const auto at = [&](std::size_t index) { return std::max(samples[index], 0.0); };
  const std::size_t quarter = samples.size() / 4;
  return {at(samples.size() / 2), at(quarter), at(samples.size() - 1 - quarter)};
}

}  // namespace

FieldCosts measureFieldCosts(Scene& scene, const std::shared_ptr<Executor>& executor,
                             double seconds) {
  World free = freeParticlesOf(scene.world);
  FieldCosts costs{.bodies = free.bodyCount()};
  if (costs.bodies == 0) {
    throw Error(ErrorCode::InvalidState,
                "no body is awake after " + std::to_string(scene.world.stepCount()) +
                    " steps, so there is nothing to time; choose another moment with --steps");
  }
  free.setExecutor(executor);
  scene.world.setExecutor(executor);
  std::vector<FieldChoice> choices;
  const FieldChoice all = listFields(scene, costs.fields, choices);
  choices.push_back(all);

  Turns sceneTurns(scene.world, costs.bodies);
  Turns freeTurns(free, costs.bodies);
  Samples whole;
  Samples bare;
  std::vector<Samples> added(choices.size());
  for (const Stopwatch watch; costs.rounds < kFewestRounds || watch.seconds() < seconds;
       ++costs.rounds) {
    whole.push_back(sceneTurns.take());
    bare.push_back(freeTurns.take());
    for (std::size_t index = 0; index < choices.size(); ++index) {
      added[index].push_back(freeTurns.take(choices[index]) - bare.back());
    }
  }

  costs.wholeStep = costOf(whole);
  costs.withoutFields = costOf(bare);
  if (!costs.fields.empty()) costs.allFields = costOf(added.back());
  for (std::size_t index = 0; index < costs.fields.size(); ++index) {
    costs.fields[index].added = costOf(added[index]);
  }
  return costs;
}

}  // namespace fieldstep::cli
