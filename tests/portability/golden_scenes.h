#pragma once

// Runs that end in one hash each. Their inputs are exact, so no compiler flag can change them.

#include <cstdint>
#include <memory>

#include "fieldstep/executor.h"

namespace fieldstep::golden {

using Threads = const std::shared_ptr<Executor>&;

std::uint64_t freeBodies(Threads threads);
std::uint64_t manyFreeBodies(Threads threads);
std::uint64_t rotation(Threads threads);
std::uint64_t gravityFields(Threads threads);
std::uint64_t contacts(Threads threads);
std::uint64_t solids(Threads threads);
std::uint64_t softBodies(Threads threads);
std::uint64_t formulas(Threads threads);
std::uint64_t pairForces(Threads threads);
std::uint64_t effects(Threads threads);
std::uint64_t character(Threads threads);
std::uint64_t objects(Threads threads);
std::uint64_t arcadeWorlds(Threads threads);

// These start from snapshots that were stored on x86, with part-run timers and freed slots. Each
// gives the hash of the run that was not interrupted, and most add its next handle.

std::uint64_t resumedFreeBodies(Threads threads);
std::uint64_t resumedGravityFields(Threads threads);
std::uint64_t resumedContacts(Threads threads);
std::uint64_t resumedSolids(Threads threads);
std::uint64_t resumedFormulas(Threads threads);
std::uint64_t resumedPairForces(Threads threads);
std::uint64_t resumedEffects(Threads threads);
std::uint64_t resumedSoftBodies(Threads threads);
std::uint64_t resumedObjects(Threads threads);
std::uint64_t resumedArcadeWorld(Threads threads);

}  // namespace fieldstep::golden
