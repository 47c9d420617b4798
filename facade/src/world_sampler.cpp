#include "facade/src/world_sampler.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "facade/src/commands.h"
#include "kernel/src/step/world_step.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/warn.h"

namespace fieldstep::detail {
namespace {

/// Sets one row of a stand-in column, which is first filled from `own(row)`.
template <class Value, class Own>
void patch(Column<Value>& column, std::size_t rows, std::size_t row, const Value& value, Own own) {
  if (column.empty()) {
    if (value == own(row)) return;
    column.resize(rows);
    for (std::size_t other = 0; other < rows; ++other) column[other] = own(other);
  }
  column[row] = value;
}

}  // namespace

WorldSampler::WorldSampler(PhysicsState& world)
    : tracked_(world.weak_from_this()),
      world_(world),
      plan_(defaultArenaMemory()),
      velocities_(defaultArenaMemory()),
      spins_(defaultArenaMemory()),
      masses_(defaultArenaMemory()),
      forces_(defaultArenaMemory()),
      torques_(defaultArenaMemory()),
      rowsById_(defaultArenaMemory()) {}

PhysicsWorld* WorldSampler::world() const {
  const std::shared_ptr<PhysicsState> alive = tracked_.lock();
  return alive ? alive->owner : nullptr;
}

void WorldSampler::hold() {
  requireNotSolving(world_);
  holding_.emplace(world_, BusyScope::Solving);
}

/// Fields see the mass and velocities that the RigidBody shows. These differ from this world's if a
/// new mass has not reached the solver yet, or if another world stepped the body last.
void WorldSampler::takeComponentsValues() {
  const BodyArena& bodies = world_.bodies;
  const std::size_t rows = bodies.size();
  velocities_.clear();
  spins_.clear();
  masses_.clear();
  for (const Registration* in : world_.attended) {
    if (in->body == nullptr) continue;
    const std::size_t row = in->row();
    patch(masses_, rows, row, in->body->properties.knownMass().value_or(0),
          [&](std::size_t at) { return bodies.masses()[at]; });
    const Registration& current = *in->body->registrations.front();
    if (&current == in) continue;
    const SampledBody shown = sampledBodyAt(current.world->bodies, current.row());
    patch(velocities_, rows, row, shown.velocity,
          [&](std::size_t at) { return bodies.velocities()[at]; });
    patch(spins_, rows, row, shown.angularVelocity,
          [&](std::size_t at) { return sampledBodyAt(bodies, at).angularVelocity; });
  }
}

SampledBody WorldSampler::bodyAt(std::size_t row) const {
  SampledBody body = sampledBodyAt(world_.bodies, row);
  body.groups = kAllGroups;
  if (!velocities_.empty()) body.velocity = velocities_[row];
  if (!spins_.empty()) body.angularVelocity = spins_[row];
  if (!masses_.empty()) body.mass = masses_[row];
  return body;
}

void WorldSampler::prepare(const FieldList& fields, double time) {
  const BodyArena& bodies = world_.bodies;
  entries_ = &FieldListAccess::inside(fields);
  traits_.emplace(*entries_, time, time);
  time_ = time;
  kernels_ = &activeFieldKernels();
  takeComponentsValues();

  // A system's entries have no masks, and reach a body in any groups or none.
  const BodySummary own = summarise(bodies);
  plan_.update(fields,
               {.count = own.count,
                .unitMass = own.unitMass && masses_.empty(),
                .mayHaveMassless = own.mayHaveMassless || !masses_.empty(),
                .steps = true},
               time, time);
  plan_.bind(ArenaInputs(bodies));

  rowCount_ = traits_->wakesSleepers ? bodies.size() : bodies.awakeCount();
  forces_.resize(bodies.size());
  torques_.resize(traits_->torque ? bodies.size() : 0);
}

void WorldSampler::sampleOneBody(std::size_t row) {
  const BodyArena& bodies = world_.bodies;
  if (row < bodies.awakeCount()) {
    torques_[row] = !bodies.isRigid(row) ? Vec3{} : torqueOn(bodyAt(row), *entries_, time_);
    return;
  }
  const bool asleep = bodies.typeOf(row) == BodyType::Dynamic;
  const Load load = asleep ? wakingLoadOn(bodyAt(row), *entries_, time_, time_) : Load{};
  forces_[row] = load.force;
  if (traits_->torque) torques_[row] = load.torque;
}

void WorldSampler::sample(std::size_t begin, std::size_t end) {
  const BodyArena& bodies = world_.bodies;
  const std::size_t awake = bodies.awakeCount();
  const SampledBodies sampled{
      .positions = bodies.positions().data(),
      .velocities = velocities_.empty() ? bodies.velocities().data() : &velocities_.front().x,
      .count = std::min(end, awake),
      .ids = bodies.ids()};
  if (traits_->impure) {
    rowsById_.resize(rowCount_);
    const std::span rows(rowsById_);
    std::iota(rows.begin(), rows.end(), 0);
    if (!bodies.inIdOrder()) {
      bodies.sortById(rows.first(awake));
      bodies.sortById(rows.subspan(awake));
    }
    if (awake != 0)
      plan_.sampleImpureFields(sampled, bodies.inIdOrder() ? nullptr : rows.data(), time_);
  }
  if (begin < awake) {
    const Attribute masses =
        masses_.empty() ? attributeOf(bodies.masses()) : Attribute{masses_.data()};
    kernels_->sumForces(plan_.program(), sampled, begin, masses, time_, world_.store.settings.dt,
                        &forces_.front().x);
  }
  for (std::size_t i = traits_->torque ? begin : std::max(begin, awake); i < end; ++i) {
    sampleOneBody(traits_->impure ? rowsById_[i] : i);
  }
}

/// A soft body's particle has no object to keep a force that is not finite, so that is dropped.
void WorldSampler::queueOnParticle(std::size_t row, Vec3 force) {
  BodyArena& bodies = world_.bodies;
  const Vec3 total = bodies.queuedForces()[row] + force;
  if (!isFinite(total)) return;
  bodies.setQueuedForce(row, total);
  if (row >= bodies.awakeCount()) wokenParticles_.push_back(bodies.handleAt(row));
}

/// Queues one row's load through its RigidBody, and zeroes that row of the buffers.
void WorldSampler::queueOnBody(std::size_t row) {
  const Load load{std::exchange(forces_[row], {}),
                  torques_.empty() ? Vec3{} : std::exchange(torques_[row], {})};
  if (load.isZero()) return;
  if (!world_.bodies.isRigid(row)) return queueOnParticle(row, load.force);
  BodyState* body = world_.atRow(row).body;
  if (body == nullptr || body->disposed) return;
  requeueLoad(*body, load);
  if (row >= world_.bodies.awakeCount()) queueSleepCommand(*body, SleepCommand::Wake);
}

void WorldSampler::makeRoomForLoads() {
  world_.store.loans.edit().inOrder.reserve(FieldLoans::kMost);
  if (rowCount_ == 0) return;
  if (!world_.store.soft->inOrder.empty())
    wokenParticles_.reserve(rowCount_ - world_.bodies.awakeCount());
  world_.bodies.editQueuedForces();
  if (!torques_.empty()) world_.bodies.editRigid().editQueuedTorques();
}

void WorldSampler::queueLoads(const std::shared_ptr<const FieldList>& lendable) {
  std::vector<FieldLoans::Loan>& loans = world_.store.loans.edit().inOrder;
  if (lendable && loans.size() < FieldLoans::kMost)
    loans.push_back({lendable, time_, world_.store.settings.dt});
  BodyArena& bodies = world_.bodies;
  const std::size_t awake = bodies.awakeCount();
  for (std::size_t row = awake; row < rowCount_; ++row) queueOnBody(row);
  for (std::size_t at = 0; at < world_.attended.size(); ++at) {  // NOLINT(modernize-loop-convert)
    if (const std::size_t row = world_.attended[at]->row(); row < awake) queueOnBody(row);
  }
  if (awake != 0) queueInArena();
  for (const BodyHandle particle : wokenParticles_) wake(bodies, particle);  // This moves rows.
  wokenParticles_.clear();
}

/// The remaining awake bodies' loads go straight into the arena, which takes only finite values.
void WorldSampler::queueInArena() {
  BodyArena& bodies = world_.bodies;
  const std::size_t awake = bodies.awakeCount();
  const std::span<Vec3> forces = bodies.editQueuedForces();
  const std::span<Vec3> torques =
      torques_.empty() ? std::span<Vec3>() : bodies.editRigid().editQueuedTorques();
  for (std::size_t row = 0; row < awake; ++row) {
    const Vec3 force = forces[row] + forces_[row];
    Vec3* torque =
        torques.empty() || !bodies.isRigid(row) ? nullptr : &torques[bodies.rigidRowOf(row)];
    if (!isFinite(force) || (torque != nullptr && !isFinite(*torque + torques_[row]))) {
      queueOnBody(row);
      continue;
    }
    forces[row] = force;
    if (torque != nullptr) *torque += torques_[row];
  }
}

void WorldSampler::warnOfUnknownMasses(std::uint64_t system) {
  const BodyArena& bodies = world_.bodies;
  if (!bodies.mayHaveMassless() && masses_.empty()) return;
  bool onAwake = false;
  bool onSleepers = false;
  for (const FieldEntry& entry : entries_->inOrder) {
    onAwake |= entry.units == Units::Acceleration;
    onSleepers |=
        entry.units == Units::Acceleration && entry.effectiveOptions().wakesSleepingBodies;
  }

  rowsById_.clear();
  for (std::size_t row = 0; row < (onSleepers ? bodies.size()
                                   : onAwake  ? bodies.awakeCount()
                                              : 0);
       ++row) {
    const double mass = masses_.empty() ? bodies.masses()[row] : masses_[row];
    if (mass != 0 || bodies.typeOf(row) != BodyType::Dynamic) continue;
    const Registration* in = world_.presentAt(row);
    if (in == nullptr) continue;
    std::vector<std::uint64_t>& warnedBy = in->body->node->warnedBySystems;
    if (std::find(warnedBy.begin(), warnedBy.end(), system) != warnedBy.end()) continue;
    warnedBy.push_back(system);
    rowsById_.push_back(static_cast<std::uint32_t>(row));
  }
  bodies.sortById(rowsById_);
  for (const std::uint32_t row : rowsById_) {
    warn("body " + std::to_string(bodies.ids()[row]) +
         " has no known mass, so fields in Acceleration units leave it out. Give it a mass or a "
         "collider");
  }
}

}  // namespace fieldstep::detail
