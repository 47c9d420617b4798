#include "bindings/c/src/objects.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

class RetainedBlock {
 public:
  RetainedBlock(std::shared_ptr<WorldMemory> memory, const void* block)
      : memory_(std::move(memory)), block_(block) {
    memory_->retain(block_);
  }
  ~RetainedBlock() { memory_->release(block_); }
  RetainedBlock(const RetainedBlock&) = delete;
  RetainedBlock& operator=(const RetainedBlock&) = delete;

 private:
  std::shared_ptr<WorldMemory> memory_;
  const void* block_;
};

/// Each arena is the start of one block of the world's memory.
struct RetainedView {
  RetainedView(const std::shared_ptr<WorldMemory>& memory, const fieldstep_arenas& arenas)
      : positions(memory, arenas.positions), velocities(memory, arenas.velocities) {}

  RetainedBlock positions;
  RetainedBlock velocities;
};

fieldstep_arenas arenasOf(const World& world) {
  return {.count = world.bodyCount(),
          .positions = world.positions().data(),
          .velocities = world.velocities().data()};
}

}  // namespace

template <>
struct c::IdTraits<fieldstep_view> : Names<Kind::View, RetainedView> {};

fieldstep_status fieldstep_arenas_init(fieldstep_arenas* arenas, size_t size) {
  return initStruct("arenas", arenas, size);
}

fieldstep_status fieldstep_world_arenas(fieldstep_world world, fieldstep_arenas* arenas) {
  return reading(world, [&](const World& it) { StructOutput("arenas", arenas).set(arenasOf(it)); });
}

fieldstep_status fieldstep_world_retain_view(fieldstep_world world, fieldstep_arenas* arenas,
                                             fieldstep_view* view) {
  return guard([&] {
    const InUse use(lookUp(world), Access::Read);
    const StructOutput output("arenas", arenas);
    const fieldstep_arenas present = arenasOf(use->world());
    publishNew(required("view", view), use->memory(), present);
    output.set(present);
  });
}

fieldstep_status fieldstep_view_release(fieldstep_view view) { return destroyObject(view); }

fieldstep_status fieldstep_world_bodies_by_row(fieldstep_world world, fieldstep_body* bodies,
                                               size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    ListOutput("bodies", bodies, capacity, count).fill(it.bodyCount(), [&](std::size_t row) {
      return toC(it.bodyAtRow(row));
    });
  });
}

fieldstep_status fieldstep_world_ids_by_row(fieldstep_world world, uint64_t* ids, size_t capacity,
                                            size_t* count) {
  return reading(world, [&](const World& it) {
    ListOutput("ids", ids, capacity, count).fill(it.bodyCount(), [&](std::size_t row) {
      return it.bodyId(it.bodyAtRow(row));
    });
  });
}
