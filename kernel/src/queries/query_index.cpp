#include "kernel/src/queries/query_index.h"

#include "kernel/src/contacts/contact_state.h"

namespace fieldstep::detail {

const QueryIndex& QueryIndex::of(const WorldState& world) {
  const std::lock_guard lock(world.contactState->queryMutex);
  QueryIndex& index = keptBy(world);
  index.static_.update(world);
  index.moving_.update(world);
  return index;
}

std::array<QueryIndex::Balls, 2> QueryIndex::prepareBalls(const WorldState& world) {
  const std::lock_guard lock(world.contactState->queryMutex);
  QueryIndex& index = keptBy(world);
  const auto prepared = [&](BallIndex& balls) {
    return Balls{&balls, balls.prepare(world.bodies, world.stepCount)};
  };
  return {prepared(index.asleep_), prepared(index.awake_)};
}

QueryIndex& QueryIndex::keptBy(const WorldState& world) {
  std::shared_ptr<QueryIndex>& index = world.contactState->queries;
  if (!index) index = std::make_shared<QueryIndex>();
  return *index;
}

}  // namespace fieldstep::detail
