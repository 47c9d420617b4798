// How balls, colliders, contacts and emitters are stored. docs/snapshots.md gives the layout, which
// is frozen.

#include <algorithm>

#include "geometry/src/shape_bytes.h"
#include "kernel/src/persist/stored_parts.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

template <class Stream, class Properties>
void streamProperties(Stream& stream, Properties& contact) {
  stream(contact.friction, contact.restitution, contact.collisionGroups, contact.collisionMask,
         contact.sensor);
  stream.optional(contact.staticFriction);
}

template <class Stream, class Entry>
void streamEmitter(Stream& stream, Entry& entry) {
  auto& emitter = entry.definition;
  auto& body = emitter.particle;
  stream(emitter.rate, emitter.seed, emitter.lifetime, emitter.positionSpread,
         emitter.velocitySpread, entry.made, entry.owed, body.position, body.velocity, body.mass,
         body.linearDamping, body.gravityScale, body.groups, body.radius, body.ccd.mode,
         body.ccd.predictionDistance);
  streamProperties(stream, body.contact);
}

template <class Stream, class One>
void streamContact(Stream& stream, One& contact) {
  stream(contact.idA, contact.idB, contact.a, contact.b, contact.colliderA, contact.colliderB,
         contact.sensor, contact.normal, contact.force);
}

void writeBody(ByteWriter& out, const WorldData& world, std::size_t row) {
  const BodyArena& bodies = world.bodies;
  const Ball ball = bodies.ballAt(row);
  out(ball.traits.ccd().mode, ball.traits.predictionDistance);
  if (!bodies.isRigid(row)) {
    out(ball.radius, bodies.restTime(row));
    return writeProperties(out, ball.traits.contact());
  }
  const BodyHandle body = bodies.handleAt(row);
  const auto colliders = collidersOf(world, body);
  out(std::uint64_t{colliders.size()},
      !colliders.empty() && world.contacts->colliders.isDisturbed(body));
  for (const Collider& collider : colliders) {
    writeGeometry(out, collider);
    out.optional(collider.density);
    out(collider.material.density);
    writeProperties(out, collider.contact);
  }
}

Ball readParticle(ByteReader& in, const Ccd& ccd, double& restTime) {
  double radius = 0;
  ContactProperties contact;
  in(radius, restTime);
  streamProperties(in, contact);
  checkRadius(radius);
  checkContact(contact);
  requireNonNegative("sleep timer", restTime);
  return {radius, traitsOf(contact, ccd)};
}

void readColliders(ByteReader& in, ColliderStore& store, BodyHandle body) {
  std::vector<Collider> colliders;
  auto left = in.read<std::uint64_t>();
  const bool disturbed = in.read<bool>();
  for (; left > 0; --left) {
    Collider& collider = colliders.emplace_back(readGeometry(in));
    in.optional(collider.density);
    in(collider.material.density);
    streamProperties(in, collider.contact);
  }
  store.set(body, ColliderStore::checkedList(std::move(colliders)));
  store.notePlaceChanged(body, disturbed);
}

void readBody(ByteReader& in, WorldData& world, std::size_t row) {
  BodyArena& bodies = world.bodies;
  Ccd ccd;
  in(ccd.mode, ccd.predictionDistance);
  checkCcd(ccd);
  Ball ball;
  double restTime = bodies.restTime(row);
  if (bodies.isRigid(row)) {
    readColliders(in, world.contacts.edit().colliders, bodies.handleAt(row));
    ball = ballOf(bodies.typeOf(row), bodies.rigid().centers[bodies.rigidRowOf(row)],
                  collidersOf(world, bodies.handleAt(row)), ccd);
  } else {
    ball = readParticle(in, ccd, restTime);
  }
  bodies.admitBall(ball);
  bodies.storeBall(row, ball);
  if (restTime != 0 && !bodies.canSleep(row))
    bodies.admitSoftParticles();  // It may turn out to be one.
  bodies.setRestTime(row, restTime);
}

