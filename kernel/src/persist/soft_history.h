#pragma once

// What stepping has added to soft bodies: their tears, their paces and their contacts' forces.
// docs/snapshots.md gives the layout, which is frozen.

#include "kernel/src/persist/hasher.h"
#include "kernel/src/state/world_data.h"

namespace fieldstep::detail {

bool hasSoftHistory(const WorldData& world);
void writeSoftHistory(ByteWriter& out, const WorldData& world);
/// Comes after the soft bodies.
void readSoftHistory(ByteReader& in, WorldData& world);
void hashSoftHistory(Hasher& hash, const WorldData& world, const Places& places);

}  // namespace fieldstep::detail
