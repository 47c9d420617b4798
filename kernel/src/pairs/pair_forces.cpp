#include "kernel/src/pairs/pair_forces.h"

#include "fields/src/stiffness.h"
#include "kernel/src/state/sleep.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

// rad that a substep may take of the swing that a body would have if the others stood still.

/// Each change in the count of substeps costs energy as the square of this.
constexpr double kMostPhaseOfFew = 0.08;
/// In a crowd's hardest hit, whose usual ones are far softer. Molecular dynamics has long stepped
/// liquids so.
constexpr double kMostPhaseOfAtoms = 0.75;
/// A formula may be a spring, whose every hit is the hardest.
constexpr double kMostPhaseOfFormula = 0.4;

/// How many of the lengths over which a force changes fit in its cutoff.
constexpr double kLengthsInCutoff = 2.5;

// Substeps. The first keeps their count through a whole orbit, of an eccentricity up to 0.9. A
// crowd's close passes do not repeat.
constexpr double kPatienceOfFew = 16384;
constexpr double kPatienceOfCrowd = 256;

constexpr double kWorkPerRow = 3;

/// What turns a PairJob's results into a body's pace.
struct PaceRule {
  double stiffness = 1;
  double drag = 0;
  double passing = 0;
  double inverseSquareLength = 0;
};

PaceRule paceRuleOf(const PairLaw& law, double fewness, bool hasMostSubsteps) {
  const PairForce& force = law.definition;
  if (isLongRange(force.kind)) return {.passing = 1};
  const double length = force.kind == PairKind::LennardJones ? std::min(force.sigma, law.cutoff)
                                                             : law.cutoff / kLengthsInCutoff;
  const double phase =
      law.formula ? std::min(kMostPhaseOfFew / fewness, kMostPhaseOfFormula)
                  : std::min(kMostPhaseOfFew / (fewness * fewness * fewness), kMostPhaseOfAtoms);
  const double strictness = kMostPhase / (hasMostSubsteps ? kMostPhaseOfAtoms : phase);
  return {.stiffness = strictness * strictness,
          .drag = std::min(strictness, 1.0),
          .inverseSquareLength = 1 / (length * length)};
}

struct GatherJob {
  const std::uint32_t* places;
  const Site* results;
  const double* extras;
  const Vec3* velocities;
  Vec3 ofSources;  ///< Their mean velocity.
  PaceRule rule;
  double share;
  Vec3* forces;
  Vec3* paces;
};

/// Returns whether the results are finite.
template <bool kIsFirst>
bool gatherRows(const GatherJob job, std::size_t begin, std::size_t end) {
  const PaceRule& rule = job.rule;
  double sum = 0;
  for (std::size_t row = begin; row < end; ++row) {
    if (const auto ahead = job.places[std::min(row + kFetchAhead, end - 1)];
        ahead != Members::kNoPlace) {
      __builtin_prefetch(job.results + ahead);
      __builtin_prefetch(job.extras + ahead);
    }
    Vec3 force = kIsFirst ? Vec3{} : job.forces[row];
    Vec3 pace = kIsFirst ? Vec3{} : job.paces[row];
    if (const std::uint32_t place = job.places[row]; place != Members::kNoPlace) {
      const auto [x, y, z, stiffness] = job.results[place];
      const double extra = job.extras[place];
      const Vec3 speed = job.velocities[row] - job.ofSources;
      const double passing = extra * rule.passing + dot(speed, speed) * rule.inverseSquareLength;
      force += Vec3{x, y, z} * job.share;
      pace = {pace.x + stiffness * rule.stiffness, pace.y + extra * rule.drag,
              std::max(passing, pace.z)};
      sum += (x + y + z) * 0;
    }
    job.forces[row] = force;
    job.paces[row] = pace;
  }
  return sum == 0;
}

}  // namespace

PairForces::PairForces(std::pmr::memory_resource& memory)
    : memory_(memory), forces_(memory), paces_(memory), sparePositions_(memory) {}

void PairForces::resize(std::size_t rows) {
  for (Column<Vec3>* column : {&forces_, &paces_}) {
    column->reserve(grownCapacity(column->capacity(), rows + 1));
    column->resize(rows);
  }
}

double* PairForces::sparePositions() {
  sparePositions_.reserve(forces_.capacity());
  sparePositions_.resize(forces_.size());
  return &sparePositions_.data()->x;
}

