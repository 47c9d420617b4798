#pragma once

#include <vector>

#include "fields/src/formula_inputs.h"
#include "kernel/src/host/host_rows.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

/// Packed copies of those of a host's attributes that formulas read.
class HostInputs final : public FormulaInputs {
 public:
  /// For a call that begins at that time. Each attribute is copied when it is first asked for.
  void reset(const HostRows& rows, double time);

 private:
  Attribute radii() const override;
  Attribute births() const override;
  std::optional<Attribute> find(std::string_view name) const override;
  std::vector<std::string_view> names() const override;

  const HostRows* rows_ = nullptr;
  double time_ = 0;
  mutable Column<double> radii_{defaultArenaMemory()};
  mutable std::vector<Column<double>> copies_;  // One for each attribute. It is empty until then.
};

}  // namespace fieldstep::detail
