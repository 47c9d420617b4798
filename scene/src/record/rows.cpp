#include "scene/src/record/rows.h"

#include <algorithm>

#include "layouts/src/bytes.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::detail {

Rows::Rows(const LoadedScene& loaded, bool unwraps)
    : loaded_(loaded),
      attributes_(loaded.scene.world),
      unwraps_(unwraps),
      emitters_(loaded.emitters) {
  for (const Group& group : loaded.groups) endOfTables_ += group.instances * group.bodiesEach;
  endOfBrood_ = endOfTables_;
}

std::span<const Row> Rows::current() {
  if (listedAt_ == world().stepCount()) return rows_;
  if (!listedAt_ || !loaded_.hasFixedBodies()) inStandardFloatMode([&] { catchUp(); });
  listedAt_ = world().stepCount();
  return rows_;
}

std::size_t Rows::placeOf(std::uint64_t id) {
  const std::span<const Row> all = current();
  return std::ranges::lower_bound(all, id, {}, &Row::id) - all.begin();
}

bool Rows::hasRigidBodies() {
  const std::span<const Row> all = current();
  return std::any_of(all.begin(), all.end(),
                     [&](const Row& row) { return world().isRigid(row.body); });
}

ShownBody Rows::shown(BodyHandle body) const {
  ShownBody own = shownBody(world(), body);
  if (unwraps_) own.def.position = positionOf(body);
  return own;
}

void Rows::catchUp() {
  std::erase_if(rows_, [&](const Row& row) { return !world().contains(row.body); });
  if (!listedAt_) rows_.reserve(world().bodyCount());
  const std::size_t colliders = loaded_.scene.colliders.size();
  for (const BodyHandle body : world().bodies()) {
    const std::uint64_t id = world().bodyId(body);
    if (id < nextBodyId_) continue;
    nextBodyId_ = id + 1;
    if (id < endOfTables_) rows_.push_back(ofTables(body, id));
    if (id >= endOfTables_ + colliders) rows_.push_back(emitted(body, id - colliders));
  }
}

Row Rows::ofTables(BodyHandle body, std::uint64_t id) {
  const auto sizeOf = [](const Group& group) { return group.instances * group.bodiesEach; };
  while (id >= endOfGroup_) endOfGroup_ += sizeOf(loaded_.groups[group_++]);
  const Group& group = loaded_.groups[group_ - 1];
  return {body, id, (id + sizeOf(group) - endOfGroup_) / group.bodiesEach, group_ - 1};
}

Row Rows::emitted(BodyHandle body, std::uint64_t id) {
  const double dt = world().settings().dt;
  for (; id >= endOfBrood_; ++broods_) {
    const std::uint64_t step = broods_ / std::max<std::size_t>(emitters_.size(), 1);
    requireIntact(!emitters_.empty() && step < world().stepCount(), "emitters");
    EmitterList::Entry& emitter = emitters_[broods_ % emitters_.size()];
    const Brood brood = emitter.broodAt(static_cast<double>(step) * dt, dt);
    emitter.count(brood);
    endOfBrood_ += brood.size();
  }
  const std::size_t index = (broods_ - 1) % emitters_.size();
  const std::size_t group = loaded_.groups.size() - emitters_.size() + index;
  return {body, id, emitters_[index].made - (endOfBrood_ - id), static_cast<std::uint32_t>(group)};
}

}  // namespace fieldstep::detail
