#include "fieldstep/world.h"

#include <algorithm>
#include <utility>

#include "fields/src/field_entries.h"
#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/motion/lent_fields.h"
#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/motion/simd/sampling_time.h"
#include "kernel/src/pairs/pair_forces.h"
#include "kernel/src/persist/state_hash.h"
#include "kernel/src/state/failure.h"
#include "kernel/src/step/births.h"
#include "kernel/src/step/deaths.h"
#include "kernel/src/step/substep_watch.h"
#include "kernel/src/world/advance.h"
#include "kernel/src/world/editing.h"
#include "kernel/src/world/teleport.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

/// Wakes a sleeper if that changes the gravity which it takes.
template <class A>
void storeAttribute(WorldState& world, BodyHandle body, ValueOf<A> value) {
  inStandardFloatMode([&] {
    wakingIfGravityChanges(world, body, [&] {
      A::check(value);
      world.bodies.store<A>(world.bodies.rowOf(body), value);
    });
  });
}

}  // namespace

WorldState::WorldState(const WorldSettings& initial, std::pmr::memory_resource& memory)
    : WorldData(initial, memory),
      plan(memory),
      motionAtStart(memory),
      rowsById(memory),
      wrappedPositions(memory) {}
WorldState::~WorldState() = default;

void detail::refuseSoftParticle(const BodyArena& bodies, BodyHandle body, const char* action) {
  const std::size_t row = bodies.rowOf(body);
  if (!bodies.isSoft(row)) return;
  throw ParameterError("body", std::to_string(bodies.ids()[row]) +
                                   " is a particle of a soft body, and cannot " + action +
                                   " alone");
}

World::World(const WorldSettings& settings, std::pmr::memory_resource& memory)
    : state_(std::make_shared<WorldState>(settings, memory)) {
  checkSettings(settings);
}

World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

const WorldState& World::read() const {
  if (!state_) throw Error(ErrorCode::InvalidState, "this world was moved from");
  return *state_;
}

WorldState& World::edit() {
  if (FieldListAccess::beingStepped(read().fields)) {
    throw Error(ErrorCode::InvalidState, "a world cannot change while it is stepping");
  }
  return *state_;
}

WorldSettings World::settings() const { return read().settings; }

void World::setSettings(const WorldSettings& settings) {
  WorldState& world = edit();
  checkSettings(settings);
  inStandardFloatMode([&] {
    world.pairForces->checkWraps(settings.periodic);
    if (settings.dt != world.settings.dt) {
      world.clock = {.origin = time()};
      forgetFieldTotals(world);
    }
    const bool rewraps = settings.periodic != world.settings.periodic;
    if (settings.sleep != world.settings.sleep || rewraps) wakeAll(world.bodies);
    if (rewraps && world.bodies.crossings().varies())
      std::ranges::fill(world.bodies.editCrossings(), Vec3{});
    if (settings.gravity != world.settings.gravity) {
      wakingDisturbed(world, [&] { world.settings.gravity = settings.gravity; });
    }
  });
  world.settings = settings;
}

void World::setExecutor(std::shared_ptr<Executor> executor) {
  if (!executor) throw ParameterError("executor", "is a null pointer");
  edit().executor = std::move(executor);
}

FieldList& World::fields() {
  read();
  return state_->fields;
}

const FieldList& World::fields() const { return read().fields; }

Unsubscribe World::onBeforeStep(std::function<void(World&)> hook) {
  WorldState& world = edit();
  if (!world.hooks) world.hooks = std::make_shared<Listeners<World&>>();
  return world.hooks->add(world.hooks, "hook",
                          std::make_shared<Listeners<World&>::Function>(std::move(hook)));
}

void World::advance(std::uint64_t steps) {
  inStandardFloatMode([&] { advanceWorld(*this, steps); });
}

std::uint64_t World::advanceUntil(std::uint64_t steps, const std::atomic<bool>& stop) {
  return inStandardFloatMode([&] { return advanceWorldUntil(*this, steps, stop); });
}

std::uint64_t World::stepCount() const { return read().stepCount; }

int World::substepsTaken() const {
  const WorldState& world = read();
  return world.stepCount == 0 ? 0 : world.settings.substeps + world.extraSubsteps;
}

double World::time() const {
  return inStandardFloatMode([&] { return read().time(); });
}

void World::setTime(double time) {
  requireFinite("time", time);
  WorldState& world = edit();
  inStandardFloatMode([&] {
    world.bodies.shiftBirths(time - world.time());
    if (world.emitters) world.emitters.edit().lives.shift(time - world.time());
  });
  world.clock = {.origin = time};
  forgetFieldTotals(*state_);
}

std::optional<StepFailure> World::failure() const { return currentFailure(read()); }

std::uint64_t World::stateHash() const {
  return inStandardFloatMode([&] { return hashState(read()); });
}

