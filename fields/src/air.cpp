#include "fields/src/air.h"

namespace fieldstep::detail {

void Air::update(const FieldEntries& entries, double time, bool wakingOnly) {
  time_ = time;
  winds_.clear();
  winds_.reserve(entries.inOrder.size());
  for (const FieldEntry& entry : entries.inOrder) {
    const FieldOptions& options = entry.options;
    if (!options.enabled || time < options.startTime || time >= options.stopTime) continue;
    if (wakingOnly && !options.wakesSleepingBodies) continue;
    if (!entry.field.air) continue;
    FieldOp& op = winds_.emplace_back(entry.field.opOf(*entry.field.air));
    op.groups = options.groups;
  }
}

Vec3 Air::at(const SampledBody& body) const {
  Vec3 sum;
  for (const FieldOp& op : winds_) {
    if ((op.groups & body.groups) == 0) continue;
    const bool isUniform = op.volumeCount == 0 && op.formula.linear.form == Linear::Form::Constant;
    sum += isUniform ? op.formula.linear.target : sampleOnce(op, body, time_);
  }
  return sum;
}

}  // namespace fieldstep::detail
