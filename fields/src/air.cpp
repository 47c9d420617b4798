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
    FieldOp op = entry.field.op();
    op.groups = options.groups;
    Formula& formula = op.formula;
    if (formula.kind == FieldKind::Wind || formula.kind == FieldKind::QuadraticDrag) {
      formula = {.uniform = {formula.kind == FieldKind::Wind ? formula.wind.wind
                                                             : formula.quadraticDrag.wind}};
    } else if (formula.kind == FieldKind::Grid && formula.grid.isWind) {
      formula.grid.isWind = false;
    } else {
      continue;
    }
    winds_.push_back(op);
  }
}

Vec3 Air::at(Vec3 position, std::uint32_t groups) const {
  Vec3 sum;
  for (const FieldOp& op : winds_) {
    if ((op.groups & groups) == 0) continue;
    const bool isEverywhere = op.formula.kind == FieldKind::Uniform && op.volumeCount == 0;
    sum += isEverywhere ? op.formula.uniform.acceleration : sampleBuiltIn(op, position, {}, 0);
  }
  return sum;
}

}  // namespace fieldstep::detail
