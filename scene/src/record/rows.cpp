#include "scene/src/record/rows.h"

#include <algorithm>

#include "kernel/src/state/emitter_list.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::detail {

std::span<const Row> Rows::current() {
  if (listedAt_ == world().stepCount()) return rows_;
  inStandardFloatMode([&] {
    if (!listedAt_) listLoaded();
    if (!tallies_.empty()) followEmitters();
  });
  listedAt_ = world().stepCount();
  return rows_;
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

void Rows::listLoaded() {
  const std::vector<BodyHandle> bodies = world().bodies();
  rows_.reserve(bodies.size());
  for (std::uint32_t index = 0; index < loaded_.groups.size(); ++index) {
    const Group& group = loaded_.groups[index];
    for (std::size_t i = 0; i < group.instances * group.bodiesEach; ++i) {
      rows_.push_back({bodies.at(rows_.size()), rows_.size(), i / group.bodiesEach, index});
    }
  }
  nextId_ = loadedCount_ = rows_.size();
  for (const EmitterHandle emitter : loaded_.scene.emitters) {
    tallies_.push_back({world().emitter(emitter).rate * world().settings().dt});
  }
  if (!tallies_.empty()) emitting_ = tallies_.size() - 1;
}

void Rows::followEmitters() {
  rows_.erase(std::remove_if(rows_.begin() + loadedCount_, rows_.end(),
                             [&](const Row& row) { return !world().contains(row.body); }),
              rows_.end());
  const std::size_t colliders = loaded_.scene.colliders.size();
  const std::vector<BodyHandle> bodies = world().bodies();
  for (std::size_t place = rows_.size() + colliders; place < bodies.size(); ++place) {
    rows_.push_back(emitted(bodies[place], world().bodyId(bodies[place]) - colliders));
  }
}

/// Ids must come in order. Those that are passed over have expired.
Row Rows::emitted(BodyHandle body, std::uint64_t id) {
  for (; nextId_ <= id; ++nextId_) {
    while (!isParticleDue(tallies_[emitting_].owed)) {
      emitting_ = (emitting_ + 1) % tallies_.size();
      tallies_[emitting_].owed += tallies_[emitting_].perStep;
    }
    tallies_[emitting_].owed -= 1;
    ++tallies_[emitting_].made;
  }
  const std::size_t group = loaded_.groups.size() - tallies_.size() + emitting_;
  return {body, id, tallies_[emitting_].made - 1, static_cast<std::uint32_t>(group)};
}

}  // namespace fieldstep::detail
