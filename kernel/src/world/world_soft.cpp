// The members of World that deal with soft bodies.

#include <string>

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/state/world_state.h"
#include "kernel/src/step/deaths.h"
#include "kernel/src/world/editing.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep {

using namespace detail;

namespace {

double defaultRadiusOf(const SoftTopology& shape) {
  if (std::holds_alternative<FilledMesh>(shape.form)) return shape.meanSpacing / 10;
  return std::max(shape.meanSpacing, shape.tetrahedra.empty() ? shape.properties.thickness : 0) / 2;
}

void addParticles(World& world, const SoftTopology& topology, const SoftBodyDef& body,
                  std::span<BodyHandle> handles) {
  const Pose pose = checkedPose(body.pose);
  requireFinite("velocity", body.velocity);
  requireFinite("angularVelocity", body.angularVelocity);
  requirePositive("particleMass", body.particleMass);
  const BodyDef shared =
      withAttributesOf(body, BodyDef{.mass = body.particleMass,
                                     .radius = body.radius.value_or(defaultRadiusOf(topology)),
                                     .contact = body.contact,
                                     .ccd = body.ccd});
  checkBody(shared);

  Vec3 sum;
  double mass = 0;
  for (std::size_t index = 0; index < handles.size(); ++index) {
    sum += topology.points[index] * topology.massOf(index);
    mass += topology.massOf(index);
  }
  const Vec3 mean = sum / mass;
  std::vector<Vec3> positions(handles.size());
  std::vector<Vec3> velocities(handles.size());
  for (std::size_t index = 0; index < handles.size(); ++index) {
    const Vec3 point = topology.points[index];
    positions[index] = pose.position + rotated(pose.rotation, point);
    velocities[index] =
        body.velocity + cross(body.angularVelocity, rotated(pose.rotation, point - mean));
  }
  world.addBodies({.positions = positions, .velocities = velocities, .masses = topology.masses},
                  shared, handles);
}

/// Returns where its pin is, or would go, and whether it has one.
std::pair<std::size_t, bool> findPin(const WorldState& world, BodyHandle particle) {
  const std::size_t row = world.bodies.rowOf(particle);
  const std::uint64_t id = world.bodies.ids()[row];
  if (!world.bodies.isSoft(row)) {
    throw ParameterError("particle",
                         "is body " + std::to_string(id) + ", which is not part of a soft body");
  }
  const SoftBodyList& list = *world.soft;
  const std::size_t place = list.firstPinFrom(id);
  return {place, place < list.pins.size() && list.pins[place].particleId == id};
}

void replacePin(WorldState& world, BodyHandle particle, const std::optional<Pin>& pin) {
  const auto [place, isHeld] = findPin(world, particle);
  std::vector<Pin>& pins = world.soft.edit().pins;
  if (!isHeld && !pin) return;
  if (pin && pin->body && !(isHeld && pins[place].body == pin->body)) {
    auto& attachments = world.soft.edit().attachments;
    attachments.clear();
    attachments.reserve(grownCapacity(attachments.capacity(), pins.size() + 2));
  }
  auto at = pins.begin() + static_cast<std::ptrdiff_t>(place);
  if (!isHeld) at = pins.insert(at, Pin{});

  const std::uint64_t id = world.bodies.ids()[world.bodies.rowOf(particle)];
  const bool isSame =
      isHeld && pin &&
      std::tie(at->body, at->point, at->velocity) == std::tie(pin->body, pin->point, pin->velocity);
  if (isSame) return;  // A host may set it in every frame.
  if (at->body) wake(world.bodies, at->body);
  wake(world.bodies, particle);
  if (pin) {
    *at = {id, particle, pin->body, pin->point, pin->velocity};
  } else {
    pins.erase(at);
  }
}

}  // namespace

SoftBodyHandle World::addSoftBody(const SoftShape& shape, const SoftBodyDef& body) {
  WorldState& world = edit();
  contactStateOf(world);
  SoftBodyList& list = world.soft.edit();
  list.slots.reserveMore(1);
  list.inOrder.reserve(grownCapacity(list.inOrder.capacity(), list.inOrder.size() + 1));
  const auto particles = std::make_shared<std::vector<BodyHandle>>(shape.points().size());
  world.bodies.admitSoftParticles(particles->size());
  inStandardFloatMode([&] { addParticles(*this, SoftTopology::of(shape), body, *particles); });

  // Nothing below can fail.
  const std::uint32_t slot = list.slots.acquire(list.inOrder.size());
  for (const BodyHandle particle : *particles) world.bodies.makeSoft(rowOf(particle), slot);
  list.inOrder.push_back(
      {shape, particles, bodyId(particles->front()), slot, body.selfCollision, body.tethers});
  return list.slots.handleAt<SoftBodyHandle>(slot);
}

void World::removeSoftBody(SoftBodyHandle body) {
  WorldState& world = edit();
  const std::size_t index = world.soft->indexOf(body);
  SoftBodyList& list = world.soft.edit();
  inStandardFloatMode([&] { detail::removeBodies(world, *list.inOrder[index].particles); });
  eraseInOrder(list.inOrder, list.slots, index);
}

bool World::hasSoftBody(SoftBodyHandle body) const { return read().soft->slots.contains(body); }

std::vector<SoftBodyHandle> World::softBodies() const {
  const SoftBodyList& list = *read().soft;
  std::vector<SoftBodyHandle> handles;
  handles.reserve(list.inOrder.size());
  for (const auto& entry : list.inOrder)
    handles.push_back(list.slots.handleAt<SoftBodyHandle>(entry.slot));
  return handles;
}

SoftShape World::softShape(SoftBodyHandle body) const {
  const SoftBodyList& list = *read().soft;
  return list.inOrder[list.indexOf(body)].shape;
}

std::span<const BodyHandle> World::particles(SoftBodyHandle body) const {
  const SoftBodyList& list = *read().soft;
  return *list.inOrder[list.indexOf(body)].particles;
}

SoftBodyHandle World::softBodyOf(BodyHandle body) const {
  const std::size_t row = rowOf(body);
  if (!read().bodies.isSoft(row)) return {};
  return read().soft->slots.handleAt<SoftBodyHandle>(read().bodies.softSlotOf(row));
}

std::span<const std::uint32_t> World::tornLinks(SoftBodyHandle body) const {
  const SoftBodyList& list = *read().soft;
  return list.inOrder[list.indexOf(body)].tornLinks();
}

void World::tearEvents(std::vector<TearEvent>& events) const { events = read().soft->tears; }

void World::pin(BodyHandle particle, Vec3 point, Vec3 velocity) {
  requireFinite("point", point);
  requireFinite("velocity", velocity);
  inStandardFloatMode(
      [&] { replacePin(edit(), particle, Pin{.point = point, .velocity = velocity}); });
}

void World::attach(BodyHandle particle, BodyHandle body) {
  WorldState& world = edit();
  if (softBodyOf(body)) {
    throw ParameterError("body",
                         std::to_string(bodyId(body)) +
                             " is a soft body's particle, to which nothing can be attached");
  }
  inStandardFloatMode([&] {
    const Pose frame = isRigid(body) ? pose(body) : Pose{position(body)};
    const Vec3 point = rotated(inverseOf(frame.rotation), position(particle) - frame.position);
    requireFinite("the particle's offset", point);
    replacePin(world, particle, Pin{.body = body, .point = point});
  });
}

void World::release(BodyHandle particle) { replacePin(edit(), particle, std::nullopt); }

bool World::isHeld(BodyHandle particle) const { return findPin(read(), particle).second; }

}  // namespace fieldstep