void PairForces::enlist(const PairForceList& list, const PairSampling& sampling) {
  culprit_.reset();
  terms_.clear();
  std::size_t used = 0;
  for (std::size_t index = 0; index < list.inOrder.size(); ++index) {
    const PairLaw& law = *list.inOrder[index].law;
    const auto add = [&](GroupChoice targets, GroupChoice sources) {
      if (used == sums_.size()) sums_.push_back(std::make_unique<PairSum>(memory_));
      PairSum& sum = *sums_[used++];
      if (sum.enlist(sampling, targets, sources)) terms_.push_back({&sum, &law, index});
    };
    const std::uint32_t one = law.definition.groups;
    const std::uint32_t other = law.otherGroups;
    if (!law.definition.enabled) continue;
    if (one == other) {
      add({one}, {one});
      continue;
    }
    add({.anyOf = one, .noneOf = other}, {other});
    add({.anyOf = other, .noneOf = one}, {one});
    add({.anyOf = one, .andAnyOf = other}, {one | other});
  }
  sums_.resize(used);
}

double PairForces::patience() const {
  double fewness = 1;
  for (const Term& term : terms_) fewness = std::min(fewness, term.sum->fewness());
  return std::max(kPatienceOfFew * fewness, kPatienceOfCrowd);
}

const char* PairForces::cause() const {
  const auto isSingular = [](const Term& term) {
    return isLongRange(term.law->definition.kind) && term.law->definition.softening == 0;
  };
  return std::ranges::any_of(terms_, isSingular)
             ? "to follow a close pass under a pair force that has no softening"
             : "to follow a pair force, for which the step is far too long or two bodies are too "
               "close";
}

void PairForces::blame(Overflow& overflow) const {
  if (!culprit_ || overflow.step == Overflow::kNone) return;
  // Others may have caught it from that body, and have lower ids.
  overflow = {overflow.step, culprit_->id, culprit_->row, 0,
              static_cast<std::uint32_t>(culprit_->index + 1)};
}

void PairForces::sample(const PairSampling& sampling, double share) {
  const auto firstUnset = static_cast<std::ptrdiff_t>(terms_.empty() ? 0 : sampling.rows());
  std::fill(forces_.begin() + firstUnset, forces_.end(), Vec3{});
  std::fill(paces_.begin() + firstUnset, paces_.end(), Vec3{});
  for (const Term& term : terms_) {
    term.sum->evaluate(sampling, *term.law, term.index, false);
    gather(sampling, term, share, &term == terms_.data());
  }
}

void PairForces::gather(const PairSampling& sampling, const Term& term, double share,
                        bool isFirst) {
  const PairSum& sum = *term.sum;
  const PaceRule rule = paceRuleOf(*term.law, sum.fewness(), sampling.hasMostSubsteps);
  const Vec3View velocities = sampling.bodies.velocities();
  const Vec3 ofSources = sum.sources().velocity(sampling.bodies);
  std::atomic<bool> hasFailed = false;
  sampling.workers.forShares(sampling.rows(), kWorkPerRow, [&](std::size_t begin, std::size_t end) {
    const GatherJob job{sum.targets().places(),
                        sum.results(),
                        sum.extras(),
                        velocities.begin(),
                        ofSources,
                        rule,
                        share,
                        forces_.data(),
                        paces_.data()};
    if (!(isFirst ? gatherRows<true> : gatherRows<false>)(job, begin, end)) hasFailed = true;
  });
  if (!hasFailed || culprit_) return;
  for (const std::uint32_t row : sum.targets().rowsByRank()) {
    if (culprit_ || isFinite(forces_[row]) || !isFinite(velocities[row])) continue;
    culprit_ = {sampling.bodies.ids()[row], row, term.index};
  }
}

PairTotals PairForces::totals(const PairSampling& sampling) {
  PairTotals totals;
  for (const auto& [sum, law, index] : terms_) {
    sum->evaluate(sampling, *law, index, true);
    // Each pair has been counted by both of its bodies.
    for (const std::uint32_t row : sum->targets().rowsByRank()) {
      const std::uint32_t place = sum->targets().places()[row];
      totals.energy += sum->results()[place].w / 2;
      totals.virial += sum->extras()[place] / 2;
    }
  }
  return totals;
}

void keepPairsAwake(WorldData& world) {
  BodyArena& bodies = world.bodies;
  const std::uint32_t groups = world.pairForces->activeGroups();
  // A body that wakes trades places with one that has been seen.
  for (std::size_t row = 0; bodies.mostSleepers() != 0 && row < bodies.size(); ++row) {
    if ((bodies.groups()[row] & groups) == 0) continue;
    if (row >= bodies.awakeCount() || bodies.restTime(row) != 0) wake(bodies, bodies.handleAt(row));
  }
}

}  // namespace fieldstep::detail
