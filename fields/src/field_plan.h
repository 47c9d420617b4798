#pragma once

#include <cstdint>
#include <vector>

#include "fields/src/field_op.h"
#include "fieldstep/field_list.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

struct FieldEntry;

inline Attribute attributeOf(const LazyColumn<double>& column) {
  return {column.data(), column.shared()};
}

/// What is known of all the bodies that a plan will run on.
struct BodySummary {
  std::size_t count = 0;
  bool unitMass = true;
  bool mayHaveMassless = false;
  bool groupsVary = false;
  bool mayHaveUngrouped = false;
  std::uint32_t sharedGroups = kAllGroups;  ///< Unless they vary.
  const double* queuedForces = nullptr;     ///< Stride 3. The last term of the sum, if any.
  double samplingInterval = 0;              ///< Seconds. With 0, magnetic fields are plain forces.

  friend bool operator==(const BodySummary&, const BodySummary&) = default;
};

/// One field list, reduced to the program that does its work for given bodies and times. Entries
/// that cannot act are dropped, and so are tests and factors that cannot matter. Its buffers only
/// grow. Use it in the standard floating-point mode.
class FieldPlan {
 public:
  explicit FieldPlan(std::pmr::memory_resource& memory);

  /// Prepares for samplings from `firstTime` to `lastTime`. Returns whether it had to rebuild.
  bool update(const FieldList& fields, const BodySummary& bodies, double firstTime,
              double lastTime);

  const FieldProgram& program() const { return program_; }
  bool hasImpureFields() const { return impureCount_ != 0; }
  bool hasDrag() const { return hasDrag_; }
  bool mayThrow() const { return mayThrow_; }
  /// A rough cost per body and sampling, in units of a light op.
  std::size_t cost() const { return cost_; }

  /// Must precede each sampling by the kernels. `order` is as for sampleCustom.
  void sampleImpureFields(const SampledBodies& bodies, const std::uint32_t* order, double time);

 private:
  void append(const FieldEntry& entry, const FieldOptions& options, double firstTime,
              double lastTime);
  void groupIntoPasses();

  FieldProgram program_;
  std::uint64_t revision_ = 0;  // 0 forces a rebuild.
  BodySummary bodies_;
  std::size_t impureCount_ = 0;
  std::size_t cost_ = 0;
  bool hasDrag_ = false;
  bool mayThrow_ = false;

  std::vector<FieldOp> ops_;
  std::vector<FieldPass> passes_;
  Column<double> impureValues_;
  Column<double> gathered_;
  Column<std::uint32_t> gatheredRows_;
};

}  // namespace fieldstep::detail
