#pragma once

namespace fieldstep::detail {

/// The substeps that formulas and pair forces have needed lately. A swing gains or loses energy
/// whenever their number changes, so it is held for a while.
struct HeldSubsteps {
  int count = 0;      ///< 0 while the least have done.
  int calmSteps = 0;  ///< In a row, for which half as many would have done.
};

}  // namespace fieldstep::detail
