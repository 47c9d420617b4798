// What a PhysicsWorld adds to the kernel's snapshots and state hash. docs/snapshots.md gives the
// layout, which is frozen.

#include <algorithm>
#include <string>

#include "facade/src/commands.h"
#include "facade/src/contacts.h"
#include "geometry/src/collider_checks.h"
#include "kernel/src/state/contact_data.h"
#include "kernel/src/state/hash_bytes.h"
#include "layouts/src/bytes.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

void streamPool(ByteWriter& out, const std::vector<PointLoad>& pool) {
  out.counted<PointLoad>(pool);
}

void streamPool(ByteReader& in, std::vector<PointLoad>& pool) {
  in.array(pool, in.read<std::uint64_t>());
}

template <class Stream, class Properties>
void streamProperties(Stream& stream, Properties& own) {
  stream(own.type, own.center, own.centerPinned, own.linearDamping, own.angularDamping,
         own.gravityScale, own.ccdMode, own.groups, own.dirty);
  stream.optional(own.mass);
  stream.optional(own.derivedMass);
  stream.optional(own.tensor);
  stream.optional(own.ccdPredictionDistance);
}

template <class Stream, class Queue>
void streamCommands(Stream& stream, Queue& commands) {
  stream(commands.force, commands.torque, commands.impulse, commands.angularImpulse);
  stream.optional(commands.sleep);
  streamPool(stream, commands.pointForces);
  streamPool(stream, commands.pointImpulses);
}

/// Whether the body is in several worlds and shows this world's state, which fields then sample.
bool showsAmongSeveral(const Registration& in) {
  return in.body->registrations.size() > 1 && in.body->registrations.front() == &in;
}

void writeProperties(ByteWriter& out, const PhysicsState& world) {
  const LocalPlane plane = world.plane.plane();
  out(world.dimension, plane.origin, plane.normal, *plane.xAxis);
  for (const Registration& in : world.inOrder) {
    out(in.handle, in.inPlane);
    streamProperties(out, in.body->properties);
  }
}

void writeCommands(ByteWriter& out, PhysicsState& world) {
  world.sortAttended();
  for (const Registration* in : world.attended) {
    if (in->body->commands.empty() && !showsAmongSeveral(*in)) continue;
    out(in->handle, showsAmongSeveral(*in));
    streamCommands(out, in->body->commands);
  }
}

/// Reuses the section's room.
template <class Write>
void rewrite(std::vector<std::byte>& section, Write write) {
  ByteWriter out{std::move(section)};
  out.bytes.clear();
  write(out);
  section = std::move(out.bytes);
}

struct SavedBody {
  BodyHandle handle;
  bool inPlane = false;
  BodyProperties properties;
};

SavedBody readBody(ByteReader& in) {
  SavedBody saved;
  in(saved.handle, saved.inPlane);
  streamProperties(in, saved.properties);
  return saved;
}

/// Returns a reader that stands at the first body.
ByteReader openProperties(const SnapshotData& saved, const PhysicsState& world) {
  if (saved.objects.properties.empty()) refuseSnapshot("is of a kernel World, not a PhysicsWorld");
  ByteReader in(saved.objects.properties);
  if (in.read<Dimension>() != world.dimension) refuseSnapshot("is of a world of another dimension");
  const LocalPlane plane = world.plane.plane();
  for (const Vec3 own : {plane.origin, plane.normal, *plane.xAxis}) {
    if (in.read<Vec3>() != own) refuseSnapshot("is of a world with another local plane");
  }
  return in;
}

using NodeColliders = std::vector<std::pair<NodeState*, std::vector<Collider>>>;

/// Adds the node and its saved colliders to `changed`, if they differ from its current ones.
void noteColliders(const Registration& own, std::span<const Collider> saved,
                   NodeColliders& changed) {
  // Snapshots share unchanged lists.
  if (own.handle && saved.data() == kernelCollidersOf(own).data()) return;
  if (!own.world->isNative) refuseSnapshot("has colliders, which only the native solver restores");
  for (const Collider& collider : saved) checkFits(collider, own.world->dimension);
  std::vector<Collider> colliders(saved.begin(), saved.end());
  if (saved.empty()) {  // The saved node had only mass-only colliders, if any.
    colliders = own.body->node->colliders;
    std::erase_if(colliders, [](const Collider& one) { return meetsAnything(one.contact); });
  }
  changed.emplace_back(own.body->node, std::move(colliders));
}

std::size_t softParticlesIn(const SnapshotData& saved) {
  std::size_t count = 0;
  for (const auto& soft : saved.soft->inOrder) count += soft.particles->size();
  return count;
}

