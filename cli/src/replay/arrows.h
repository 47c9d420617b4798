#pragma once

#include "cli/src/replay/framing.h"
#include "cli/src/replay/packing.h"
#include "fields/src/field_entries.h"

namespace fieldstep::cli {

/// A field's arrows, on a lattice where it acts and at moments of the run. Null if all are zero.
Json describeArrows(const detail::FieldEntry& entry, const World& world, const Framing& framing,
                    const Focus& focus);

/// The volumes that confine a field, and the one that it has by nature.
std::vector<Volume> volumesOf(const detail::FieldData& field);
/// Around what those have in common. Empty if the field has no limit.
Bounds confinesOf(const detail::FieldData& field);

}  // namespace fieldstep::cli
