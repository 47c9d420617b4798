// What worlds and steppers have in common, and a world's life and clock.

#include "bindings/c/src/objects.h"
#include "bindings/c/src/sigint_watch.h"

using namespace fieldstep;
using namespace fieldstep::c;

InUse::InUse(std::shared_ptr<Simulation> simulation, Access access)
    : simulation_(std::move(simulation)),
      own_(&simulation_->usage, access),
      batch_(simulation_->batchUsage(), access == Access::Read ? access : Access::Share) {}
InUse::~InUse() = default;

namespace {

template <class Id>
fieldstep_status getSettings(Id id, fieldstep_settings* settings) {
  return reading(id, [&](auto& it) { StructOutput("settings", settings).setFrom(it.settings()); });
}

template <class Id>
fieldstep_status setSettings(Id id, const fieldstep_settings* settings) {
  return changing(id,
                  [&](auto& it) { it.setSettings(readAs<WorldSettings>("settings", settings)); });
}

template <class Id>
fieldstep_status setExecutor(Id id, fieldstep_executor executor) {
  return changing(id, [&](auto& it) { it.setExecutor(lookUp(executor)); });
}

template <class Id>
fieldstep_status getTime(Id id, double* time) {
  return reading(id, [&](auto& it) { required("time", time) = it.time(); });
}

template <class Id, class ListId>
fieldstep_status getList(Id id, ListId* list) {
  return guard([&] {
    lookUp(id);
    required("list", list).id = withKind(IdTraits<ListId>::kKind, id.id);
  });
}

}  // namespace

fieldstep_status fieldstep_settings_init(fieldstep_settings* settings, size_t size) {
  return initStruct("settings", settings, size);
}

fieldstep_status fieldstep_world_create(const fieldstep_settings* settings,
                                        const fieldstep_allocator* allocator,
                                        fieldstep_world* world) {
  return guard([&] {
    fieldstep_world& id = required("world", world);
    const auto memory = std::make_shared<WorldMemory>(allocator);
    publishNew(id, memory, World(readAs<WorldSettings>("settings", settings), *memory));
    memory->adoptUserData();
  });
}

fieldstep_status fieldstep_world_destroy(fieldstep_world world) { return destroyObject(world); }

fieldstep_status fieldstep_world_gravity_at(fieldstep_world world, const double* points,
                                            size_t count, uint32_t groups, double* gravities) {
  return reading(world, [&](const World& it) {
    it.gravityAt(vectorsOf("points", points, count), vectorsOf("gravities", gravities, count),
                 groups);
  });
}

fieldstep_status fieldstep_world_advance(fieldstep_world world, uint64_t steps) {
  return accessing(world, Access::Step, [&](World& it) { it.advance(steps); });
}

fieldstep_status fieldstep_world_advance_until_sigint(fieldstep_world world, uint64_t steps,
                                                      uint64_t* taken) {
  return accessing(world, Access::Step, [&](World& it) {
    required("taken", taken);
    *taken = it.advanceUntil(steps, SigintWatch().flag());
  });
}

fieldstep_status fieldstep_world_step_count(fieldstep_world world, uint64_t* steps) {
  return reading(world, [&](const World& it) { required("steps", steps) = it.stepCount(); });
}

fieldstep_status fieldstep_world_state_hash(fieldstep_world world, uint64_t* hash) {
  return reading(world, [&](const World& it) { required("hash", hash) = it.stateHash(); });
}

fieldstep_status fieldstep_world_failure(fieldstep_world world, fieldstep_body* body,
                                         uint64_t* step) {
  return reading(world, [&](const World& it) {
    required("body", body);
    const StepFailure failure = it.failure().value_or(StepFailure{});
    required("step", step) = failure.step;
    *body = toC(failure.body);
  });
}

fieldstep_status fieldstep_world_get_settings(fieldstep_world world, fieldstep_settings* settings) {
  return getSettings(world, settings);
}

fieldstep_status fieldstep_world_set_settings(fieldstep_world world,
                                              const fieldstep_settings* settings) {
  return setSettings(world, settings);
}

fieldstep_status fieldstep_world_set_executor(fieldstep_world world, fieldstep_executor executor) {
  return setExecutor(world, executor);
}

fieldstep_status fieldstep_world_substeps_taken(fieldstep_world world, int32_t* count) {
  return reading(world, [&](auto& it) { required("count", count) = it.substepsTaken(); });
}

fieldstep_status fieldstep_world_worst_overlap(fieldstep_world world, double* share) {
  return reading(world, [&](auto& it) { required("share", share) = it.worstOverlap(); });
}

fieldstep_status fieldstep_world_get_time(fieldstep_world world, double* time) {
  return getTime(world, time);
}

fieldstep_status fieldstep_world_set_time(fieldstep_world world, double time) {
  return changing(world, [&](auto& it) { it.setTime(time); });
}

fieldstep_status fieldstep_world_field_list(fieldstep_world world, fieldstep_field_list* list) {
  return getList(world, list);
}

fieldstep_status fieldstep_world_gravity_list(fieldstep_world world, fieldstep_gravity_list* list) {
  return getList(world, list);
}

fieldstep_status fieldstep_stepper_get_settings(fieldstep_stepper stepper,
                                                fieldstep_settings* settings) {
  return getSettings(stepper, settings);
}

fieldstep_status fieldstep_stepper_set_settings(fieldstep_stepper stepper,
                                                const fieldstep_settings* settings) {
  return setSettings(stepper, settings);
}

fieldstep_status fieldstep_stepper_set_executor(fieldstep_stepper stepper,
                                                fieldstep_executor executor) {
  return setExecutor(stepper, executor);
}

fieldstep_status fieldstep_stepper_substeps_taken(fieldstep_stepper stepper, int32_t* count) {
  return reading(stepper, [&](auto& it) { required("count", count) = it.substepsTaken(); });
}

fieldstep_status fieldstep_stepper_get_time(fieldstep_stepper stepper, double* time) {
  return getTime(stepper, time);
}

fieldstep_status fieldstep_stepper_set_time(fieldstep_stepper stepper, double time) {
  return changing(stepper, [&](auto& it) { it.setTime(time); });
}

fieldstep_status fieldstep_stepper_field_list(fieldstep_stepper stepper,
                                              fieldstep_field_list* list) {
  return getList(stepper, list);
}

fieldstep_status fieldstep_stepper_gravity_list(fieldstep_stepper stepper,
                                                fieldstep_gravity_list* list) {
  return getList(stepper, list);
}
