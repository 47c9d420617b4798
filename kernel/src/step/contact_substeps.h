#pragma once

#include "kernel/src/contacts/overlap_watch.h"
#include "kernel/src/step/substeps.h"

namespace fieldstep::detail {

/// Chooses a step's substeps by the overlaps that its attempts make. Those shrink about as the
/// substep does, unless something is crushing the balls.
class ContactSubsteps {
 public:
  void beginStep() { first_ = last_ = {}; }

  /// What the attempt that took that many substeps should have had. If it will do, that is no more
  /// than it had. `rattler` is the id of a ball that has missed bounces, if any has.
  SubstepNeed review(const OverlapWatch& watch, std::optional<std::uint64_t> rattler, int substeps);
  bool wasRepeated() const { return last_.substeps != first_.substeps; }
  /// How many the next step should try first, once an attempt has been kept.
  int next() const { return next_; }

 private:
  struct Attempt {
    int substeps = 0;
    double error = 0;
    double deflection = 0;
  };

  Attempt first_;
  Attempt last_;
  int next_ = 0;
};

}  // namespace fieldstep::detail
