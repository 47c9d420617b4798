#include <map>

#include "bindings/c/src/objects.h"
#include "bindings/c/src/sigint_watch.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

struct WorldOutcome {
  fieldstep_status status;
  std::string message;
};

struct BatchObject {
  BatchObject() = default;
  BatchObject(const BatchObject&) = delete;
  BatchObject& operator=(const BatchObject&) = delete;
  /// The storage lasts as long as its worlds do, and must not keep a host's executor.
  ~BatchObject() { storage->worlds.setExecutor(std::move(firstExecutor)); }

  std::shared_ptr<Executor> firstExecutor = defaultExecutor();
  std::shared_ptr<BatchStorage> storage = std::make_shared<BatchStorage>();
  std::vector<std::shared_ptr<Simulation>> members;
  std::map<std::size_t, WorldOutcome> failures;  ///< Of the last advance, by index.
};

}  // namespace

template <>
struct c::IdTraits<fieldstep_batch> : Names<Kind::Batch, BatchObject> {};

namespace {

template <class Work>
fieldstep_status withBatch(fieldstep_batch id, Access access, Work work) {
  return guard([&] {
    const auto batch = lookUp(id);
    const Claim claim(&batch->storage->usage, access);
    work(*batch);
  });
}

/// Keeps each world's failure, and throws the first.
void reportFailures(BatchObject& batch, const std::vector<WorldError>& errors) {
  batch.failures.clear();
  for (const WorldError& error : errors) {
    const fieldstep_status status = report(error.exception);
    batch.failures[error.world] = {status, fieldstep_last_error()};
  }
  if (batch.failures.empty()) return;
  const auto& [index, first] = *batch.failures.begin();
  throw Failure(first.status, std::to_string(batch.failures.size()) + " of " +
                                  std::to_string(batch.members.size()) + " worlds failed; world " +
                                  std::to_string(index) + ": " + first.message);
}

}  // namespace

fieldstep_status fieldstep_batch_create(fieldstep_batch* batch) {
  return guard([&] { publishNew(required("batch", batch)); });
}

fieldstep_status fieldstep_batch_destroy(fieldstep_batch batch) { return destroyObject(batch); }

fieldstep_status fieldstep_batch_add(fieldstep_batch batch, fieldstep_world world) {
  return guard([&] {
    const auto object = lookUp(batch);
    const auto member = lookUp(world);
    const Claim batchClaim(&object->storage->usage, Access::Change);
    const Claim worldClaim(&member->usage, Access::Change);
    if (!member->batch.expired())
      throw Error(ErrorCode::InvalidState, "the world is already in a batch");

    // Room is made with a stand-in, so that running out of memory cannot lose the world.
    object->members.reserve(std::bit_ceil(object->members.size() + 1));
    member->moveTo(object->storage, object->storage->worlds.add(World()));
    member->batch = object;
    object->members.push_back(member);
  });
}

fieldstep_status fieldstep_batch_size(fieldstep_batch batch, size_t* count) {
  return withBatch(batch, Access::Read,
                   [&](const BatchObject& it) { required("count", count) = it.members.size(); });
}

fieldstep_status fieldstep_batch_set_executor(fieldstep_batch batch, fieldstep_executor executor) {
  return withBatch(batch, Access::Change,
                   [&](BatchObject& it) { it.storage->worlds.setExecutor(lookUp(executor)); });
}

fieldstep_status fieldstep_batch_advance(fieldstep_batch batch, uint64_t steps) {
  return withBatch(batch, Access::Step,
                   [&](BatchObject& it) { reportFailures(it, it.storage->worlds.advance(steps)); });
}

fieldstep_status fieldstep_batch_advance_until_sigint(fieldstep_batch batch, uint64_t steps,
                                                      uint64_t* taken) {
  return withBatch(batch, Access::Step, [&](BatchObject& it) {
    WorldBatch& worlds = it.storage->worlds;
    checkArray("taken", taken, worlds.size(), sizeof *taken);
    for (std::size_t i = 0; i < worlds.size(); ++i) taken[i] = worlds[i].stepCount();
    const std::vector<WorldError> errors = worlds.advanceUntil(steps, SigintWatch().flag());
    for (std::size_t i = 0; i < worlds.size(); ++i) taken[i] = worlds[i].stepCount() - taken[i];
    reportFailures(it, errors);
  });
}

fieldstep_status fieldstep_batch_world_status(fieldstep_batch batch, size_t index,
                                              fieldstep_status* status, const char** message) {
  return withBatch(batch, Access::Read, [&](const BatchObject& it) {
    detail::checkIndex("index", index, it.members.size());
    required("status", status);
    const auto found = it.failures.find(index);
    const bool failed = found != it.failures.end();
    required("message", message) = failed ? found->second.message.c_str() : "";
    *status = failed ? found->second.status : FIELDSTEP_OK;
  });
}
