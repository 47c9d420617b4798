#pragma once

#include <memory>
#include <vector>

#include "fieldstep/emitter.h"
#include "kernel/src/state/lives.h"

namespace fieldstep::detail {

/// Throws ParameterError. Call it in the standard floating-point mode.
void checkEmitter(const Emitter& emitter);

/// Sums of steps may round to just short of the whole particle, or the lifetime, that they make.
inline constexpr double kEmitterSlack = 1e-6;

/// What an emitter makes in one step: its burst, and then its stream.
struct Brood {
  std::uint64_t burst = 0;
  std::uint64_t streamed = 0;
  double opens = 0;  ///< The share of the step after which it runs.
  double owed = 0;   ///< Afterwards.

  std::uint64_t size() const { return burst + streamed; }
};

/// The areas of a mesh's triangles, each with all before it. Null unless the emitter has a mesh.
std::shared_ptr<const std::vector<double>> summedAreasOf(const Emitter& emitter);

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
    std::shared_ptr<const std::vector<double>> summedAreas{};
    std::optional<Vec3> movedFrom{};  ///< Where it was in the last step, if it ran and has moved.

    /// For the step that starts at `time`. Throws ParameterError if no world could hold it.
    Brood broodAt(double time, double dt) const;
    void count(const Brood& brood) noexcept;
    std::span<const AttributeValue> attributeValues() const {
      return attributes ? std::span(*attributes) : std::span<const AttributeValue>{};
    }
  };

  std::vector<Entry> inOrder;
  SlotTable slots{defaultArenaMemory()};
  Lives lives;

  std::size_t indexOf(EmitterHandle emitter) const { return slots.rowOf(emitter, "emitter"); }
  /// After this, assigning `other` cannot fail.
  void reserveToCopy(const EmitterList& other);
};

}  // namespace fieldstep::detail
