#pragma once

// How the optional parts of a world are stored and hashed.

#include <span>

#include "kernel/src/persist/hasher.h"
#include "kernel/src/state/world_data.h"
#include "layouts/src/bytes.h"

namespace fieldstep::detail {

/// Never renumber one. docs/snapshots.md gives their layouts.
enum class SnapshotSection : std::uint32_t {
  World = 1,
  Fields = 2,
  Bodies = 3,
  // The rest may be absent.
  Sleep = 4,
  WakingFields = 5,
  RigidBodies = 6,
  ObjectProperties = 7,
  ObjectCommands = 8,
  GravityFields = 9,
  Contacts = 10,
  Characters = 11,
  SoftBodies = 12,
  AddedAttributes = 13,
  MaxSubsteps = 14,
  FieldLoans = 15,
  RestingForces = 16,
  ContactSubsteps = 17,
  ContactTorques = 18,
  ExtraSubsteps = 19,
  SoftHistory = 20,
  OwnAttributes = 21,
  Births = 22,
  PeriodicSpace = 23,
  FailedField = 24,
  HeldSubsteps = 25,
  PairForces = 26,
  Emitters = 27,
  Sinks = 28,
  Joints = 29,
  Manifolds = 30,
};

struct StoredPart {
  SnapshotSection section;
  /// If not, it has no section, so that a snapshot without it is as older releases wrote it.
  bool (*isUsed)(const WorldData& world);
  void (*write)(ByteWriter& out, const WorldData& world);
  /// After the bodies and the parts before it. The world is of no use if it throws.
  void (*read)(ByteReader& in, WorldData& world);
  /// Adds nothing for a part that is empty.
  void (*hash)(Hasher& hash, const WorldData& world, const Places& places);
};

/// In the order of the sections, and of the hash.
std::span<const StoredPart> storedParts();

// The section of the balls, colliders, contacts and emitters.
bool hasContactSection(const WorldData& world);
void writeContacts(ByteWriter& out, const WorldData& world);
void readContacts(ByteReader& in, WorldData& world);
// The contacts' torques, which that section has no place for.
bool hasContactTorques(const WorldData& world);
void writeContactTorques(ByteWriter& out, const WorldData& world);
void readContactTorques(ByteReader& in, WorldData& world);
// Pieces of the contacts' section, which the hash also takes.
void writeProperties(ByteWriter& out, const ContactProperties& contact);
void writeEmitter(ByteWriter& out, const EmitterList::Entry& entry);

// What the contacts' section has no place for of emitters, with their particles' lives; and sinks.
bool hasMoreOfEmitters(const WorldData& world);
void writeMoreOfEmitters(ByteWriter& out, const WorldData& world);
void readMoreOfEmitters(ByteReader& in, WorldData& world);
void hashMoreOfEmitters(Hasher& hash, const WorldData& world, const Places& places);
/// Checks one that has been read. It is dropped if its body is gone.
void enterLife(WorldData& world, BodyHandle body, const Life& life);
void writeSinks(ByteWriter& out, const WorldData& world);
void readSinks(ByteReader& in, WorldData& world);
void hashSinks(Hasher& hash, const WorldData& world, const Places& places);

void writeManifolds(ByteWriter& out, const WorldData& world);
void readManifolds(ByteReader& in, WorldData& world);
void hashManifolds(Hasher& hash, const WorldData& world, const Places& places);

// What formulas and periodic space add to the bodies.
void writeOwnAttributes(ByteWriter& out, const WorldData& world);
void readOwnAttributes(ByteReader& in, WorldData& world);
void hashOwnAttributes(Hasher& hash, const WorldData& world, const Places& places);
bool hasBirths(const WorldData& world);
void writeBirths(ByteWriter& out, const WorldData& world);
void readBirths(ByteReader& in, WorldData& world);
/// Ages, ids and radii affect a step only if a formula reads them.
void hashWhatFormulasRead(Hasher& hash, const WorldData& world, const Places& places);
void writePeriodicSpace(ByteWriter& out, const WorldData& world);
void readPeriodicSpace(ByteReader& in, WorldData& world);
void hashPeriodicSpace(Hasher& hash, const WorldData& world, const Places& places);

bool hasAddedAttributes(const WorldData& world);
void writeAddedAttributes(ByteWriter& out, const WorldData& world);
void readAddedAttributes(ByteReader& in, WorldData& world);
void hashAddedAttributes(Hasher& hash, const WorldData& world, const Places& places);

}  // namespace fieldstep::detail
