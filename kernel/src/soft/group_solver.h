#pragma once

#include "kernel/src/soft/node_copies.h"
#include "kernel/src/soft/soft_groups.h"
#include "kernel/src/threads/stages.h"

namespace fieldstep::detail {

/// Does all that acts within a group of soft bodies in a substep. Several are solved a body to a
/// lane; one alone is split over lanes by strips or by colours. It does not use the world's memory.
class GroupSolver {
 public:
  struct Substep {
    BodyArena& bodies;
    const SoftRoster& roster;
    double h;
    const Air* air = nullptr;                          ///< Null if none of the bodies catches it.
    std::span<const std::span<const Tether>> tethers;  ///< By the roster's bodies, or empty.
  };

  /// Comes before calls of `solve` that have the same roster and h.
  void begin() { staged_ = {}; }

  /// Corrects positions, and velocities by the same over h. Returns false if one may not be finite.
  bool solve(const Substep& substep, SoftGroup group, const Workers& workers);

 private:
  struct Layout {
    const SoftTopology* shape = nullptr;
    bool sideBySide = false;

    const Folding* folding() const {
      return !sideBySide && shape->folding ? &*shape->folding : nullptr;
    }
    friend bool operator==(const Layout&, const Layout&) = default;
  };

  void prepareStages(Layout layout, double h);
  void iterate(Layout layout, std::span<const SoftNodes> members, double h, const Workers& workers);

  Column<double> nodes_{defaultArenaMemory()};
  Column<double> multipliers_{defaultArenaMemory()};
  std::vector<ConstraintJob> jobs_;
  std::vector<Stage> stages_;
  Layout staged_;  // For which the stages can be used again as they are.
  std::vector<VectorAndNumber> loads_;
};

}  // namespace fieldstep::detail
