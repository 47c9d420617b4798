#include "kernel/src/contacts/contact_solver.h"

namespace fieldstep::detail {
namespace {

/// Each passes a hit on by at least one ball. What is still closing after the last does not bounce.
constexpr int kMostBounceRounds = 32;

/// Keeps the list short, however many iterations there are.
constexpr std::size_t kMostStages = 512;

void limitPushes(const void* untyped, std::size_t begin, std::size_t end) {
  const auto& job = *static_cast<const SolverJob*>(untyped);
  for (std::size_t member = begin; member < end; ++member) {
    Vec3& push = job.places[member].push;
    if (dot(push, push) > job.mostPush * job.mostPush)
      push = push * (job.mostPush / lengthOf(push));
  }
}

}  // namespace

void ContactSolver::solve(SolverBodies& solverBodies, const Islands& islands, PairContacts& pairs,
                          FixedContacts& fixed, double h, const WorldSettings& settings,
                          const Workers& workers) {
  if (pairs.batches.empty() && fixed.batches.empty()) return;
  bool bounced = false;
  const SolverJob job{.h = h,
                      .mostPush = settings.contacts.maxSeparationSpeed * h,
                      .kickedAt = settings.integrator == Integrator::Leapfrog ? 1 : 0.5,
                      .motions = solverBodies.motions.data(),
                      .places = solverBodies.places.data(),
                      .kicks = solverBodies.kicks.data(),
                      .bounced = &bounced};
  SolverJob pairJob = pairs.batches.attach(job);
  SolverJob fixedJob = fixed.batches.attach(job);
  const auto run = [&] {
    runStages(workers, stages_);
    stages_.clear();
  };
  // Colliders have the last word, so that a heavy ball cannot force a light one through them.
  const auto add = [&](ContactPass ContactKernels::*pass) {
    if (stages_.size() > kMostStages / 2) run();
    pairs.batches.addStages(stages_, pass, pairJob);
    fixed.batches.addStages(stages_, pass, fixedJob);
  };

  stages_.clear();
  stages_.reserve(kMostStages);
  pairs.batches.addStages(stages_, &ContactKernels::measureAndSeparate, pairJob);
  fixed.batches.addStages(stages_, &ContactKernels::separate, fixedJob);
  stages_.push_back({limitPushes, &job, 0, solverBodies.size(), 1});
  for (int round = 0; solverBodies.mayBounce() && round < kMostBounceRounds; ++round) {
    bounced = false;
    pairJob.round = fixedJob.round = round;
    add(&ContactKernels::findFirstHits);
    add(&ContactKernels::bounce);
    run();
    if (!bounced) break;
  }
  const auto [beforeWarmStart, afterWarmStart] = warmStartLimit_.stagesAround(solverBodies);
  stages_.push_back(beforeWarmStart);
  add(&ContactKernels::warmStart);
  stages_.push_back(afterWarmStart);
  run();
  warmStartLimit_.apply(solverBodies, islands, pairs.batches, fixed, workers);
  for (int iteration = 1; iteration < settings.contacts.iterations; ++iteration)
    add(&ContactKernels::relax);
  add(&ContactKernels::relaxAndRecord);
  run();
}

}  // namespace fieldstep::detail
