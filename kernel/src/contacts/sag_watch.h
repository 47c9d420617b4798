#pragma once

#include "kernel/src/contacts/fixed_contacts.h"

namespace fieldstep::detail {

/// A ball's sag is how far forces move it from rest in one substep. Any sag will do for a ball that
/// flies, or lies or slides on a flat surface. One that hops, or follows a curve, must sag by
/// little of its size, and so must the surface of a rotating collider beside it. This measures that
/// over one attempt at a step. Soft bodies' particles do not count.
class SagWatch {
 public:
  /// In radii. With more, gravity alone would keep a bed of small balls trembling.
  static constexpr double kTolerance = 0.05;

  struct Sag {
    double share = 0;  ///< Of the radius.
    std::uint64_t id = 0;
    const char* cause =
        "to follow a hop, a curve or a rotating collider";  ///< As in a SubstepNeed.
  };

  void beginAttempt() { worst_ = {}; }
  /// Comes after each substep has been written.
  void measure(const BodyArena& bodies, const SolverBodies& solverBodies,
               const ContactBatches& pairs, const FixedContacts& fixed, const Obstacles& obstacles,
               double h);
  /// For anything else that needs `ratio` times the substeps. It counts as the sag that would.
  void seeShortfall(std::uint64_t id, double ratio, const char* cause) {
    const double share = kTolerance * ratio * ratio;
    if (share > worst_.share) worst_ = {share, id, cause};
  }

  Sag worst() const { return worst_; }

 private:
  void seeBends(const SolverBodies& solverBodies, const FixedContacts& fixed, double h);
  void seeRotation(const BodyArena& bodies, const SolverBodies& solverBodies,
                   const Obstacles& obstacles);
  /// `size` is that of what the member is doing, in m.
  void seeKick(const SolverBodies::Member& ball, double size, double h);
  void see(const SolverBodies::Member& ball, double share);

  Sag worst_;
};

/// The greatest in radii, at the end of a step: of the balls that are pressed, and those that may
/// be in a short hop. A hop loses height whenever the count of substeps changes.
double greatestSag(const BodyArena& bodies, const SolverBodies& solverBodies, double h,
                   int substeps);

}  // namespace fieldstep::detail
