#include "fieldstep/force_field_system.h"

#include <algorithm>
#include <exception>

#include "facade/src/world_sampler.h"
#include "kernel/src/threads/parallel.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/scoped_flag.h"

namespace fieldstep {
namespace detail {

struct FieldSystemState {
  /// Rows of one world, to be sampled by one thread.
  struct Task {
    WorldSampler* sampler;
    std::size_t begin;
    std::size_t end;
    std::exception_ptr exception{};
  };

  std::vector<ForceFieldEntry> entries;
  FieldList fields;  ///< The same entries, for the kernels.
  /// Those that a step can sample for itself, or null if none is. Empty until it is worked out.
  std::optional<std::shared_ptr<const FieldList>> lendable;
  std::vector<std::unique_ptr<WorldSampler>> samplers;
  std::shared_ptr<Executor> executor;  ///< Null for the default.
  std::uint64_t serial = newSerial();
  bool updating = false;
  std::vector<Task> tasks;
};

namespace {

constexpr std::size_t kTaskRows = 16 * kTileRows;

void forgetDestroyedWorlds(FieldSystemState& system) {
  std::erase_if(system.samplers, [](const auto& sampler) { return sampler->world() == nullptr; });
}

void sampleInParallel(FieldSystemState& system) {
  std::vector<FieldSystemState::Task>& tasks = system.tasks;
  tasks.clear();
  double work = 0;
  for (const auto& sampler : system.samplers) {
    const std::size_t rows = sampler->rowCount();
    work += static_cast<double>(rows * sampler->cost());
    for (std::size_t begin = 0; begin < rows; begin += kTaskRows) {
      tasks.push_back({sampler.get(), begin, std::min(begin + kTaskRows, rows)});
    }
  }

  const auto run = [&](std::size_t first, std::size_t last) noexcept {
    const StandardFloatMode mode;
    for (FieldSystemState::Task& task : std::span(tasks).subspan(first, last - first)) {
      try {
        task.sampler->sample(task.begin, task.end);
      } catch (...) {
        task.exception = std::current_exception();
      }
    }
  };
  if (const auto ranges = static_cast<std::size_t>(work / kWorkPerTask); ranges < 2) {
    run(0, tasks.size());
  } else {
    forEachRange(orDefault(system.executor), tasks.size(), ranges, run);
  }
  for (FieldSystemState::Task& task : tasks) {
    if (task.exception) std::rethrow_exception(std::exchange(task.exception, nullptr));
  }
}

/// Custom fields are called just once for each update, and turbulence goes by the system's clock.
std::shared_ptr<const FieldList> lendableOf(const FieldSystemState& system) {
  auto lendable = std::make_shared<FieldList>();
  bool mayBeNeeded = false;
  for (std::size_t index = 0; index < system.entries.size(); ++index) {
    const FieldData& field = FieldListAccess::inside(system.fields).inOrder[index].field;
    if (field.isCustom() || (field.formula.readsTime && !field.compiled)) continue;
    lendable->add(system.entries[index].field, system.entries[index].units);
    mayBeNeeded |= field.compiled || field.formula.drag > 0 || field.formula.hasPotential ||
                   field.formula.gyration != 0 ||
                   std::holds_alternative<ExplosionParameters>(field.parameters);
  }
  return mayBeNeeded ? lendable : nullptr;
}

void update(FieldSystemState& system, double time) {
  if (!system.lendable) system.lendable = lendableOf(system);
  const ScopedFlag updating(system.updating);
  struct Releaser {
    FieldSystemState& system;
    ~Releaser() {
      for (const auto& sampler : system.samplers) sampler->release();
    }
  } const releaser{system};

  for (const auto& sampler : system.samplers) sampler->hold();
  for (const auto& sampler : system.samplers) sampler->prepare(system.fields, time);
  if (ListTraits(FieldListAccess::inside(system.fields), time, time).impure) {
    for (const auto& sampler : system.samplers) sampler->sample(0, sampler->rowCount());
  } else {
    sampleInParallel(system);
  }
  for (const auto& sampler : system.samplers) sampler->warnOfUnknownMasses(system.serial);
  for (const auto& sampler : system.samplers) sampler->makeRoomForLoads();
  // In tracking order, which decides the sum for a body that is in two of the worlds.
  for (const auto& sampler : system.samplers) sampler->queueLoads(*system.lendable);
}

}  // namespace
}  // namespace detail

using namespace detail;

ForceFieldSystem::ForceFieldSystem() : state_(std::make_shared<FieldSystemState>()) {}
ForceFieldSystem::ForceFieldSystem(ForceFieldSystem&& other) noexcept = default;
ForceFieldSystem& ForceFieldSystem::operator=(ForceFieldSystem&& other) noexcept = default;
ForceFieldSystem::~ForceFieldSystem() = default;

const FieldSystemState& ForceFieldSystem::read() const {
  if (!state_) throw Error(ErrorCode::InvalidState, "this system was moved from");
  return *state_;
}

FieldSystemState& ForceFieldSystem::edit() {
  if (read().updating) {
    throw Error(ErrorCode::InvalidState, "a system cannot change while it is sampling its fields");
  }
  return *state_;
}

void ForceFieldSystem::dispose() {
  auto fresh = std::make_shared<FieldSystemState>();
  fresh->executor = edit().executor;
  state_ = std::move(fresh);
}

ForceField ForceFieldSystem::addField(const ForceField& field, Units units,
                                      const ForceFieldAddOptions& options) {
  FieldSystemState& system = edit();
  const ForceFieldEntry entry{field, units, options.wakesSleepingBodies};  // `field` may dangle.
  system.entries.reserve(grownCapacity(system.entries.capacity(), system.entries.size() + 1));
  system.fields.add(entry.field, units, {.wakesSleepingBodies = entry.wakesSleepingBodies});
  system.entries.push_back(entry);
  system.lendable.reset();
  return entry.field;
}

bool ForceFieldSystem::removeField(const ForceField& field) {
  FieldSystemState& system = edit();
  const auto entry = std::find_if(system.entries.begin(), system.entries.end(),
                                  [&](const ForceFieldEntry& own) { return own.field == field; });
  if (entry == system.entries.end()) return false;
  system.fields.remove(system.fields.handleAt(entry - system.entries.begin()));
  system.entries.erase(entry);
  system.lendable.reset();
  return true;
}

std::span<const ForceFieldEntry> ForceFieldSystem::fields() const { return read().entries; }

PhysicsWorld& ForceFieldSystem::track(PhysicsWorld& world) {
  PhysicsState& state = FacadeAccess::inside(world);
  auto& samplers = edit().samplers;
  const auto isOurs = [&](const auto& sampler) { return sampler->tracks(state); };
  if (std::none_of(samplers.begin(), samplers.end(), isOurs)) {
    samplers.push_back(std::make_unique<WorldSampler>(state));
  }
  return world;
}

bool ForceFieldSystem::untrack(const PhysicsWorld& world) {
  const PhysicsState& state = FacadeAccess::inside(world);
  return std::erase_if(edit().samplers,
                       [&](const auto& sampler) { return sampler->tracks(state); }) != 0;
}

std::vector<PhysicsWorld*> ForceFieldSystem::worlds() const {
  std::vector<PhysicsWorld*> worlds;
  for (const auto& sampler : read().samplers) {
    if (PhysicsWorld* world = sampler->world()) worlds.push_back(world);
  }
  return worlds;
}

void ForceFieldSystem::setExecutor(std::shared_ptr<Executor> executor) {
  if (!executor) throw ParameterError("executor", "is a null pointer");
  edit().executor = std::move(executor);
}

void ForceFieldSystem::fixedUpdate(double simulationTime) {
  requireFinite("simulationTime", simulationTime);
  if (edit().entries.empty()) return;
  const std::shared_ptr<FieldSystemState> system = state_;  // A field may destroy this object.
  forgetDestroyedWorlds(*system);
  inStandardFloatMode([&] { update(*system, simulationTime); });
}

}  // namespace fieldstep
