#pragma once

#include <memory>
#include <vector>

#include "fieldstep/emitter.h"
#include "layouts/src/slot_table.h"

namespace fieldstep::detail {

/// Throws ParameterError. Call it in the standard floating-point mode.
void checkEmitter(const Emitter& emitter);

/// Sums of steps may round to just short of the whole particle, or the lifetime, that they make.
inline constexpr double kEmitterSlack = 1e-6;

/// Each step adds rate * dt to what an emitter owes, and each particle takes 1 from it.
inline bool isParticleDue(double owed) { return owed >= 1 - kEmitterSlack; }

struct EmitterList {
  struct AttributeValue {
    std::uint64_t index = 0;  ///< Among the bodies' attributes.
    double value = 0;
  };

  struct Entry {
    Emitter definition;
    std::uint32_t slot = 0;
    std::uint64_t made = 0;
    double owed = 0;  ///< The part of a particle that is due.
    /// By index, or null for none. A change replaces the list.
    std::shared_ptr<const std::vector<AttributeValue>> attributes{};

    std::span<const AttributeValue> attributeValues() const {
      return attributes ? std::span(*attributes) : std::span<const AttributeValue>{};
    }
  };

  struct Mortal {
    BodyHandle body;  ///< Stale if it was removed early.
    double secondsLeft = 0;
    std::uint32_t emitterSlot = 0;
  };

  std::vector<Entry> inOrder;
  SlotTable slots{defaultArenaMemory()};
  std::vector<Mortal> mortals;  ///< Oldest first.

  std::size_t indexOf(EmitterHandle emitter) const { return slots.rowOf(emitter, "emitter"); }
  /// After this, assigning `other` cannot fail.
  void reserveToCopy(const EmitterList& other);
};

}  // namespace fieldstep::detail
