#include "kernel/src/pairs/pair_sum.h"

#include <numeric>

#include "kernel/src/pairs/multipoles.h"
#include "layouts/src/isa_dispatch.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(FarKernels, kFarKernels)

namespace {

constexpr double kWorkPerFarPair = 0.5;
constexpr double kWorkPerTreeTarget = 1000;

// PairJob::leastDepth, in cutoffs.
constexpr double kLeastDepth = 1e-5;
constexpr double kLeastDepthInCrowd = 1e-3;

double couplingOf(const PairForce& force) {
  return force.kind == PairKind::Gravity ? -force.constant.value_or(kGravitationalConstant)
                                         : force.constant.value_or(kCoulombConstant);
}

/// Each change in the count of substeps costs an eccentric orbit energy, as the inverse square of
/// this.
double orbitStrictnessOf(double fewness, std::size_t fewerSide) {
  return std::max(16 * std::sqrt(fewness), fewerSide <= kFewBodies ? 4.0 : 2.0);
}

bool readsMotions(const PairLaw& law) {
  using enum PairInput::Source;
  if (!law.formula) return law.definition.kind == PairKind::Flock;
  return law.formula->reads(RadialSpeed) || law.formula->reads(Velocity) ||
         law.formula->reads(Noise);
}

}  // namespace

PairSum::PairSum(std::pmr::memory_resource& memory)
    : targets_(memory),
      sources_(memory),
      search_(memory),
      multipoles_(memory),
      groups_(memory),
      results_(memory),
      extras_(memory) {}

template <class Visit>
void PairSum::forEachMembers(Visit visit) {
  visit(targets_);
  if (!isMutual_) visit(sources_);
}

bool PairSum::enlist(const PairSampling& sampling, GroupChoice targets, GroupChoice sources) {
  if (std::exchange(isMutual_, targets == sources) != (targets == sources)) search_.forget();
  if (targets_.enlist(sampling, targets)) search_.forget();
  if (targets_.size() == 0) return false;
  if (!isMutual_ && sources_.enlist(sampling, sources)) search_.forget();
  return editSources().size() != 0;
}

void PairSum::evaluate(const PairSampling& sampling, const PairLaw& law, std::size_t index,
                       bool wantsTotals) {
  resizeAmply(results_, targets_.columns().paddedCount);
  resizeAmply(extras_, results_.size());
  PairJob job{.force = &law.definition,
              .cutoff = law.cutoff,
              .time = sampling.time,
              .h = sampling.h,
              .results = results_.data(),
              .extras = extras_.data(),
              .wantsTotals = wantsTotals};
  if (isLongRange(law.definition.kind)) return sumAtLongRange(sampling, law, job);
  if (const PairFormula* formula = law.formula.get()) {
    constexpr std::uint64_t kOddFactor = 0x9E3779B97F4A7C15;
    job.call = {.routine = &(wantsTotals ? formula->plain : formula->withSlopes)->routine(),
                .constants = law.constants.data()};
    job.inputs = formula->inputs.data();
    job.inputCount = formula->inputs.size();
    job.usualEnergy = targets_.agitation(sampling.bodies);
    job.leastDepth = law.cutoff * std::min(kLeastDepth / fewness(), kLeastDepthInCrowd);
    job.noiseSeed = law.definition.seed + index * kOddFactor;
  }
  const auto sum = activeNearKernels().sum;
  search_.forEachPatch(
      sampling, targets_, editSources(), law.cutoff, [&] { readTheRest(sampling, law, job); },
      [&](const Patch& patch) { sum(job, patch); });
}

void PairSum::readTheRest(const PairSampling& sampling, const PairLaw& law, PairJob& job) {
  Attribute numbers[kMostPairInputs];
  const std::size_t count = law.numbers().size();
  for (std::size_t at = 0; at < count; ++at) numbers[at] = law.columnOf(at, sampling.bodies);
  forEachMembers([&](Members& members) {
    members.readNumbers(sampling, {numbers, count});
    if (job.watchesPasses || readsMotions(law)) members.readMotions(sampling);
  });
  job.targets = targets_.columns();
  job.sources = sources().columns();
}

void PairSum::sumAtLongRange(const PairSampling& sampling, const PairLaw& law, PairJob& job) {
  const PairForce& force = law.definition;
  const Workers& workers = sampling.workers;
  const FarKernels& kernels = activeFarKernels();
  const bool isDirect =
      force.openingAngle == 0 || std::min(targets_.size(), sources().size()) <= kMostDirectBodies;
  search_.forget();
  forEachMembers([&](Members& members) {
    isDirect ? members.sortByRank(sampling) : members.sortIntoTree(sampling);
  });
  job.coupling = couplingOf(force);
  if (!sampling.hasMostSubsteps)
    job.orbitStrictness = orbitStrictnessOf(fewness(), std::min(targets_.size(), sources().size()));
  job.watchesPasses = !job.wantsTotals && sources().size() <= kFewBodies;
  readTheRest(sampling, law, job);
  for (const Site& site : std::span(job.sources.sites, job.sources.count))
    job.greatestSource = std::max(job.greatestSource, std::abs(site.w));

  const auto targetCount = static_cast<double>(targets_.size());
  const auto forEachPiece = [&](std::size_t count, double work, auto visit) {
    workers.forRanges(count, Workers::tasksFor(work), [&](std::size_t begin, std::size_t end) {
      for (std::size_t piece = begin; piece < end; ++piece) {
        workers.abandon().throwIfSet();
        visit(piece);
      }
    });
  };
  if (isDirect) {
    const double work = kWorkPerFarPair * targetCount * static_cast<double>(job.sources.count);
    return forEachPiece(
        (targets_.size() + kGroupPoints - 1) / kGroupPoints, work, [&](std::size_t piece) {
          const std::size_t begin = piece * kGroupPoints;
          kernels.sumDirectly(job, begin, std::min(begin + kGroupPoints, targets_.size()));
        });
  }
  findMultipoles(sources().tree(), job.sources.sites, force.openingAngle, multipoles_);
  const SourceTree tree{sources().tree().nodes().data(), multipoles_.data(),
                        force.kind == PairKind::Coulomb};
  targets_.tree().findPieces(kGroupPoints, groups_);
  forEachPiece(groups_.size(), kWorkPerTreeTarget * targetCount, [&](std::size_t piece) {
    kernels.sumByTree(job, tree, targets_.tree().nodes()[groups_[piece]]);
  });
}

void findNeighbours(const PairSampling& sampling, double cutoff, std::uint32_t groups,
                    Neighbours& neighbours) {
  Members members(defaultArenaMemory());
  NearSearch search(defaultArenaMemory());
  members.enlist(sampling, {groups});
  std::vector<std::uint64_t> cursors(sampling.rows() + 1);
  const auto listInto = [&](std::uint32_t* rows) {
    if (members.size() == 0) return;
    PairJob job{.cutoff = cutoff};
    search.forEachPatch(
        sampling, members, members, cutoff, [&] { job.targets = job.sources = members.columns(); },
        [&](const Patch& patch) {
          activeNearKernels().neighbours(job, patch, cursors.data(), rows);
        });
  };
  listInto(nullptr);
  std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), std::uint64_t{0});
  Neighbours found{cursors, std::vector<std::uint32_t>(cursors.back())};
  if (!found.rows.empty()) listInto(found.rows.data());
  neighbours = std::move(found);
}

}  // namespace fieldstep::detail
