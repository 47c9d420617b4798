// Versions, instruction sets, warnings and executors.

#include "bindings/c/src/objects.h"
#include "fieldstep/isa.h"
#include "fieldstep/version.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

/// The host's threads, or else the library's own.
class HostExecutor final : public Executor {
 public:
  explicit HostExecutor(const fieldstep_executor_def& def) : def_(def) {
    if (def.thread_count < 1 || def.thread_count > kMaxThreads) {
      throw ParameterError("thread_count", "must be from 1 to " + std::to_string(kMaxThreads) +
                                               ", but is " + std::to_string(def.thread_count));
    }
    if (def.run == nullptr) own_ = makeExecutor(def.thread_count);
  }

  void adoptUserData() { userData_.adopt(def_.user, def_.destroy); }

  std::size_t threadCount() const override {
    return own_ ? own_->threadCount() : def_.thread_count;
  }

  void run(std::size_t count, Task task, void* context) override {
    own_ ? own_->run(count, task, context) : def_.run(def_.user, count, task, context);
  }

 private:
  fieldstep_executor_def def_;
  UserData userData_;
  std::shared_ptr<Executor> own_;
};

}  // namespace

uint32_t fieldstep_abi_version(void) { return FIELDSTEP_ABI_VERSION; }

// This and the names of instruction sets are views of string literals, and so end in a zero.
const char* fieldstep_version(void) { return version().data(); }

fieldstep_status fieldstep_get_isa(const char** name) {
  return guard([&] { required("name", name) = isaName(activeIsa()).data(); });
}

fieldstep_status fieldstep_set_isa(const char* name) {
  return guard([&] { setIsa(parseIsa(&required("name", name))); });
}

fieldstep_status fieldstep_supported_isas(const char** names, size_t capacity, size_t* count) {
  return guard([&] {
    const std::vector<Isa> isas = supportedIsas();
    ListOutput("names", names, capacity, count).fill(isas.size(), [&](std::size_t i) {
      return isaName(isas[i]).data();
    });
  });
}

fieldstep_status fieldstep_set_warning_sink(fieldstep_warning_callback sink, void* user) {
  return guard([&] {
    const auto forward = [=](std::string_view text) { sink(user, std::string(text).c_str()); };
    setWarningSink(sink == nullptr ? WarningSink() : forward);
  });
}

fieldstep_status fieldstep_executor_def_init(fieldstep_executor_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_executor_create(const fieldstep_executor_def* def,
                                           fieldstep_executor* executor) {
  return guard([&] {
    fieldstep_executor& id = required("executor", executor);
    const auto made = std::make_shared<HostExecutor>(readStruct("def", def));
    publish(id, made);
    made->adoptUserData();
  });
}

fieldstep_status fieldstep_executor_destroy(fieldstep_executor executor) {
  return destroyObject(executor);
}
