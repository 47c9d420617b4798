#pragma once

// The parts of a [[soft_body]] table.

#include <limits>
#include <map>
#include <vector>

#include "fieldstep/scene.h"
#include "scene/src/memory_budget.h"
#include "scene/src/section.h"

namespace fieldstep::detail {

/// The particles that a table pins or attaches.
class Holds {
 public:
  Holds(const Section& section, const SoftShape& shape);

  /// Holds them in each of `bodies`. The scene must have its colliders by now.
  void apply(std::span<const SoftBodyHandle> bodies, Scene& scene) const;

 private:
  static constexpr std::size_t kPinned = std::numeric_limits<std::size_t>::max();

  // These give `holder` the particles that `key` picks.
  void read(const Section& section, std::string_view key, const SoftShape& shape,
            std::size_t holder);
  void readList(const Section& section, std::string_view key, const SoftShape& shape,
                std::size_t holder);
  void readVolumes(const Section& section, std::string_view key, const SoftShape& shape,
                   std::size_t holder);
  /// False if another holder has it.
  bool claim(std::size_t particle, std::size_t holder);

  Vec3 pinVelocity_;
  std::vector<Section> attaches_;
  /// For each held particle: kPinned, or an index into `attaches_`.
  std::map<std::size_t, std::size_t> holders_;
};

/// What one table made, and the holds that are still to be applied.
struct LoadedSoftBodies {
  std::vector<SoftBodyHandle> bodies;
  Holds holds;
};

LoadedSoftBodies loadSoftBodies(const Section& section, Scene& scene, MemoryBudget& budget);

}  // namespace fieldstep::detail