void readContactList(ByteReader& in, const WorldData& world, ContactList& contacts) {
  const BodyArena& bodies = world.bodies;
  const auto fits = [&](BodyHandle body, std::uint64_t id) {
    return !bodies.contains(body) || bodies.ids()[bodies.rowOf(body)] == id;
  };
  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    Contact contact;
    streamContact(in, contact);
    requireIntact(contact.idA != contact.idB && fits(contact.a, contact.idA) &&
                      fits(contact.b, contact.idB) &&
                      (contacts.empty() || contacts.back().key() <= contact.key()) &&
                      (world.failure || (isFinite(contact.normal) && isFinite(contact.force))),
                  "contacts");
    contacts.push_back(contact);
  }
}

void readEmitters(ByteReader& in, WorldData& world) {
  EmitterList& list = world.emitters.edit();
  std::vector<std::uint32_t> slots;
  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    EmitterList::Entry& entry = list.inOrder.emplace_back();
    in(entry.slot);
    streamEmitter(in, entry);
    checkEmitter(entry.definition);
    requireIntact(entry.owed > -1 && isFinite(entry.owed), "emitters");
    slots.push_back(entry.slot);
  }
  list.slots.read(in, slots);
  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    BodyHandle body;
    Life life{.since = world.time()};
    in(body, life.seconds, life.emitterSlot);
    enterLife(world, body, life);
  }
}

}  // namespace

void writeProperties(ByteWriter& out, const ContactProperties& contact) {
  streamProperties(out, contact);
}

void writeEmitter(ByteWriter& out, const EmitterList::Entry& entry) { streamEmitter(out, entry); }

bool hasContactSection(const WorldData& world) {
  if (world.settings.contacts != ContactSettings{}) return true;
  for (std::size_t row = 0; row < world.bodies.size(); ++row) {
    const Ball ball = world.bodies.ballAt(row);
    if (ball.radius != 0 || ball.traits != BallTraits{}) return true;
  }
  const ContactData& data = *world.contacts;
  const auto entries = data.colliders.entries();
  return data.hasContacts() || world.emitters->slots.size() != 0 || !world.soft->inOrder.empty() ||
         std::any_of(entries.begin(), entries.end(),
                     [](const auto& one) { return bool(one.body); });
}

void writeContacts(ByteWriter& out, const WorldData& world) {
  out(world.settings.contacts.iterations, world.settings.contacts.maxSeparationSpeed);
  for (std::size_t row = 0; row < world.bodies.size(); ++row) writeBody(out, world, row);

  const ContactData& data = *world.contacts;
  for (const auto kind : kContactKinds) {
    std::uint64_t count = 0;
    data.forEach(kind, [&](const Contact&) { ++count; });
    out(count);
    data.forEach(kind, [&](const Contact& contact) { streamContact(out, contact); });
  }
  out(std::uint64_t{world.emitters->inOrder.size()});
  for (const EmitterList::Entry& entry : world.emitters->inOrder) {
    out(entry.slot);
    writeEmitter(out, entry);
  }
  world.emitters->slots.write(out);
  out(std::uint64_t{
      0});  // Lives, by the seconds that they have left. They have a section of their own.
}

bool hasContactTorques(const WorldData& world) {
  bool hasAny = false;
  world.contacts->forEach([&](const Contact& contact) { hasAny |= contact.torque != Vec3{}; });
  return hasAny;
}

void writeContactTorques(ByteWriter& out, const WorldData& world) {
  world.contacts->forEach([&](const Contact& contact) { out(contact.torque); });
}

void readContactTorques(ByteReader& in, WorldData& world) {
  for (const auto kind : kContactKinds) {
    for (Contact& contact : world.contacts.edit().active.*kind) {
      in(contact.torque);
      requireIntact(world.failure || isFinite(contact.torque), "contacts");
    }
  }
}

void readContacts(ByteReader& in, WorldData& world) {
  ContactData& data = world.contacts.edit();
  in(world.settings.contacts.iterations, world.settings.contacts.maxSeparationSpeed);
  data.colliders.makeRoom(world.bodies.slotCount());
  for (std::size_t row = 0; row < world.bodies.size(); ++row) readBody(in, world, row);
  for (const auto kind : kContactKinds) readContactList(in, world, data.active.*kind);
  readEmitters(in, world);
}

}  // namespace fieldstep::detail
