#pragma once

#include <vector>

#include "fields/src/field_entries.h"

namespace fieldstep::detail {

/// How the air moves at one moment: as the sum of the winds of a list's wind, quadratic-drag and
/// grid-wind entries, each within its volumes, whatever their coefficients and units. Use it in the
/// standard floating-point mode.
class Air {
 public:
  /// It points into `entries`. With `wakingOnly` it takes just those that wake sleepers.
  void update(const FieldEntries& entries, double time, bool wakingOnly);

  void reserve(std::size_t entries) { winds_.reserve(entries); }

  bool isStill() const { return winds_.empty(); }

  /// m/s, for a body in those groups.
  Vec3 at(Vec3 position, std::uint32_t groups) const;

 private:
  std::vector<FieldOp> winds_;
};

}  // namespace fieldstep::detail
