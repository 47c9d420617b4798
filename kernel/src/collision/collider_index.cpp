#include "kernel/src/collision/collider_index.h"

#include <array>
#include <bit>
#include <utility>

#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/state/world_data.h"

namespace fieldstep::detail {
namespace {

/// Unlike ==, it tells 0 from -0.
bool haveSameBits(const Pose& a, const Pose& b) {
  using Bits = std::array<std::uint64_t, 7>;
  return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
}

}  // namespace

void ColliderIndex::update(const WorldData& world) {
  const ChangeLog& log = world.bodies.changes();
  const ColliderStore& store = world.contacts->colliders;
  const bool isCurrent = kind_ == Kind::Static
                             ? placesRevision_ == store.placesRevision()
                             : mark_ == log.mark() && stepCount_ == world.stepCount;
  if (!mark_ || !isCurrent) {
    const ChangeLog::Mark mark = std::exchange(mark_, {});  // In case memory runs out.
    if (!mark) clear();
    const auto refreshSlot = [&](std::uint32_t slot) { refresh(world, slot); };
    if (!log.forEachSince(mark, refreshSlot)) {
      const std::size_t slots = std::max(firstOfSlot_.size(), store.entries().size());
      for (std::uint32_t slot = 0; slot < slots; ++slot) refreshSlot(slot);
    } else if (kind_ == Kind::Moving && stepCount_ != world.stepCount) {
      forEachSlot(refreshSlot);
    }
    tree_.settle([&](std::uint32_t node) { return nodes_[node].placed.bounds; });
  }
  mark_ = log.mark();
  placesRevision_ = store.placesRevision();
  stepCount_ = world.stepCount;
}

void ColliderIndex::clear() {
  nodes_.clear();
  firstOfSlot_.clear();
  firstFree_ = kNone;
  planes_.clear();
  tree_.clear();
  sensors_ = bouncers_ = 0;
}

bool ColliderIndex::belongs(const BodyArena& bodies, BodyHandle body) const {
  if (!bodies.contains(body)) return false;
  const std::size_t row = bodies.rowOfSlot(body.index);
  return (bodies.typeOf(row) == BodyType::Static) == (kind_ == Kind::Static) && !bodies.isBall(row);
}

void ColliderIndex::refresh(const WorldData& world, std::uint32_t slot) {
  const BodyArena& bodies = world.bodies;
  const ColliderStore& store = world.contacts->colliders;
  if (slot >= store.entries().size() || !belongs(bodies, store.entries()[slot].body))
    return remove(slot);

  const ColliderStore::Entry& entry = store.entries()[slot];
  const std::size_t row = bodies.rowOfSlot(slot);
  const Pose frame = poseAt(bodies, row);
  if (firstOf(slot) != kNone) {
    const Node& old = nodes_[firstOf(slot)];
    if (old.placed.body == entry.body && old.placed.bodyId == bodies.ids()[row] &&
        haveSameBits(old.frame, frame) && old.list.lock() == entry.colliders) {
      return;
    }
  }
  remove(slot);
  for (std::uint32_t index = 0; index < entry.colliders->size(); ++index) {
    const Collider& collider = (*entry.colliders)[index];
    if (!collides(collider)) continue;
    add(slot, {.placed = PlacedCollider::of(bodies, store, entry.body, index),
               .isSensor = collider.contact.sensor,
               .bounces = collider.contact.restitution > 0,
               .frame = frame,
               .list = entry.colliders});
  }
}

void ColliderIndex::add(std::uint32_t slot, Node node) {
  if (slot >= firstOfSlot_.size()) firstOfSlot_.resize(slot + std::size_t{1}, kNone);
  if (firstFree_ == kNone) {
    nodes_.emplace_back();
    firstFree_ = static_cast<std::uint32_t>(nodes_.size() - 1);
  }
  const std::uint32_t at = std::exchange(firstFree_, nodes_[firstFree_].next);
  node.next = std::exchange(firstOfSlot_[slot], at);
  sensors_ += node.isSensor ? 1 : 0;
  bouncers_ += node.bounces ? 1 : 0;
  node.placed.isPlane() ? planes_.push_back(at) : tree_.insert(at, nodes_.size());
  nodes_[at] = std::move(node);
}

void ColliderIndex::remove(std::uint32_t slot) {
  while (firstOf(slot) != kNone) {
    const std::uint32_t at = firstOfSlot_[slot];
    Node& node = nodes_[at];
    firstOfSlot_[slot] = std::exchange(node.next, std::exchange(firstFree_, at));
    sensors_ -= node.isSensor ? 1 : 0;
    bouncers_ -= node.bounces ? 1 : 0;
    if (node.placed.isPlane()) std::erase(planes_, at);
    tree_.erase(at);
  }
}

}  // namespace fieldstep::detail
