#include "fields/src/air.h"

#include "fields/src/body_loads.h"

namespace fieldstep::detail {

void Air::update(const FieldEntries& entries, double time, bool wakingOnly) {
  winds_.clear();
  winds_.reserve(entries.inOrder.size());
  for (const FieldEntry& entry : entries.inOrder) {
    const FieldOptions& options = entry.options;
    if (!options.enabled || time < options.startTime || time >= options.stopTime) continue;
    if (wakingOnly && !options.wakesSleepingBodies) continue;
    if (!entry.field.air) continue;
    FieldOp& op = winds_.emplace_back(entry.field.op());
    op.formula = *entry.field.air;
    op.groups = options.groups;
  }
}

Vec3 Air::at(Vec3 position, std::uint32_t groups) const {
  Vec3 sum;
  for (const FieldOp& op : winds_) {
    if ((op.groups & groups) == 0) continue;
    const bool isUniform = op.volumeCount == 0 && op.formula.linear.form == Linear::Form::Constant;
    sum += isUniform ? op.formula.linear.target : sampleBuiltIn(op, position, {}, 0);
  }
  return sum;
}

}  // namespace fieldstep::detail
