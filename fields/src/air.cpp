#include "fields/src/air.h"

#include "fields/src/body_loads.h"
#include "fields/src/field_kinds.h"

namespace fieldstep::detail {

void Air::update(const FieldEntries& entries, double time, bool wakingOnly) {
  winds_.clear();
  winds_.reserve(entries.inOrder.size());
  for (const FieldEntry& entry : entries.inOrder) {
    const FieldOptions& options = entry.options;
    if (!options.enabled || time < options.startTime || time >= options.stopTime) continue;
    if (wakingOnly && !options.wakesSleepingBodies) continue;
    const std::optional<FieldParameters> air = airOf(entry.field.parameters);
    if (!air) continue;
    FieldOp& op = winds_.emplace_back(entry.field.op());
    op.formula = compileFormula(*air);
    op.groups = options.groups;
  }
}

Vec3 Air::at(Vec3 position, std::uint32_t groups) const {
  Vec3 sum;
  for (const FieldOp& op : winds_) {
    if ((op.groups & groups) != 0) sum += sampleBuiltIn(op, position, {}, 0);
  }
  return sum;
}

}  // namespace fieldstep::detail