void checkHoldsParts(const SnapshotData& saved, const PhysicsState& world) {
  if (!saved.joints->empty() && !world.solver->supportsJoints())
    refuseSnapshot("has joints, which this world's solver does not hold");
  if (!saved.soft->inOrder.empty() && (!world.isNative || world.dimension == Dimension::Two))
    refuseSnapshot("has soft bodies, which need the native solver and three dimensions");
}

void checkSameBodies(const SnapshotData& saved, const PhysicsState& world, NodeColliders& changed) {
  ByteReader in = openProperties(saved, world);
  const auto refuseBody = [](std::uint64_t id, const char* before, const char* after) {
    refuseSnapshot(before + std::to_string(id) + after);
  };
  auto own = world.inOrder.begin();
  for (std::size_t left = saved.bodies.size() - softParticlesIn(saved); left > 0; --left, ++own) {
    const SavedBody body = readBody(in);
    const std::size_t row = saved.bodies.rowOf(body.handle);
    const std::uint64_t id = saved.bodies.ids()[row];
    if (own == world.inOrder.end() || own->id > id)
      refuseBody(id, "has body ", ", which this world lacks");
    if (own->id < id) break;
    if (own->inPlane != body.inPlane) refuseBody(id, "has body ", " in another space");

    const BodyProperties& properties = body.properties;
    requireIntact(saved.bodies.isRigid(row) && properties.dirty < 2 * kCcdDirty, "bodies");
    checkMassFor(properties.type, properties.mass);
    checkMassFor(BodyType::Dynamic, properties.derivedMass);
    checkDistribution(properties);
    checkDistribution(properties, world.dimension);
    checkCcdMode(properties.ccdMode);
    requirePositive("ccdPredictionDistance", properties.ccdPredictionDistance.value_or(1));
    noteColliders(*own, collidersOf(saved, body.handle), changed);
  }
  if (own != world.inOrder.end()) refuseBody(own->id, "lacks body ", ", which this world has");
  requireIntact(in.atEnd(), "lengths");
  requireIntact(saved.emitters->inOrder.empty() && saved.sinks->inOrder.empty(), "emitters");
}

/// The body with that id, or null. `hint` is its likely handle, which a rollback may have changed.
const Registration* registrationWithId(const PhysicsState& world, std::uint64_t id,
                                       BodyHandle hint) {
  if (const Registration* own = world.presentAt(hint); own != nullptr && own->id == id) return own;
  const auto found = std::find_if(world.inOrder.begin(), world.inOrder.end(),
                                  [&](const Registration& own) { return own.id == id; });
  return found != world.inOrder.end() ? &*found : nullptr;
}

/// Checks the snapshot's commands, and reserves room for them in the bodies.
void admitCommands(const SnapshotData& saved, PhysicsState& world, bool isRegrouping) {
  Commands& scratch = world.spareCommands;
  for (ByteReader in(saved.objects.commands); !in.atEnd();) {
    const auto handle = in.read<BodyHandle>();
    const std::uint64_t id = saved.bodies.ids()[saved.bodies.rowOf(handle)];
    requireIntact(saved.bodies.isRigid(saved.bodies.rowOf(handle)), "commands");
    in.read<bool>();
    streamCommands(in, scratch);
    requireIntact(!scratch.sleep || scratch.sleep == SleepCommand::Wake ||
                      scratch.sleep == SleepCommand::Sleep,
                  "commands");
    if (scratch.pointForces.empty() && scratch.pointImpulses.empty()) continue;
    const Registration* own = registrationWithId(world, id, isRegrouping ? BodyHandle{} : handle);
    requireIntact(own != nullptr, "commands");
    own->body->commands.pointForces.reserve(scratch.pointForces.size());
    own->body->commands.pointImpulses.reserve(scratch.pointImpulses.size());
  }
}

/// Call it after the kernel is restored, when the kernel's handles are the snapshot's.
void restoreProperties(const SnapshotData& saved, PhysicsState& world) {
  ByteReader in = openProperties(saved, world);
  for (Registration& own : world.inOrder) {
    const SavedBody body = readBody(in);
    own.handle = body.handle;
    world.bySlot[body.handle.index] = &own;
    world.events.noteListener(own);
    NodeState& node = *own.body->node;
    if (own.body->properties.type != body.properties.type &&
        node.authority == TransformAuthority::Physics) {
      node.pose = poseIn(own);  // Under the restored type, the node may stop following.
    }
    own.body->properties = body.properties;
    notePropertyChange(*own.body);
  }
  if (saved.objects.stamp != Stamp{}) world.stamp = saved.objects.stamp;
}

