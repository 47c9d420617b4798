#pragma once

// The inside of a FieldList, for the modules that step, hash and store one.

#include <algorithm>
#include <memory>
#include <vector>

#include "fields/src/field_data.h"
#include "fieldstep/field_list.h"
#include "layouts/src/checks.h"
#include "layouts/src/slot_table.h"

namespace fieldstep::detail {

struct FieldEntry {
  FieldData field;
  Units units;
  FieldOptions options;
  std::uint32_t slot;

  /// An explosion narrows the time window to its own. It wakes sleepers, and so does heat.
  FieldOptions effectiveOptions() const {
    FieldOptions own = options;
    own.wakesSleepingBodies |= field.isThermal();
    const auto* blast = std::get_if<ExplosionParameters>(&field.parameters);
    if (blast == nullptr) return own;
    own.startTime = std::max(own.startTime, blast->time);
    own.stopTime = std::min(own.stopTime, blast->time + blast->duration);
    own.wakesSleepingBodies = true;
    return own;
  }
};

/// Throws ParameterError if it is not a formula.
template <class Entry>
auto& formulaIn(Entry& entry) {
  if (!entry.field.compiled) throw ParameterError("entry", "is not a formula");
  return entry.field;
}

struct FieldEntries {
  std::vector<FieldEntry> inOrder;
  SlotTable slots{defaultArenaMemory()};

  std::size_t indexOf(FieldHandle handle) const { return slots.rowOf(handle, "field"); }
  FieldEntry& at(FieldHandle handle) { return inOrder[indexOf(handle)]; }

  bool mayReadIds() const {
    return std::ranges::any_of(inOrder, [](const FieldEntry& entry) {
      return entry.field.compiled || entry.field.readsIds;
    });
  }

  /// Those that its formulas read, each once.
  std::vector<std::string> attributeNames() const;

  /// A custom entry is stored without its field. `read` fills an empty list.
  void write(ByteWriter& out) const;
  void read(ByteReader& in);
};

/// All of it but its name.
void writeFormula(ByteWriter& out, const FieldData& field);

/// Throws ParameterError.
void checkEntry(Units units, const FieldOptions& options);

class FieldListAccess {
 public:
  static const FieldEntries& inside(const FieldList& list) { return *list.entries_; }

  static FieldEntries& edit(FieldList& list) { return list.edit(); }

  static void exchange(FieldList& list, std::unique_ptr<FieldEntries>& entries) {
    list.edit();
    list.entries_.swap(entries);
  }

  /// Changes whenever the list may have.
  static std::uint64_t revision(const FieldList& list) { return list.revision_; }

  /// While this is set, the list refuses every change.
  static bool& beingStepped(const FieldList& list) { return list.beingStepped_; }
};

}  // namespace fieldstep::detail
