#include "kernel/src/soft/isolated_bodies.h"

#include "kernel/src/state/failure.h"

namespace fieldstep::detail {
namespace {

bool isIsolated(const SoftRoster& roster, const SoftRoster::Body& body,
                std::span<const std::uint8_t> roles) {
  const auto patches = roster.patchesOf(body);
  return body.isRun && body.size < SoftGroups::kFewestToSplit && body.pins.empty() &&
         !body.shape->catchesAir() &&
         std::all_of(patches.begin(), patches.end(), [&](const SoftRoster::Patch& patch) {
           return roles[roster.rows[patch.first]] == SolverBodies::kLeftOut;
         });
}

RowRange rowRangeOf(const SoftRoster& roster, const SoftRoster::Body& body) {
  return {roster.rows[body.first], roster.rows[body.first] + body.size};
}

/// Joins the ranges that follow each other, and returns how many are left.
std::size_t joinRanges(std::span<RowRange> ranges) {
  std::size_t count = 0;
  for (const RowRange range : ranges) {
    if (count != 0 && ranges[count - 1].end == range.begin) {
      ranges[count - 1].end = range.end;
    } else {
      ranges[count++] = range;
    }
  }
  return count;
}

}  // namespace

void IsolatedBodies::choose(SoftRoster& roster, std::span<const std::uint8_t> roles) {
  rows_.reserve(grownCapacity(rows_.capacity(), roster.bodies.size()));
  rows_.clear();
  for (SoftRoster::Body& body : roster.bodies) {
    if (!isIsolated(roster, body, roles)) continue;
    roster.markIsolated(body);
    rows_.push_back(rowRangeOf(roster, body));
  }
  rows_.resize(joinRanges(rows_));
  std::sort(rows_.begin(), rows_.end(), [](RowRange a, RowRange b) { return a.begin < b.begin; });
  groups_.form(roster, true);
}

void IsolatedBodies::step(StepJob job, const PatchCollider::Scene& scene, SoftGroup group,
                          SoftColliding& colliding, const Workers& alone, Scratch& scratch) {
  const SoftRoster& roster = scene.roster;
  RowRange ranges[kSoftLanes];
  for (std::size_t lane = 0; lane < group.size(); ++lane) {
    ranges[lane] = rowRangeOf(roster, roster.bodies[group[lane]]);
  }
  const std::span<const RowRange> joined(ranges, joinRanges({ranges, group.size()}));

  for (job.firstSubstep = 0; job.firstSubstep < job.settings.substeps; ++job.firstSubstep) {
    job.endSubstep = job.firstSubstep + 1;
    for (const auto [begin, end] : joined)
      activeStepKernels().advanceRows(job, begin, end, scratch.earliest);
    const bool areFinite = scratch.links.solve({scene.bodies, roster, job.h}, group, alone);
    for (const std::uint32_t index : group) {
      const SoftRoster::Body& body = roster.bodies[index];
      if (!areFinite) {
        for (const std::uint32_t row : roster.rowsOf(body))
          reportIfNonFinite(scene.bodies, row, scratch.earliest);
      }
      colliding.resolve(scene, body, scratch.collider);
    }
  }
}

Overflow IsolatedBodies::step(const StepJob& job, const PatchCollider::Scene& scene,
                              SoftColliding& colliding, const Workers& workers) {
  scratch_.run(workers, groups_.small.size(), groups_.smallWork * job.settings.substeps,
               [&](std::size_t begin, std::size_t end, Scratch& scratch) {
                 scratch.links.begin();
                 scratch.earliest = {};
                 for (; begin < end; ++begin)
                   step(job, scene, groups_.small[begin], colliding, workers.alone(), scratch);
               });
  Overflow earliest;
  for (const auto& run : scratch_.runs()) keepEarliest(earliest, run.value.earliest);
  return earliest;
}

}  // namespace fieldstep::detail
