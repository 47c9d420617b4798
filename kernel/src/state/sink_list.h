#pragma once

#include <vector>

#include "fields/src/field_data.h"
#include "fieldstep/emitter.h"
#include "layouts/src/checks.h"
#include "layouts/src/slot_table.h"

namespace fieldstep::detail {

/// Throws ParameterError. Call it in the standard floating-point mode.
inline void checkSink(const Sink& sink) {
  checkVolume(sink.volume);
  if (sink.volume.falloff != 0) refuse("falloff", "0 for a sink", sink.volume.falloff);
}

struct SinkList {
  struct Entry {
    Sink definition;
    std::uint32_t slot = 0;
  };

  std::vector<Entry> inOrder;
  SlotTable slots{defaultArenaMemory()};

  std::size_t indexOf(SinkHandle sink) const { return slots.rowOf(sink, "sink"); }
  void reserveToCopy(const SinkList& other) {
    inOrder.reserve(other.inOrder.size());
    slots.reserveToCopy(other.slots);
  }
};

}  // namespace fieldstep::detail
