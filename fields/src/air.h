#pragma once

#include <vector>

#include "fields/src/body_loads.h"

namespace fieldstep::detail {

/// How the air moves at one moment: as the sum of a list's winds, built in or formulas, and
/// of its quadratic drag's, each within its volumes, whatever their coefficients and units. Use it
/// in the standard floating-point mode.
class Air {
 public:
  /// It points into `entries`. With `wakingOnly` it takes just those that wake sleepers.
  void update(const FieldEntries& entries, double time, bool wakingOnly);

  void reserve(std::size_t entries) { winds_.reserve(entries); }

  bool isStill() const { return winds_.empty(); }

  /// m/s
  Vec3 at(const SampledBody& body) const;

 private:
  std::vector<FieldOp> winds_;
  double time_ = 0;
};

}  // namespace fieldstep::detail
