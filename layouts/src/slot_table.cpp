#include "layouts/src/slot_table.h"

#include <string>

#include "fieldstep/error.h"

namespace fieldstep::detail {

void SlotTable::reserveMore(std::size_t count) {
  if (count <= freeCount_) return;
  if (count - freeCount_ > kMaxSlots - slots_.size()) {
    throw Error(ErrorCode::InvalidArgument, "cannot add " + std::to_string(count) +
                                                " more: the limit is " + std::to_string(kMaxSlots));
  }
  slots_.reserve(grownCapacity(slots_.capacity(), slots_.size() + (count - freeCount_)));
}

void SlotTable::throwStale(std::uint32_t index, std::uint32_t generation, const char* noun) {
  const std::string handle = std::string("the ") + noun + " handle ";
  if (generation == 0) throw Error(ErrorCode::StaleHandle, handle + "is null");
  throw Error(ErrorCode::StaleHandle, handle + "(index " + std::to_string(index) + ", generation " +
                                          std::to_string(generation) + ") is stale: its " + noun +
                                          " was removed, or belongs elsewhere");
}

}  // namespace fieldstep::detail