void restoreCommands(const SnapshotData& saved, PhysicsState& world) {
  for (Registration* own : world.attended) own->body->commands.clear();
  for (ByteReader in(saved.objects.commands); !in.atEnd();) {
    Registration& own = *world.bySlot[in.read<BodyHandle>().index];
    if (in.read<bool>()) bringToFront(own);
    streamCommands(in, own.body->commands);
    attend(*own.body);
  }
  // Since the save, a body may have been disposed, or have joined or left another world.
  for (Registration* own : world.attended) {
    const Load load = arenaLoadOf(*own);
    storeInArena(*own, {});
    requeueLoad(*own->body, load);
    if (own->body->disposed) dropCommands(*own->body);
  }
}

void requireSnapshots(const PhysicsState& world) {
  requireIdle(world);
  if (!world.solver->supportsSnapshots()) refuseForSolver(world, "snapshots");
}

}  // namespace

void PhysicsWorld::saveSnapshot(Snapshot& snapshot) const {
  PhysicsState& world = FacadeAccess::inside(*this);
  requireSnapshots(world);
  ObjectSections& objects = SnapshotAccess::save(world.store, snapshot).objects;
  try {
    if (!objects.present) objects.present = std::make_shared<SavedObjects>();
    // Another solver could refuse a body that returns, when it is too late to refuse the snapshot.
    *objects.present = {world.isNative ? world.rosters.current(world) : nullptr, newSerial()};
    if (objects.stamp != world.stamp) {
      rewrite(objects.properties, [&](ByteWriter& out) { writeProperties(out, world); });
    }
    objects.stamp = world.stamp;
    inStandardFloatMode(
        [&] { rewrite(objects.commands, [&](ByteWriter& out) { writeCommands(out, world); }); });
  } catch (...) {
    snapshot = {};  // A partial snapshot would pass for a complete one.
    throw;
  }
}

void PhysicsWorld::restoreSnapshot(const Snapshot& snapshot) {
  PhysicsState& world = edit();
  requireSnapshots(world);
  const SnapshotData& saved = SnapshotAccess::data(snapshot);
  const SavedObjects* objects = saved.objects.present.get();
  const Roster* roster = objects != nullptr ? objects->roster.get() : nullptr;
  if (roster != nullptr && roster->world != world.lastIssued.source) roster = nullptr;
  inStandardFloatMode([&] {
    std::optional<Regrouping> regrouping;
    if (roster != nullptr && !world.rosters.isCurrent(*roster)) regrouping.emplace(world, *objects);
    const bool propertiesDiffer = regrouping || saved.objects.stamp != world.stamp;
    NodeColliders changed;
    refusingBadValues([&] {
      if (propertiesDiffer) checkSameBodies(saved, world, changed);
      checkHoldsParts(saved, world);
      admitCommands(saved, world, regrouping.has_value());
    });
    std::span<const EventQueue::Leaver> leavers;
    if (roster != nullptr) leavers = roster->leavers;
    world.events.admit(leavers);
    if (propertiesDiffer) {
      world.bySlot.resize(std::max(world.bySlot.size(), saved.bodies.slotCount()));
      for (const Registration& own : world.inOrder) freezePose(*own.body->node);
    }
    SnapshotAccess::restore(snapshot, world.store);

    // Nothing below can fail.
    if (regrouping) regrouping->commit();
    if (propertiesDiffer) restoreProperties(saved, world);
    for (auto& [node, colliders] : changed) node->colliders = std::move(colliders);
    restoreCommands(saved, world);
    world.events.noteRestore(world, leavers);
  });
}

std::uint64_t PhysicsWorld::stateHash() const {
  const PhysicsState& world = read();
  ByteWriter pending;
  inStandardFloatMode([&] {
    std::uint64_t place = 0;
    for (const Registration& in : world.inOrder) {
      ++place;
      if (in.body == nullptr) continue;
      const BodyState& body = *in.body;
      if (body.commands.empty() && body.properties.dirty == 0 && !body.disposed &&
          !showsAmongSeveral(in))
        continue;
      pending(place, body.disposed, showsAmongSeveral(in));
      streamCommands(pending, body.commands);
      streamProperties(pending, body.properties);
    }
  });
  const std::uint64_t solved = world.kernel.stateHash();
  return pending.bytes.empty() ? solved : hashBytes(pending.bytes, solved);
}

}  // namespace fieldstep
