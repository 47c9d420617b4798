#include "kernel/src/contacts/contact_solver.h"

namespace fieldstep::detail {
namespace {

// A round passes a hit on by one ball. These bound the work on bounces in a substep, in contacts
// visited, so a small world may take many rounds and iterations. What is then still closing does
// not bounce.
constexpr std::size_t kLeastBounceRounds = 12;
constexpr std::size_t kWorkOfBounceRounds = 4'000'000;
constexpr std::size_t kLeastBounceIterations = 2;
constexpr std::size_t kWorkOfBounceIterations = 20'000;
/// A pulse crosses each contact about once, but a ball that is caught under a heavy one rattles.
constexpr std::size_t kRattlingHits = 4096;

/// In radii for each step. Slower pushes could not keep up with the overlaps of large balls.
constexpr double kStrainedPush = 10;

/// Keeps the list short, however many iterations there are.
constexpr std::size_t kMostStages = 512;

struct PushLimit {
  void apply(std::size_t begin, std::size_t end) {
    for (std::size_t rank = begin; rank < end; ++rank) {
      Place& place = job.places[job.engaged[rank]];
      const double most = std::max(job.mostPush, place.radius * job.mostPushInRadii);
      if (!(dot(place.push, place.push) > most * most)) continue;
      const double share = most / lengthOf(place.push);
      place.push = place.push * share;
      if (turnings == nullptr) continue;
      // A body that still turned in full would leave its joints.
      Vec3& turn = turnings[job.engaged[rank]].push;
      turn = turn * share;
    }
  }

  const SolverJob& job;
  Turning* turnings = nullptr;
};

}  // namespace

void ContactSolver::solve(SolverBodies& solverBodies, const Islands& islands, PairContacts& pairs,
                          FixedContacts& fixed, FurtherConstraints& further, double h,
                          const WorldSettings& settings, bool isStrained, const Workers& workers) {
  if (pairs.batches.empty() && fixed.batches.empty() && further.empty()) return;
  std::size_t changes = 0;
  const SolverJob job{.h = h,
                      .substeps = static_cast<double>(settings.substeps),
                      .mostPush = settings.contacts.maxSeparationSpeed * h,
                      .mostPushInRadii = isStrained ? kStrainedPush / settings.substeps : 0,
                      .kickedAt = settings.integrator == Integrator::Leapfrog ? 1 : 0.5,
                      .space = solverBodies.space.wraps ? &solverBodies.space : nullptr,
                      .motions = solverBodies.motions.data(),
                      .places = solverBodies.places.data(),
                      .kicks = solverBodies.kicks.data(),
                      .engaged = solverBodies.engaged().data(),
                      .changes = &changes};
  SolverJob pairJob = pairs.batches.attach(job);
  SolverJob fixedJob = fixed.batches.attach(job);
  const auto run = [&] {
    runStages(workers, stages_);
    stages_.clear();
  };
  // Colliders have the last word, so that a heavy ball cannot force a light one through them.
  const auto add = [&](ContactPass ContactKernels::*pass,
                       std::optional<SolverPass> ofFurther = {}) {
    if (stages_.size() > kMostStages / 2) run();
    pairs.batches.addStages(stages_, pass, pairJob);
    if (ofFurther && !further.empty()) further.addStages(stages_, *ofFurther);
    fixed.batches.addStages(stages_, pass, fixedJob);
  };

  stages_.clear();
  stages_.reserve(kMostStages);
  pairs.batches.addStages(stages_, &ContactKernels::measureAndSeparate, pairJob);
  PushLimit pushLimit{job};
  if (!further.empty()) {
    pushLimit.turnings = further.attach(job).turnings;
    further.addStages(stages_, SolverPass::Prepare);
  }
  fixed.batches.addStages(stages_, &ContactKernels::separate, fixedJob);
  stages_.push_back(stageOf<&PushLimit::apply>(pushLimit, solverBodies.engaged().size(), 1));
  const auto countChanges = [&](ContactPass ContactKernels::*pass) {
    changes = 0;
    add(pass);
    run();
    return changes;
  };
  const std::size_t contacts =
      std::max<std::size_t>(pairs.batches.size() + fixed.batches.size(), 1);
  const std::size_t mostRounds =
      solverBodies.mayBounce() ? std::max(kLeastBounceRounds, kWorkOfBounceRounds / contacts) : 0;
  const std::size_t iterationsOfRound =
      std::max(kLeastBounceIterations, kWorkOfBounceIterations / contacts);
  // A hit through unequal masses converges slowly. All rounds share these, since some never do.
  std::size_t spareIterations = kWorkOfBounceRounds / contacts / contacts;
  std::size_t hits = 0;
  for (std::size_t round = 0; round < mostRounds && hits < contacts + kRattlingHits; ++round) {
    pairJob.round = fixedJob.round = static_cast<int>(round);
    add(&ContactKernels::findFirstHits);
    if (countChanges(&ContactKernels::chooseHits) == 0) break;
    hits += changes;
    std::size_t left = iterationsOfRound + spareIterations;
    for (; left != 0 && changes != 0; --left) countChanges(&ContactKernels::bounce);
    spareIterations = std::min(spareIterations, left);
  }
  const auto [beforeWarmStart, afterWarmStart] = warmStartLimit_.stagesAround(solverBodies);
  stages_.push_back(beforeWarmStart);
  add(&ContactKernels::warmStart, SolverPass::WarmStart);
  if (solverBodies.resistsRolling()) add(&ContactKernels::warmStartRolling);
  stages_.push_back(afterWarmStart);
  run();
  warmStartLimit_.apply(solverBodies, islands, pairs.batches, fixed, further, workers);
  for (int left = settings.contacts.iterations; left != 0; --left) {
    if (left >= settings.contacts.iterations - 1 && !further.empty())
      further.addStages(stages_, SolverPass::Aim);
    if (solverBodies.resistsRolling()) add(&ContactKernels::resistRolling);
    left == 1 ? add(&ContactKernels::relaxAndRecord, SolverPass::RelaxAndRecord)
              : add(&ContactKernels::relax, SolverPass::Relax);
  }
  if (pairs.batches.anyHas(&BatchFlags::glancing) || fixed.batches.anyHas(&BatchFlags::glancing))
    add(&ContactKernels::finishGlancingHits);
  run();
  if (!further.empty()) further.refine(islands, workers);
}

}  // namespace fieldstep::detail
