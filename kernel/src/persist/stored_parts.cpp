#include "kernel/src/persist/stored_parts.h"

#include "geometry/src/shape_bytes.h"
#include "kernel/src/motion/world_gravity.h"
#include "kernel/src/persist/soft_history.h"

namespace fieldstep::detail {
namespace {

void addGravityFields(Hasher& hash, const WorldData& world, const Places& places) {
  ByteWriter scratch;
  for (const GravityEntry& entry : world.gravityFields.inOrder()) {
    hash.add(HashTag::GravityField);
    addWritten(hash, scratch, [&](ByteWriter& out) { writeGravityField(out, entry); });
    if (entry.owner()) hash.add(HashTag::GravityOwner, places.of(entry.owner()));
  }
  if (hash.scope != HashScope::Whole || world.gravityFields.inOrder().empty()) return;
  // A ball's collision groups are hashed with its surface.
  const BodyArena& bodies = world.bodies;
  for (std::size_t place = 0; place < bodies.size(); ++place) {
    const std::size_t row = places.rowAt(place);
    if (!bodies.isBall(row) && gravityGroupsOf(bodies, row) != bodies.groups()[row])
      hash.add(HashTag::GravityGroups, place, gravityGroupsOf(bodies, row));
  }
}

/// What meets nothing is left out.
void addColliders(Hasher& hash, const WorldData& world, const Places& places) {
  const BodyArena& bodies = world.bodies;
  const ColliderStore& store = world.contacts->colliders;
  ByteWriter scratch;
  for (std::size_t place = 0; place < bodies.size(); ++place) {
    const std::size_t row = places.rowAt(place);
    const BallTraits& traits = bodies.ballTraits()[row];
    if (bodies.isBall(row) && traits.ccd() != Ccd{}) {
      hash.add(HashTag::Ccd, place, traits.ccdMode, traits.predictionDistance);
    }
    if (bodies.isBall(row) && !bodies.isRigid(row)) {
      hash.add(HashTag::Particle, place, bodies.radii()[row], bodies.isAsleep(row),
               bodies.restTime(row));
      addWritten(hash, scratch, [&](ByteWriter& out) { writeProperties(out, traits.contact()); });
    }
    bool hasCollider = false;
    for (const Collider& collider : store.of(bodies.handleAt(row))) {
      const bool isCylinderOrCone = std::holds_alternative<Cylinder>(collider.shape) ||
                                    std::holds_alternative<Cone>(collider.shape);
      if (!collides(collider) || (hash.scope != HashScope::Whole && isCylinderOrCone)) continue;
      hasCollider = true;
      hash.add(HashTag::Collider, place);
      addWritten(hash, scratch, [&](ByteWriter& out) {
        writeGeometry(out, collider);
        writeProperties(out, collider.contact);
      });
    }
    if (hasCollider && store.isDisturbed(bodies.handleAt(row))) hash.add(HashTag::Disturbed, place);
  }
}

void addContacts(Hasher& hash, const WorldData& world, const Places& places) {
  if (world.contacts) addColliders(hash, world, places);
  world.contacts->forEach([&](const Contact& contact) {
    hash.add(HashTag::Contact, places.of(contact.a), places.of(contact.b), contact.colliderA,
             contact.colliderB, contact.sensor, contact.normal, contact.force);
    hash.addUnlessDefault(HashTag::ContactTorque, contact.torque, Vec3{});
  });
  ByteWriter scratch;
  for (const EmitterList::Entry& entry : world.emitters->inOrder) {
    hash.add(HashTag::Emitter);
    addWritten(hash, scratch, [&](ByteWriter& out) { writeEmitter(out, entry); });
  }
  world.emitters->lives.forEach(world.bodies, [&](BodyHandle body, const Life& life) {
    if (life.seconds != kInfinity)
      hash.add(HashTag::Mortal, places.of(body), life.secondsLeft(world.time()));
    if (life.diesOnContact) hash.add(HashTag::DiesOnContact, places.of(body));
  });
}

void addCharacters(Hasher& hash, const WorldData& world, const Places& places) {
  world.characters->forEach(world.bodies, [&](BodyHandle body, const CharacterState& state) {
    hash.add(HashTag::Character, places.of(body), state.velocity, places.of(state.ground),
             state.groundNormal, state.treadHeight);
  });
}

void addSoftBodies(Hasher& hash, const WorldData& world, const Places& places) {
  const BodyArena& bodies = world.bodies;
  for (const SoftBodyList::Entry& entry : world.soft->inOrder) {
    hash.add(HashTag::SoftBody, places.of(entry.particles->front()), entry.topology().hash,
             entry.selfCollision, entry.tethers);
    for (const BodyHandle particle : *entry.particles) {
      const std::size_t row = bodies.rowOf(particle);
      if (!bodies.isBall(row)) hash.add(bodies.isAsleep(row), bodies.restTime(row));
    }
  }
  for (const Pin& pin : world.soft->pins) {
    hash.add(HashTag::Pin, places.of(pin.particle), places.of(pin.body), pin.point, pin.velocity);
  }
}

void addFieldLoans(Hasher& hash, const WorldData& world, const Places& /*places*/) {
  if (world.loans->inOrder.empty()) return;
  ByteWriter scratch;
  hash.add(HashTag::FieldLoans);
  addWritten(hash, scratch, [&](ByteWriter& out) { world.loans->write(out); });
}

void addPairForces(Hasher& hash, const WorldData& world, const Places& /*places*/) {
  ByteWriter scratch;
  for (const PairForceList::Entry& entry : world.pairForces->inOrder) {
    hash.add(HashTag::PairForce);
    addWritten(hash, scratch, [&](ByteWriter& out) { writePairForce(out, entry.law->definition); });
  }
}

void addJoints(Hasher& hash, const WorldData& world, const Places& places) {
  ByteWriter scratch;
  for (const JointList::Entry* entry : world.joints->inOrder()) {
    hash.add(HashTag::Joint, places.of(entry->definition.a), places.of(entry->definition.b),
             entry->history.angle);
    for (const double load : entry->history.loads) hash.add(load);
    addWritten(hash, scratch, [&](ByteWriter& out) { JointList::writeEntry(out, *entry); });
  }
}

bool hasRestingForces(const WorldData& world) {
  const BodyArena& bodies = world.bodies;
  for (std::size_t row = bodies.awakeCount(); row < bodies.size(); ++row) {
    if (bodies.restingForces()[row] != Vec3{}) return true;
  }
  return false;
}

void writeRestingForces(ByteWriter& out, const WorldData& world) {
  const BodyArena& bodies = world.bodies;
  for (std::size_t row = bodies.awakeCount(); row < bodies.size(); ++row) {
    if (bodies.isAsleep(row)) out(bodies.restingForces()[row]);
  }
}

void readRestingForces(ByteReader& in, WorldData& world) {
  BodyArena& bodies = world.bodies;
  bodies.admitRestingForces();
  for (std::size_t row = bodies.awakeCount(); row < bodies.size(); ++row) {
    if (bodies.isAsleep(row)) bodies.setRestingForce(row, in.read<Vec3>());
  }
}

/// For what is hashed with another part, or affects no later step.
void hashNothing(Hasher& /*hash*/, const WorldData& /*world*/, const Places& /*places*/) {}

constexpr StoredPart kStoredParts[] = {
    {SnapshotSection::GravityFields,
     [](const WorldData& world) { return world.gravityFields.wasUsed(); },
     [](ByteWriter& out, const WorldData& world) { world.gravityFields.write(out); },
     [](ByteReader& in, WorldData& world) { world.gravityFields.read(in); }, addGravityFields},
    {SnapshotSection::Contacts, hasContactSection, writeContacts, readContacts, addContacts},
    {SnapshotSection::Characters,
     [](const WorldData& world) { return world.characters->count(world.bodies) != 0; },
     [](ByteWriter& out, const WorldData& world) { world.characters->write(out, world.bodies); },
     [](ByteReader& in, WorldData& world) { world.characters.edit().read(in, world.bodies); },
     addCharacters},
    {SnapshotSection::SoftBodies,
     [](const WorldData& world) { return world.soft->slots.size() != 0; },
     [](ByteWriter& out, const WorldData& world) { world.soft->write(out); },
     [](ByteReader& in, WorldData& world) {
       world.contacts.edit();  // Soft bodies are stepped with them.
       world.soft.edit().read(in, world.bodies);
     },
     addSoftBodies},
    {SnapshotSection::AddedAttributes, hasAddedAttributes, writeAddedAttributes,
     readAddedAttributes, hashAddedAttributes},
    {SnapshotSection::MaxSubsteps,
     [](const WorldData& world) { return world.settings.maxSubsteps != 0; },
     [](ByteWriter& out, const WorldData& world) { out(world.settings.maxSubsteps); },
     [](ByteReader& in, WorldData& world) { in(world.settings.maxSubsteps); },
     [](Hasher& hash, const WorldData& world, const Places&) {
       hash.addUnlessDefault(HashTag::MaxSubsteps, world.settings.maxSubsteps, 0);
     }},
    {SnapshotSection::FieldLoans,
     [](const WorldData& world) { return !world.loans->inOrder.empty(); },
     [](ByteWriter& out, const WorldData& world) { world.loans->write(out); },
     [](ByteReader& in, WorldData& world) { world.loans.edit().read(in); }, addFieldLoans},
    {SnapshotSection::RestingForces, hasRestingForces, writeRestingForces, readRestingForces,
     hashNothing},
    {SnapshotSection::ContactSubsteps,
     [](const WorldData& world) { return world.contacts->substeps != 0; },
     [](ByteWriter& out, const WorldData& world) { out(world.contacts->substeps); },
     [](ByteReader& in, WorldData& world) {
       in(world.contacts.edit().substeps);
       requireIntact(world.contacts->substeps > 0, "substeps");
     },
     [](Hasher& hash, const WorldData& world, const Places&) {
       hash.addUnlessDefault(HashTag::ContactSubsteps, world.contacts->substeps, 0);
     }},
    {SnapshotSection::ContactTorques, hasContactTorques, writeContactTorques, readContactTorques,
     hashNothing},
    {SnapshotSection::ExtraSubsteps,
     [](const WorldData& world) { return world.extraSubsteps != 0; },
     [](ByteWriter& out, const WorldData& world) { out(world.extraSubsteps); },
     [](ByteReader& in, WorldData& world) {
       in(world.extraSubsteps);
       requireIntact(
           world.extraSubsteps > 0 &&
               world.settings.substeps <= std::numeric_limits<int>::max() - world.extraSubsteps,
           "substeps");
     },
     hashNothing},
    {SnapshotSection::SoftHistory, hasSoftHistory, writeSoftHistory, readSoftHistory,
     hashSoftHistory},
    {SnapshotSection::OwnAttributes,
     [](const WorldData& world) { return !world.bodies.attributeNames().empty(); },
     writeOwnAttributes, readOwnAttributes, hashOwnAttributes},
    {SnapshotSection::Births, hasBirths, writeBirths, readBirths, hashWhatFormulasRead},
    {SnapshotSection::PeriodicSpace,
     [](const WorldData& world) { return world.settings.periodic != PeriodicBox{}; },
     writePeriodicSpace, readPeriodicSpace, hashPeriodicSpace},
    {SnapshotSection::FailedField,
     [](const WorldData& world) {
       return world.failure && (world.failure->field || world.failure->pairForce);
     },
     [](ByteWriter& out, const WorldData& world) {
       const StepFailure failure = world.failure.value_or(StepFailure{});
       out(failure.field, failure.pairForce);
     },
     [](ByteReader& in, WorldData& world) {
       requireIntact(world.failure.has_value(), "failure");
       if (world.failure) in(world.failure->field, world.failure->pairForce);
     },
     hashNothing},
    {SnapshotSection::HeldSubsteps,
     [](const WorldData& world) { return world.heldSubsteps.count != 0; },
     [](ByteWriter& out, const WorldData& world) {
       out(world.heldSubsteps.count, world.heldSubsteps.calmSteps);
     },
     [](ByteReader& in, WorldData& world) {
       auto& [count, calmSteps] = world.heldSubsteps;
       in(count, calmSteps);
       requireIntact(count > 0 && calmSteps >= 0 && calmSteps < kMostSubsteps, "substeps");
     },
     [](Hasher& hash, const WorldData& world, const Places& /*places*/) {
       const auto [count, calmSteps] = world.heldSubsteps;
       if (count != 0) hash.add(HashTag::HeldSubsteps, count, calmSteps);
     }},
    {SnapshotSection::PairForces,
     [](const WorldData& world) { return world.pairForces->slots.size() != 0; },
     [](ByteWriter& out, const WorldData& world) { world.pairForces->write(out); },
     [](ByteReader& in, WorldData& world) { world.pairForces.edit().read(in); }, addPairForces},
    {SnapshotSection::Emitters, hasMoreOfEmitters, writeMoreOfEmitters, readMoreOfEmitters,
     hashMoreOfEmitters},
    {SnapshotSection::Sinks, [](const WorldData& world) { return world.sinks->slots.size() != 0; },
     writeSinks, readSinks, hashSinks},
    {SnapshotSection::Joints, [](const WorldData& world) { return world.joints->wasUsed(); },
     [](ByteWriter& out, const WorldData& world) { world.joints->write(out); },
     [](ByteReader& in, WorldData& world) {
       world.contacts.edit();  // Joints are solved with them.
       world.joints.edit().read(in, world.bodies);
     },
     addJoints},
    {SnapshotSection::Manifolds,
     [](const WorldData& world) { return world.contacts->hasManifolds(); }, writeManifolds,
     readManifolds, hashManifolds},
};

}  // namespace

std::span<const StoredPart> storedParts() { return kStoredParts; }

}  // namespace fieldstep::detail
