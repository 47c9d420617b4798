#pragma once

#include "scene/src/memory_budget.h"
#include "scene/src/read_table.h"

namespace fieldstep::detail {

/// Fails on the keys by which a crowd is likely to be asked for in error.
void refuseMisplacedCrowdKeys(const Section& section);
/// The same, with those that only a [[soft_body]] lacks.
void refuseMisplacedSoftCrowdKeys(const Section& section);

/// Each member of the table's `crowd`, or without one just `shared`.
std::vector<Placement> readCrowd(const Section& section, const Placement& shared, double bytesEach,
                                 const MemoryBudget& budget);

}  // namespace fieldstep::detail
