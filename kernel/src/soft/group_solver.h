#pragma once

#include "kernel/src/soft/node_copies.h"
#include "kernel/src/soft/soft_groups.h"
#include "kernel/src/threads/stages.h"

namespace fieldstep::detail {

/// Solves the air, tethers and constraints of a group of soft bodies for a substep. Several bodies
/// take a lane each; a single body is split over lanes by strips or by colours. It does not
/// allocate from the world's memory resource.
class GroupSolver {
 public:
  struct Substep {
    BodyArena& bodies;
    const SoftRoster& roster;
    double h;
    const Air* air = nullptr;                          ///< Null if no body has drag or lift.
    std::span<const std::span<const Tether>> tethers;  ///< By the roster's bodies, or empty.
  };

  /// Call it before a series of `solve` calls that share a roster and h.
  void begin() { staged_ = {}; }

  /// Corrects positions, and velocities by correction / h. Returns false if any may be non-finite.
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
  Layout staged_;  // The layout that `stages_` can be reused for.
  std::vector<VectorAndNumber> loads_;
};

}  // namespace fieldstep::detail
