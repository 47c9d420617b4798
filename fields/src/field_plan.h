#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "fields/src/formula_inputs.h"
#include "fields/src/stiffness.h"
#include "fields/src/volume_zones.h"
#include "fields/src/zone_rows.h"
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
  const double* pairForces = nullptr;       ///< Stride 3. The term after the fields, if any.
  const double* queuedForces = nullptr;     ///< Stride 3. The last term of the sum, if any.
  bool steps = false;       ///< Otherwise magnetic fields are plain forces, and no drag is stiff.
  double briefWindow = -1;  ///< s. See FieldOp::isBrief.
  Vec3 periods{};           ///< m, of periodic space. 0 is none.

  friend bool operator==(const BodySummary&, const BodySummary&) = default;
};

/// One field list, reduced to the program that does its work for given bodies and times. Entries
/// that cannot act are dropped, and so are tests and factors that cannot matter. Its buffers only
/// grow. Use it in the standard floating-point mode.
class FieldPlan {
 public:
  explicit FieldPlan(std::pmr::memory_resource& memory);

  /// Makes room for that list and that many bodies, whatever the time.
  void reserve(const FieldList& fields, std::size_t bodies);
  /// Prepares for samplings from `firstTime` to `lastTime`.
  void update(const FieldList& fields, const BodySummary& bodies, double firstTime,
              double lastTime);
  /// Must come between that and a sampling, and again after the bodies' columns have moved. With
  /// `rows`, only those are sampled. Throws ParameterError if a formula reads what they lack.
  void bind(const FormulaInputs& inputs, std::span<const std::uint32_t> rows = {});

  bool hasInputs() const { return !inputs_.empty(); }

  const FieldProgram& program() const { return program_; }
  /// The program's quadratic drag, with each op as a plain wind of the same coefficient. Null if
  /// there is none.
  const FieldProgram* linearisedDrag() const { return side(&SidePrograms::linearised); }
  /// Its formulas' CompiledFormula::heat. Null if there is none.
  const FieldProgram* heat() const { return side(&SidePrograms::heat); }
  /// Of all the list's thermal entries together.
  std::uint64_t noiseSeed() const { return noiseSeed_; }
  /// Whether it has a term whose stiffness depends on where the bodies are.
  bool hasVaryingPace() const { return stiffness_.hasFormulas || hasPairForces(); }
  /// Its formulas' CompiledFormula::pace, with the built-in drag and springs that bear on a
  /// varying pace. Null if it has none.
  const FieldProgram* pace() const;
  bool hasPairForces() const { return bodies_.pairForces != nullptr; }
  /// For a body in every group.
  const Stiffness& stiffness() const { return stiffness_; }
  /// Whether some entry has a time window.
  bool dependsOnTime() const { return revision_ == 0; }
  /// Which entries bear on a formula's pace must not depend on how many steps a call takes.
  bool isForOneStep() const { return (hasFormulas_ || hasPairForces()) && dependsOnTime(); }
  bool hasImpureFields() const { return impureCount_ != 0; }
  bool hasDrag() const { return hasDrag_; }
  bool mayThrow() const { return mayThrow_; }
  /// A rough cost per body and sampling, in units of a light op.
  std::size_t cost() const { return cost_; }

  /// Must precede each sampling by the kernels. `order` is as for sampleCustom.
  void sampleImpureFields(const SampledBodies& bodies, const std::uint32_t* order, double time,
                          const SamplingSpan& span = {});

 private:
  struct SideProgram {
    FieldProgram program;
    std::vector<FieldOp> ops;
    std::vector<FieldPass> passes;
    VolumeZones zones;
  };
  struct SidePrograms {
    SideProgram linearised;
    SideProgram heat;
    SideProgram pace;
  };
  static constexpr SideProgram SidePrograms::*kSides[] = {&SidePrograms::linearised,
                                                          &SidePrograms::heat, &SidePrograms::pace};

  const FieldProgram* side(SideProgram SidePrograms::*which) const {
    return sides_ && !((*sides_).*which).ops.empty() ? &((*sides_).*which).program : nullptr;
  }
  FieldOp& addTo(SideProgram SidePrograms::*which, const FieldOp& op);
  /// `op` has the entry's place, and its formula's inputs.
  void append(const FieldEntry& entry, FieldOp op, double firstTime, double lastTime);
  void appendToSides(const FieldEntry& entry, const FieldOp& op);
  void cull(std::size_t withVolumes);

  FieldProgram program_;
  const FieldList* list_ = nullptr;
  std::uint64_t revision_ = 0;  // 0 forces a rebuild.
  BodySummary bodies_;
  std::size_t impureCount_ = 0;
  std::size_t cost_ = 0;
  bool samplesInZones_ = false;  // Some op does.
  bool hasDrag_ = false;
  bool mayThrow_ = false;
  bool hasFormulas_ = false;  // At any time.
  std::uint64_t noiseSeed_ = 0;
  Stiffness stiffness_;

  std::vector<FieldOp> ops_;
  std::vector<FieldPass> passes_;
  VolumeZones zones_;
  std::unique_ptr<SidePrograms> sides_;  // Null until a list has needed one.
  std::vector<Attribute> inputs_;        // Of each formula in turn.
  Column<double> gatheredInputs_;
  Column<std::uint64_t> gatheredIds_;
  Column<double> impureValues_;
  Column<double> gathered_;
  Column<std::uint32_t> gatheredRows_;
  ZoneRows zoneRows_;
};

}  // namespace fieldstep::detail
