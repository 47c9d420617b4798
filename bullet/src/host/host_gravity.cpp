#include "bullet/src/host/host_gravity.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>

#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

/// Leaves a number in the object's extension pointer, which Bullet itself only clears, unless
/// something is there already.
const void* stampOnce(const btCollisionObject& object) {
  static std::atomic<std::uintptr_t> lastStamp = 0;
  if (object.internalGetExtensionPointer() == nullptr) {
    const_cast<btCollisionObject&>(object).internalSetExtensionPointer(
        std::bit_cast<void*>(++lastStamp));
  }
  return object.internalGetExtensionPointer();
}

}  // namespace

BodyHandle HostGravity::enrol(const btCollisionObject& object) {
  const btCollisionObjectArray& objects = world_.getCollisionObjectArray();
  const int index = object.getWorldArrayIndex();
  if (index < 0 || index >= objects.size() || objects[index] != &object)
    throw ParameterError("owner", "is not in this Bullet world: add it there first");
  const BodyHandle handle{ownersEnrolled_++, 1};
  owners_.push_back(
      {handle, &object, stampOnce(object), object.getBroadphaseHandle()->getUid(), index});
  return handle;
}

HostGravity::Owner& HostGravity::ownerOf(BodyHandle handle) {
  return *std::partition_point(owners_.begin(), owners_.end(), [&](const Owner& owner) {
    return owner.handle.index < handle.index;
  });
}

void HostGravity::locate(Owner& owner) const {
  if (owner.index < 0) return;
  const btCollisionObjectArray& objects = world_.getCollisionObjectArray();
  // Removing an object moves the last one down into its place.
  int index = std::min(owner.index, objects.size() - 1);
  while (index >= 0 && objects[index] != owner.object) --index;
  const bool isThere = index >= 0 && owner.object->internalGetExtensionPointer() == owner.stamp &&
                       owner.object->getBroadphaseHandle()->getUid() == owner.proxyId;
  owner.index = isThere ? index : -1;
  if (isThere) owner.pose = fromBullet(owner.object->getWorldTransform());
}

void HostGravity::removeOrphans() {
  for (std::size_t at = list.inOrder().size(); at-- > 0;) {
    const GravityEntry& entry = list.inOrder()[at];
    if (entry.owner() && ownerOf(entry.owner()).index < 0) list.remove(list.handleOf(entry));
  }
}

HostGravity::Change HostGravity::look() {
  bool anyLeft = false;
  bool anyMoved = false;
  for (Owner& owner : owners_) {
    locate(owner);
    anyLeft |= owner.index < 0;
    anyMoved |= owner.pose != owner.sampledPose;
  }
  if (anyLeft) removeOrphans();
  if (list.revision() != sampled_.revision()) return Change::Edited;
  return anyMoved ? Change::OwnerMoved : Change::None;
}

void HostGravity::catchUp() {
  if (list.revision() != sampled_.revision()) {
    sampled_.reserveToCopy(list);
    sampled_ = list;
    std::erase_if(owners_, [&](const Owner& owner) { return !list.isOwner(owner.handle); });
  }
  for (Owner& owner : owners_) owner.sampledPose = owner.pose;
}

void HostGravity::reserve(std::size_t bodies) {
  sums_.reserve(grownCapacity(sums_.capacity(), bodies));
}

void HostGravity::plan(const BodyBatch& batch) {
  if (!sampled_.owners().empty()) {
    rowOfObject_.resize(world_.getNumCollisionObjects());
    for (std::size_t row = 0; row < batch.size(); ++row)
      rowOfObject_[batch.body(row).getWorldArrayIndex()] = row;
  }
  plan_.update(sampled_, {}, [&](BodyHandle handle) {
    const Owner& owner = ownerOf(handle);
    const std::size_t row = owner.index < 0 ? kNoRow : rowOfObject_[owner.index];
    const bool isInBatch = row < batch.size() && &batch.body(row) == owner.object;
    return OwnerPlace{owner.sampledPose, isInBatch ? row : kNoRow};
  });
}

void HostGravity::sumOnto(Vec3 worldGravity, const BodyBatch& batch, const Workers& workers) {
  GravityProgram program = plan_.program();
  program.world = worldGravity;
  const auto work = static_cast<double>(batch.size() * (plan_.cost() + 1));
  sums_.resize(batch.size());
  workers.forRanges(batch.size(), Workers::tasksFor(work), [&](std::size_t begin, std::size_t end) {
    activeGravityKernels().gravityAt(program, {&batch.positions()->x, nullptr, batch.groups(), end},
                                     begin, {}, &sums_[begin].x);
  });
}

void HostGravity::sample(const BodyBatch& batch, const Workers& workers,
                         std::vector<FieldGravity>& out) {
  out.assign(batch.size(), {});
  if (batch.size() == 0) return;
  const auto has = [&](GravityCombine combine) {
    return std::any_of(sampled_.inOrder().begin(), sampled_.inOrder().end(),
                       [&](const GravityEntry& entry) {
                         return entry.enabled && entry.definition->field.combine == combine;
                       });
  };
  plan(batch);
  if (has(GravityCombine::Priority)) {
    // Pass NaN as the world's gravity: the sum is a number only where a field replaces it.
    sumOnto({std::numeric_limits<double>::quiet_NaN(), 0, 0}, batch, workers);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      if (!std::isnan(sums_[row].x)) out[row] = {sums_[row], true};
    }
  }
  if (has(GravityCombine::Add)) {
    sumOnto({}, batch, workers);
    for (std::size_t row = 0; row < batch.size(); ++row) out[row].acceleration = sums_[row];
  }
}

}  // namespace fieldstep::detail
