#include "kernel/src/queries/query_index.h"

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/state/failure.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

constexpr int kScansPerTree = 32;

}  // namespace

void BallTree::build(const BodyArena& bodies) {
  items_.clear();
  items_.reserve(bodies.ballCount());
  for (std::uint32_t row = 0; row < bodies.size(); ++row) {
    const Vec3 center = bodies.positions()[row];
    if (!bodies.isBall(row) || !isFinite(center)) continue;
    items_.push_back({boundsOfBall(center, bodies.radii()[row]), center, row});
  }
  tree_.build(items_);
}

const QueryIndex& QueryIndex::of(const WorldState& world) {
  const std::lock_guard lock(world.contactState->queryMutex);
  return updated(world);
}

const BallTree* QueryIndex::ballsOf(const WorldState& world) {
  const std::lock_guard lock(world.contactState->queryMutex);
  QueryIndex& index = updated(world);
  if (!index.hasBallTree_ && ++index.scans_ > kScansPerTree) {
    index.balls_.build(world.bodies);
    index.hasBallTree_ = true;
  }
  return index.hasBallTree_ ? &index.balls_ : nullptr;
}

QueryIndex& QueryIndex::updated(const WorldState& world) {
  std::shared_ptr<QueryIndex>& index = world.contactState->queries;
  if (!index) index = std::make_shared<QueryIndex>();

  // Reset each cache key before rebuilding its tree, in case the rebuild runs out of memory.
  const std::uint64_t revision = world.contacts->colliders.placesRevision();
  if (index->placesRevision_ != revision) {
    index->placesRevision_.reset();
    index->editsAndSteps_.reset();
    index->placeStaticColliders(world);
    index->placesRevision_ = revision;
  }
  if (const std::pair now(*world.bodies.changes().mark(), world.stepCount);
      index->editsAndSteps_ != now) {
    index->editsAndSteps_.reset();
    index->placeMovingColliders(world);
    index->scans_ = 0;
    index->hasBallTree_ = false;
    index->editsAndSteps_ = now;
  }
  return *index;
}

void QueryIndex::placeStaticColliders(const WorldState& world) {
  const BodyArena& bodies = world.bodies;
  const ColliderStore& store = world.contacts->colliders;
  static_.clear();
  movers_.clear();
  for (const ColliderStore::Entry& entry : store.entries()) {
    if (!entry.body) continue;
    const std::size_t row = bodies.rowOf(entry.body);
    if (bodies.typeOf(row) == BodyType::Static) {
      static_.add(bodies, store, entry.body);
    } else if (!bodies.isBall(row) &&
               std::any_of(entry.colliders->begin(), entry.colliders->end(), collides)) {
      movers_.push_back(entry.body);
    }
  }
  static_.build();
}

void QueryIndex::placeMovingColliders(const WorldState& world) {
  moving_.clear();
  for (const BodyHandle body : movers_) {
    if (!isFiniteRow(world.bodies, world.bodies.rowOf(body))) continue;
    moving_.add(world.bodies, world.contacts->colliders, body);
  }
  moving_.build();
}

}  // namespace fieldstep::detail