void World::reserve(std::size_t bodyCount) { edit().bodies.reserve(bodyCount); }

BodyHandle World::addBody(const BodyDef& body) {
  BodyHandle handle;
  const std::span position(&body.position, 1);
  addBodies({.positions = position}, body, {&handle, 1});
  return handle;
}

void World::addBodies(const BodyArrays& bodies, const BodyDef& shared,
                      std::span<BodyHandle> handles) {
  WorldState& world = edit();
  inStandardFloatMode([&] {
    checkLengths(bodies);
    for (const AttributeArray& one : bodies.attributes) requireFreeName("attributes", one.name);
    const double widest = bodies.radii.empty()
                              ? shared.radius
                              : *std::max_element(bodies.radii.begin(), bodies.radii.end());
    if (!bodies.positions.empty() && widest > 0) admitParticle(world, {}, widest, shared.contact);
    world.bodies.add(bodies, shared, handles, time());
  });
}

void World::removeBody(BodyHandle body) { removeBodies({&body, 1}); }

void World::removeBodies(std::span<const BodyHandle> bodies) {
  WorldState& world = edit();
  for (const BodyHandle body : bodies) refuseSoftParticle(world.bodies, body, "be removed");
  inStandardFloatMode([&] { detail::removeBodies(world, bodies); });
}

std::size_t World::bodyCount() const { return read().bodies.size(); }
bool World::contains(BodyHandle body) const { return read().bodies.contains(body); }

std::vector<BodyHandle> World::bodies() const {
  const BodyArena& arena = read().bodies;
  std::vector<std::uint32_t> rows(arena.size());
  arena.sortRowsById(rows);
  std::vector<BodyHandle> handles;
  handles.reserve(rows.size());
  for (const std::uint32_t row : rows) handles.push_back(arena.handleAt(row));
  return handles;
}

std::uint64_t World::bodyId(BodyHandle body) const { return read().bodies.ids()[rowOf(body)]; }

BodyDef World::body(BodyHandle body) const { return read().bodies.definitionAt(rowOf(body)); }

Vec3 World::position(BodyHandle body) const { return positions()[rowOf(body)]; }
Vec3 World::velocity(BodyHandle body) const { return velocities()[rowOf(body)]; }

void World::setPosition(BodyHandle body, Vec3 position) {
  WorldState& world = edit();
  inStandardFloatMode([&] {
    const Riders riders(world, body, position);
    movingBody(world, body, [&] { world.bodies.setPosition(world.bodies.rowOf(body), position); });
    detail::wake(world.bodies, body);
    riders.follow(world);
  });
}

void World::setVelocity(BodyHandle body, Vec3 velocity) {
  BodyArena& bodies = edit().bodies;
  inStandardFloatMode([&] {
    const std::size_t row = bodies.rowOf(body);
    checkVelocity("velocity", bodies.typeOf(row), velocity);
    bodies.velocities().set(row, velocity);
    if (bodies.typeOf(row) == BodyType::KinematicVelocity) bodies.notePlaced(row);
    detail::wake(bodies, body);
  });
}

void World::setMass(BodyHandle body, double mass) {
  const std::size_t row = rowOf(body);
  if (!read().bodies.isSolid(row) || read().bodies.masses()[row] == 0)
    return storeAttribute<detail::attribute::Mass>(edit(), body, mass);
  inStandardFloatMode([&] {
    detail::attribute::Mass::check(mass);
    const auto [old, center, inertia] = rigidBody(body).massProperties;
    const double ratio = mass / old;
    setMassProperties(body,
                      {mass, center, {inertia.x * ratio, inertia.y * ratio, inertia.z * ratio}});
  });
}

void World::setLinearDamping(BodyHandle body, double linearDamping) {
  storeAttribute<detail::attribute::LinearDamping>(edit(), body, linearDamping);
}

void World::setGravityScale(BodyHandle body, double gravityScale) {
  storeAttribute<detail::attribute::GravityScale>(edit(), body, gravityScale);
}

void World::setGroups(BodyHandle body, std::uint32_t groups) {
  storeAttribute<detail::attribute::Groups>(edit(), body, groups);
}

void World::applyForce(BodyHandle body, Vec3 force) {
  WorldState& world = edit();
  inStandardFloatMode([&] {
    world.bodies.queueForce(world.bodies.rowOf(body), force);
    wakeForLoad(world, body, {force});
  });
}

Vec3 World::queuedForce(BodyHandle body) const { return read().bodies.queuedForces()[rowOf(body)]; }

Vec3View World::positions() const { return read().bodies.positions(); }
Vec3View World::velocities() const { return read().bodies.velocities(); }
std::size_t World::rowOf(BodyHandle body) const { return read().bodies.rowOf(body); }

BodyHandle World::bodyAtRow(std::size_t row) const {
  checkIndex("row", row, bodyCount());
  return read().bodies.handleAt(row);
}

}  // namespace fieldstep
