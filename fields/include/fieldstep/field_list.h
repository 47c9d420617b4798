#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>

#include "fieldstep/body.h"
#include "fieldstep/force_field.h"

namespace fieldstep {

namespace detail {
struct FieldEntries;
class FieldListAccess;
}  // namespace detail

using FieldHandle = Handle<struct FieldTag>;

/// What a field's value means. There is no default: a wrong guess would be off by the mass.
enum class Units {
  Force = 1,     ///< Newtons.
  Acceleration,  ///< m/s^2; multiplied by each body's mass.
};

/// When an entry acts, and on which bodies.
struct FieldOptions {
  bool enabled = true;
  std::uint32_t groups = kAllGroups;  ///< Must share a bit with the body's groups.
  /// The entry counts in a sampling at time t if startTime <= t < stopTime.
  double startTime = -std::numeric_limits<double>::infinity();
  double stopTime = std::numeric_limits<double>::infinity();
  /// Before each step, a sleeper wakes if the entries with this flag do not sum to zero on it.
  bool wakesSleepingBodies = false;
};

/// Fields in the order in which each body sums them.
///
/// An entry has its own copy of its field's parameters. The setters keep its place in the order,
/// and allocate nothing. A copy accepts the original's handles, and assigning to a list swaps its
/// own for those.
class FieldList {
 public:
  FieldList();
  /// Explicit, since `auto fields = world.fields()` would otherwise edit a copy.
  explicit FieldList(const FieldList& other);
  /// Copies too, so that a world never loses its list.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor,performance-move-constructor-init)
  FieldList(FieldList&& other) : FieldList(other) {}
  FieldList& operator=(const FieldList& other);
  ~FieldList();

  /// Appends an entry. A field that is added twice counts twice.
  FieldHandle add(const ForceField& field, Units units, const FieldOptions& options = {});
  void remove(FieldHandle entry);

  std::size_t size() const;
  bool contains(FieldHandle entry) const;
  /// The entry at a place in the order.
  FieldHandle handleAt(std::size_t index) const;

  Units units(FieldHandle entry) const;

  /// For built-in fields only. The entry keeps its volumes, and may change its kind.
  FieldParameters parameters(FieldHandle entry) const;
  void setParameters(FieldHandle entry, const FieldParameters& parameters);

  // For formulas only.
  bool isFormula(FieldHandle entry) const;
  FormulaParameters formula(FieldHandle entry) const;
  /// It parses the text anew, and so allocates. The entry keeps its volumes.
  void setFormula(FieldHandle entry, const FormulaParameters& formula);
  double constant(FieldHandle entry, std::string_view name) const;
  void setConstant(FieldHandle entry, std::string_view name, double value);

  /// For a field made by volumeField. Level 0 is the innermost volume.
  Volume volume(FieldHandle entry, std::size_t level = 0) const;
  void setVolume(FieldHandle entry, const Volume& volume, std::size_t level = 0);

  FieldOptions options(FieldHandle entry) const;
  void setEnabled(FieldHandle entry, bool enabled);
  void setGroups(FieldHandle entry, std::uint32_t groups);
  void setTimeWindow(FieldHandle entry, double startTime, double stopTime);

  /// Writes each body's total in newtons: the bits that a step would apply, but for magnetic
  /// fields, which it takes as plain forces, and for thermal noise. Ages are `time`. Missing arrays
  /// take BodyDef's defaults. Values are not checked. `forces` must not overlap the inputs.
  void sumForces(const BodyArrays& bodies, double time, MutableVec3View forces) const;

 private:
  friend class detail::FieldListAccess;

  detail::FieldEntries& edit();

  std::unique_ptr<detail::FieldEntries> entries_;
  std::uint64_t revision_ = 1;
  mutable bool beingStepped_ = false;
};

}  // namespace fieldstep
