#include "kernel/src/solids/solid_contacts.h"

namespace fieldstep::detail {

SolidContacts::SolidContacts(WorldState& world, const Obstacles& obstacles,
                             SolverBodies& solverBodies, Sleepers& sleepers)
    : world_(world),
      obstacles_(obstacles),
      sleepers_(sleepers),
      solids_(solverBodies, world.bodies.memory()),
      joints_(solids_, world.bodies.memory()),
      pairs_(solids_, world.bodies.memory()),
      surfaces_(solids_, obstacles, world.bodies.memory()),
      strained_(solverBodies, joints_, pairs_.batches, surfaces_.batches, world.bodies.memory()),
      sensors_(world, solids_),
      keptPairs_(world.bodies.memory()),
      keptSurfaces_(world.bodies.memory()),
      noContacts_(world.bodies.memory()),
      pairLog_(world.bodies.memory()),
      surfaceLog_(world.bodies.memory()),
      sleeperLookouts_(world.bodies.memory()),
      links_(world.bodies.memory()),
      hasManifold_(world.bodies.memory()),
      linked_(world.bodies.memory()),
      moorings_(world.bodies.memory()),
      drives_(world.bodies.memory()) {}

void SolidContacts::begin(const Workers& workers) {
  workers_ = workers;
  isUsed_ = world_.bodies.solidCount() != 0 || !world_.joints->empty();
  isOpen_ = hasClosed_ = false;
  joints_.beginAttempt();
  pairLog_.beginStep(noContacts_);
  surfaceLog_.beginStep(noContacts_);
  if (!isUsed_) {
    keptPairs_.clear();
    keptSurfaces_.clear();
  }
  links_.clear();
  moorings_.clear();
}

void SolidContacts::close() {
  if (!std::exchange(isOpen_, false)) return;
  hasClosed_ = true;
  joints_.close(workers_);
  pairs_.close(keptPairs_, pairLog_.fresh(), workers_);
  surfaces_.close(keptSurfaces_, surfaceLog_.fresh(), workers_);
  pairLog_.logFresh();
  surfaceLog_.logFresh();
  moorings_.clear();
  joints_.listMoorings(moorings_);
  surfaces_.listMoorings(moorings_);
}

void SolidContacts::enlist() {
  if (!isUsed_) return;
  solids_.open(world_, world_.ofStep.dt / world_.ofStep.substeps, workers_);
  sleeperLookouts_.clear();
  resizeAmply(sleeperLookouts_, sleepers_.hasAny() ? solids_.parts().size() : 0);
}

void SolidContacts::place() {
  if (isUsed_) solids_.place(world_.bodies, workers_);
}

void SolidContacts::noteStirred() {
  if (!isUsed_) return;
  for (const Obstacle& obstacle : obstacles_.restless()) {
    if (obstacle.contact().sensor) continue;
    sleepers_.forEachPartNear(world_, obstacle, [&](std::size_t row, const SolidPart& part) {
      const BodyHandle body = world_.bodies.handleAt(row);
      if (!part.traits.sensor && canMeet(part.traits, obstacle.contact()) &&
          !world_.joints->keepsApart(body, obstacle.collider->body) &&
          !search_.findManifolds(part, {}, part.size * kWakingGap, obstacle).empty())
        sleepers_.note(body);
    });
  }
}

void SolidContacts::noteReached() {
  if (!isUsed_) return;
  const auto search = [&](std::size_t begin, std::size_t end, std::vector<BodyHandle>& reached) {
    for (std::size_t index = begin; index < end; ++index) {
      const SolidBodies::PartMotion& motion = solids_.motionOf(index);
      const SolverBodies::Member& member = solids_.solverBodies()[solids_.memberOf(index)];
      if (!sleeperLookouts_[index].isDue(motion) || member.isWild || member.isSoft) continue;
      const SolidPart& part = solids_.parts()[index];
      sleeperLookouts_[index] = {motion, part.size * kWakingGap / 2};
      sleepers_.forEachTouchedBy(world_, member.row, part, motion.move, motion.swing,
                                 [&](BodyHandle body) { reached.push_back(body); });
    }
  };
  reached_.produce(workers_, sleeperLookouts_.size(), 60, search);
  reached_.forEach([&](BodyHandle body) { sleepers_.note(body); });
}

bool SolidContacts::findManifolds(int substep) {
  if (!isUsed_) return false;
  const int substeps = world_.ofStep.substeps - substep;
  const bool opens = !std::exchange(isOpen_, true);
  if (opens) {
    const ContactData& data = *world_.contacts;
    joints_.open(world_, substep, workers_);
    pairs_.open(world_, hasClosed_ ? keptPairs_ : data.pairManifolds, substeps, workers_);
    surfaces_.open(world_, hasClosed_ ? keptSurfaces_ : data.surfaceManifolds, substeps, workers_);
  } else {
    pairs_.update(world_, substeps, workers_);
    surfaces_.update(world_, substeps, workers_);
  }
  joints_.moveEnds(world_, substep);
  if (!opens &&
      links_.size() == joints_.seats().size() + pairs_.batches.size() + surfaces_.batches.size())
    return false;
  listLinks();
  return true;
}

void SolidContacts::listLinks() {
  const std::size_t members = solids_.solverBodies().size();
  links_.clear();
  hasManifold_.clear();
  resizeAmply(hasManifold_, members);
  const auto link = [&](const Colouring::Seat& seat) {
    const auto [first, other] = std::minmax(seat.a, seat.b);
    return links_.emplace_back(MemberPair{first, other < members ? other : first});
  };
  std::ranges::for_each(joints_.seats(), link);
  for (const ManifoldBatches* manifolds : {&pairs_.batches, &surfaces_.batches}) {
    for (const Colouring::Seat& seat : manifolds->seats()) {
      const auto [a, b] = link(seat);
      hasManifold_[a] = hasManifold_[b] = 1;
    }
  }
  linked_.clear();
  linked_.reserve(hasManifold_.capacity());
  for (std::uint32_t member = 0; member < members; ++member) {
    if (hasManifold_[member] != 0 || solids_.hasJoints(member)) linked_.push_back(member);
  }
}

void SolidContacts::readSpins() {
  if (!empty()) solids_.readSpins(world_.bodies, *world_.rigidStep, linked_, workers_);
}

const SolidLines& SolidContacts::attach(const SolverJob& job) {
  lines_ = solids_.linesWith(job);
  joints_.attach(lines_);
  pairs_.batches.attach(lines_);
  surfaces_.batches.attach(lines_);
  return lines_;
}

/// Colliders have the last word, so that a heavy body cannot force a light one through them.
void SolidContacts::addStages(Column<Stage>& stages, SolverPass pass) {
  joints_.addStages(stages, pass);
  pairs_.batches.addStages(stages, pass);
  surfaces_.batches.addStages(stages, pass);
}

std::span<const Drive> SolidContacts::findDrives() {
  drives_.clear();
  if (empty()) return drives_;
  for (const Colouring::Seat& seat : joints_.seats())
    drives_.push_back({std::min(seat.a, seat.b), true});
  surfaces_.listDrives(drives_);
  return drives_;
}

void SolidContacts::scaleImpulses(std::span<const double> shares, const Workers& workers) {
  pairs_.batches.scaleImpulses(shares, workers);
  surfaces_.batches.scaleImpulses(shares, workers);
}

void SolidContacts::refine(const Islands& islands, const Workers& workers) {
  strained_.solve(lines_, islands, workers);
}

void SolidContacts::write(int substep, OverlapWatch& overlaps, SagWatch& sags) {
  if (!isUsed_) return;
  const SolidWatch watch{world_.bodies, solids_, overlaps, sags, substep == 0};
  if (!empty()) {
    solids_.writeSpins(world_.bodies, linked_, workers_);
    watch.see(pairs_.batches);
    watch.see(surfaces_.batches);
    watch.see(joints_);
  }
  watch.seePaths(hasManifold_, obstacles_);
}

void SolidContacts::sense(ContactLists& contacts) {
  if (isUsed_) sensors_.sense(pairs_.sensed(), obstacles_, sleepers_, contacts);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the parts that it edits are there.
void SolidContacts::commit() noexcept {
  ContactData& data = world_.contacts.edit();
  data.pairManifolds.swap(keptPairs_);
  data.surfaceManifolds.swap(keptSurfaces_);
  if (world_.joints) joints_.commit(world_.joints.edit());
}

}  // namespace fieldstep::detail
