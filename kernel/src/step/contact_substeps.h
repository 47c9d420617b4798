#pragma once

#include "kernel/src/contacts/overlap_watch.h"
#include "kernel/src/contacts/sag_watch.h"
#include "kernel/src/step/substeps.h"

namespace fieldstep::detail {

/// Chooses a step's substeps by the errors that its attempts make. Overlaps shrink about as the
/// substep does, unless something is crushing the balls, and sags shrink with its square.
class ContactSubsteps {
 public:
  /// What one attempt has shown.
  struct Findings {
    int substeps = 0;
    OverlapWatch::Overlap overlap;
    double deflection = 0;                 ///< OverlapWatch::greatestDeflection
    std::optional<std::uint64_t> rattler;  ///< FixedContacts::firstRattler
    SagWatch::Sag sag;
  };

  void beginStep() { *this = {}; }
  /// What the attempt should have had. If it will do, that is no more than it had.
  SubstepNeed review(const Findings& findings);
  /// Whether the step has started over, or has left a notable overlap.
  bool wasStrained() const { return wasStrained_; }
  /// How many the next step should try first, once an attempt has been kept.
  int next(double greatestSag) const;

 private:
  struct Attempt {
    int substeps = 0;
    double error = 0;
    double deflection = 0;
  };

  /// 0 if more substeps may lessen the error.
  int countIfFutile(const Attempt& before, double deflection) const;

  Attempt first_;  // Of the latest run of attempts whose errors were too great.
  Attempt last_;
  double sag_ = 0;
  int futileAbove_ = 0;
  bool wasStrained_ = false;
};

}  // namespace fieldstep::detail
