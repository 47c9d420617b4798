#include "kernel/src/motion/field_watch.h"

#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/motion/world_gravity.h"
#include "kernel/src/state/periodic_space.h"
#include "kernel/src/state/sleep.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// As a share of the load on a sleeper. What gains speed more slowly counts as steady anyway.
constexpr double kFaintChange = 2.5e-4;

}  // namespace

FieldWatch* fieldWatchOf(WorldState& world) {
  if (world.isBehindFacade || world.bodies.mostSleepers() == 0) return nullptr;
  if (!world.fieldWatch && (world.fields.size() != 0 || world.bodies.restingForces().varies()))
    world.fieldWatch = std::make_unique<FieldWatch>(world.bodies.memory());
  return world.fieldWatch.get();
}

void forgetFieldTotals(WorldState& world) {
  if (world.fieldWatch) world.fieldWatch->forget();
}

FieldWatch::FieldWatch(std::pmr::memory_resource& memory)
    : plan_(memory),
      rows_(memory),
      positions_(memory),
      velocities_(memory),
      masses_(memory),
      groups_(memory),
      ids_(memory),
      forces_(memory),
      disturbed_(memory) {}

bool FieldWatch::changesWithTime(const FieldList& fields, double from, double until) {
  const auto changes = [&](const FieldEntry& entry) {
    const FieldOptions options = entry.effectiveOptions();
    if (!options.enabled || options.stopTime < from || options.startTime > until) return false;
    const auto* turbulence = std::get_if<TurbulenceParameters>(&entry.field.parameters);
    const bool standsStill = turbulence != nullptr && turbulence->scroll == Vec3{};
    return entry.field.isCustom() || (entry.field.formula.readsTime && !standsStill) ||
           options.startTime >= from || options.stopTime < until;
  };
  const std::vector<FieldEntry>& entries = FieldListAccess::inside(fields).inOrder;
  return std::any_of(entries.begin(), entries.end(), changes);
}

void FieldWatch::reserve(WorldData& world) {
  world.bodies.admitRestingForces();
  const std::size_t most = grownCapacity(rows_.capacity(), world.bodies.mostSleepers());
  const auto reserve = [most](auto&... columns) { (columns.reserve(most), ...); };
  reserve(positions_, velocities_, masses_, groups_, ids_, forces_, disturbed_, rows_);
  plan_.reserve(world.fields, most);
  air_.reserve(world.fields.size());
}

void FieldWatch::sample(const WorldData& world, double time) {
  const BodyArena& bodies = world.bodies;
  const double dt = world.settings.dt;
  // Any window counts by its share of the step, so that none slips between two samplings.
  plan_.update(world.fields,
               {.count = rows_.size(),
                .unitMass = false,
                .mayHaveMassless = bodies.mayHaveMassless(),
                .groupsVary = true,
                .mayHaveUngrouped = bodies.mayHaveUngrouped(),
                .briefWindow = kInfinity,
                .periods = PeriodicSpace::of(world.settings.periodic).periods},
               time, time + dt);
  if (plan_.hasImpureFields()) bodies.sortById(rows_);

  const auto resize = [&](auto&... columns) { (columns.resize(rows_.size()), ...); };
  resize(positions_, velocities_, masses_, groups_, ids_, forces_);
  for (std::size_t at = 0; at < rows_.size(); ++at) {
    positions_[at] = bodies.positions()[rows_[at]];
    masses_[at] = bodies.masses()[rows_[at]];
    ids_[at] = bodies.ids()[rows_[at]];
    groups_[at] = bodies.groups()[rows_[at]];
  }
  const SampledBodies sampled{
      &positions_.front().x, &velocities_.front().x, groups_.data(), rows_.size(), 0, ids_.data()};
  plan_.bind(ArenaInputs(bodies), rows_);
  plan_.sampleImpureFields(sampled, nullptr, time, {0, dt});
  activeFieldKernels().sumForces(plan_.program(), sampled, 0, {masses_.data()}, time, dt,
                                 &forces_.front().x);

  // Cloth catches even a wind whose coefficient is 0. This counts it as one of 1/s.
  air_.update(FieldListAccess::inside(world.fields), time, false);
  for (std::size_t at = 0; !air_.isStill() && at < rows_.size(); ++at) {
    if (bodies.isSoft(rows_[at]) && world.soft->ownerOf(bodies, rows_[at]).topology().catchesAir())
      forces_[at] += air_.at(sampledBodyAt(bodies, rows_[at])) * masses_[at];
  }
}

void FieldWatch::record(WorldData& world, std::span<const BodyHandle> sleepers, double time) {
  BodyArena& bodies = world.bodies;
  rows_.clear();
  for (const BodyHandle body : sleepers) {
    if (bodies.contains(body) && bodies.isAsleep(bodies.rowOf(body)))
      rows_.push_back(static_cast<std::uint32_t>(bodies.rowOf(body)));
  }
  if (rows_.empty()) return;
  const std::uint64_t revision = std::exchange(revision_, 0);  // In case a custom field throws.
  sample(world, time);
  revision_ = revision;
  for (std::size_t at = 0; at < rows_.size(); ++at) bodies.setRestingForce(rows_[at], forces_[at]);
}

Vec3 FieldWatch::forceAtRest(WorldData& world, std::size_t row, double time) {
  reserve(world);
  rows_.assign(1, static_cast<std::uint32_t>(row));
  sample(world, time);
  return forces_.front();
}

void FieldWatch::wakeDisturbed(WorldState& world, double time) {
  const double dt = world.settings.dt;
  if (revision_ == FieldListAccess::revision(world.fields) &&
      !changesWithTime(world.fields, time - 1.5 * dt, time + 1.5 * dt)) {
    return;
  }
  BodyArena& bodies = world.bodies;
  rows_.clear();
  for (std::size_t row = bodies.awakeCount(); row < bodies.size(); ++row) {
    if (bodies.isAsleep(row)) rows_.push_back(static_cast<std::uint32_t>(row));
  }
  if (!rows_.empty()) sample(world, time);

  disturbed_.clear();
  for (std::size_t at = 0; at < rows_.size(); ++at) {
    const Vec3 resting = bodies.restingForces()[rows_[at]];
    if (forces_[at] == resting) continue;
    const double load = lengthOf(resting + effectiveGravityOf(world, rows_[at]) * masses_[at]);
    if (!isWithin(forces_[at] - resting, load * kFaintChange))
      disturbed_.push_back(bodies.handleAt(rows_[at]));
  }
  for (const BodyHandle body : disturbed_) wake(bodies, body);
  revision_ = FieldListAccess::revision(world.fields);
}

}  // namespace fieldstep::detail
