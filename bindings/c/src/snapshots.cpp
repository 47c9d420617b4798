#include "bindings/c/src/objects.h"
#include "fieldstep/snapshot.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

struct SnapshotObject {
  explicit SnapshotObject(Snapshot initial = {}) : saved(std::move(initial)) {}

  Usage usage{Kind::Snapshot};
  Snapshot saved;
};

}  // namespace

template <>
struct c::IdTraits<fieldstep_snapshot> : Names<Kind::Snapshot, SnapshotObject> {};

namespace {

template <class Work>
void withSnapshot(fieldstep_snapshot id, Access access, Work work) {
  const auto object = lookUp(id);
  const Claim claim(&object->usage, access);
  work(object->saved);
}

}  // namespace

fieldstep_status fieldstep_snapshot_create(fieldstep_snapshot* snapshot) {
  return guard([&] { publishNew(required("snapshot", snapshot)); });
}

fieldstep_status fieldstep_snapshot_create_from_bytes(const void* bytes, size_t count,
                                                      fieldstep_snapshot* snapshot) {
  return guard([&] {
    fieldstep_snapshot& id = required("snapshot", snapshot);
    publishNew(id, Snapshot::fromBytes(itemsOf<const std::byte>("bytes", bytes, count)));
  });
}

fieldstep_status fieldstep_snapshot_destroy(fieldstep_snapshot snapshot) {
  return destroyObject(snapshot);
}

fieldstep_status fieldstep_snapshot_to_bytes(fieldstep_snapshot snapshot, void* bytes,
                                             size_t capacity, size_t* count) {
  return guard([&] {
    const ListOutput output("bytes", static_cast<std::byte*>(bytes), capacity, count);
    withSnapshot(snapshot, Access::Read, [&](const Snapshot& saved) {
      const std::vector<std::byte> all = saved.toBytes();
      output.fill(all.size(), [first = all.data()](std::size_t i) { return first[i]; });
    });
  });
}

fieldstep_status fieldstep_world_save_snapshot(fieldstep_world world, fieldstep_snapshot snapshot) {
  return reading(world, [&](const World& it) {
    withSnapshot(snapshot, Access::Change, [&](Snapshot& saved) { it.saveSnapshot(saved); });
  });
}

fieldstep_status fieldstep_world_restore_snapshot(fieldstep_world world,
                                                  fieldstep_snapshot snapshot) {
  return changing(world, [&](World& it) {
    withSnapshot(snapshot, Access::Read, [&](const Snapshot& saved) { it.restoreSnapshot(saved); });
  });
}
