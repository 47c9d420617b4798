#include "kernel/src/motion/lent_fields.h"

#include "kernel/src/motion/simd/sampling_time.h"

namespace fieldstep::detail {

bool LentFields::areNeeded(const WorldData& world) {
  const BodyArena& bodies = world.bodies;
  const WorldSettings& settings = world.settings;
  const auto isNeeded = [&](const FieldLoans::Loan& loan) {
    const FieldEntries& entries = FieldListAccess::inside(*loan.fields);
    // A held pull lags behind its body, which feeds a swing or an orbit.
    const auto lags = [](const FieldEntry& entry) { return entry.field.formula.hasPotential; };
    if ((settings.substeps > 1 || settings.integrator == Integrator::Leapfrog) &&
        std::any_of(entries.inOrder.begin(), entries.inOrder.end(), lags)) {
      return true;
    }
    return outrunsSampling({entries, kAllGroups, loan.time, loan.time + settings.dt}, settings.dt,
                           {bodies.velocities().data(), bodies.awakeCount()},
                           attributeOf(bodies.masses()));
  };
  return std::any_of(world.loans->inOrder.begin(), world.loans->inOrder.end(), isNeeded);
}

void LentFields::takeUp(const WorldData& world) {
  const BodyArena& bodies = world.bodies;
  const std::size_t rows = bodies.awakeCount();
  forces_.reserve(grownCapacity(forces_.capacity(), bodies.size()));
  forces_.clear();
  remainingForces(bodies);
  totals_.reserve(forces_.capacity());
  totals_.resize(rows);

  // Entries are assigned in place, which needs no memory once their volumes have room.
  const std::vector<FieldEntry>& own = FieldListAccess::inside(world.fields).inOrder;
  std::size_t count = own.size();
  for (const FieldLoans::Loan& loan : world.loans->inOrder) count += loan.fields->size();
  std::vector<FieldEntry>& entries = FieldListAccess::edit(fields_).inOrder;
  entries.resize(count);
  auto next = std::copy(own.begin(), own.end(), entries.begin());

  const double now = scalar::stepTime(world.clock, world.settings.dt, 0);
  for (const FieldLoans::Loan& loan : world.loans->inOrder) {
    for (const FieldEntry& entry : FieldListAccess::inside(*loan.fields).inOrder) {
      FieldEntry& lent = *next++ = entry;
      lent.field.clockOffset = loan.time - now;
      if (auto* blast = std::get_if<ExplosionParameters>(&lent.field.parameters)) {
        blast->time += now - loan.time;
        lent.field.setParameters(lent.field.parameters);
      }
    }
    planned_ = loan.fields;
    plan_.update(*planned_,
                 {.count = rows,
                  .unitMass = false,
                  .mayHaveMassless = bodies.mayHaveMassless(),
                  .steps = true},
                 loan.time, loan.time);
    plan_.bind(ArenaInputs(bodies));
    activeFieldKernels().sumForces(
        plan_.program(), {bodies.positions().data(), bodies.velocities().data(), nullptr, rows}, 0,
        attributeOf(bodies.masses()), loan.time, loan.interval,
        reinterpret_cast<double*>(totals_.data()));
    for (std::size_t row = 0; row < rows; ++row) {
      // A system reaches a body that is in no group, but a step does not.
      if (bodies.groups()[row] != 0) forces_[row] = forces_[row] - totals_[row];
    }
  }
}

const Vec3* LentFields::remainingForces(const BodyArena& bodies) {
  for (std::size_t row = forces_.size(); row < bodies.awakeCount(); ++row)
    forces_.push_back(bodies.queuedForces()[row]);
  return forces_.data();
}

}  // namespace fieldstep::detail
