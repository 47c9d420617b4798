// Short-range pair forces, and the search for their pairs. Built once per instruction set.

#include "kernel/src/pairs/simd/formula_law.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

std::size_t selectNear(const MemberColumns& sources, const Site* shifts, const Image* leaves,
                       std::size_t count, const Bounds& box, double reach, Image* near) {
  const Real3 least = spread(box.min);
  const Real3 greatest = spread(box.max);
  const auto gap = [](Real low, Real own, Real high) {
    return atLeast(atLeast(low - own, own - high), Real(0.0));
  };
  std::size_t found = 0;
  for (const Image* leaf = leaves; leaf != leaves + count; ++leaf) {
    const std::size_t first = *leaf >> kImageBits;
    std::uint64_t bits = 0;
    for (std::size_t at = 0; at < kLeafPoints; at += kLanes) {
      Real3 own = loadSites(sources.sites + first + at).xyz + spread(shifts[*leaf & kImageMask]);
      Real3 gaps{gap(least.x, own.x, greatest.x), gap(least.y, own.y, greatest.y),
                 gap(least.z, own.z, greatest.z)};
      bits |= bitsOf(dot(gaps, gaps) <= Real(reach * reach)) << at;
    }
    if (sources.count - first < kLeafPoints) bits &= (1U << (sources.count - first)) - 1;
    for (Image at = 0; at < kLeafPoints; ++at) {
      near[found] = *leaf + (at << kImageBits);
      found += bits >> at & 1;
    }
  }
  return found;
}

/// Here the lanes hold sources, and each word's are taken past every target.
FIELDSTEP_FLATTEN void mark(const Site* targets, const Site* sources, double reach,
                            const Patch& patch) {
  constexpr std::size_t kWordVectors = 64 / kLanes;
  const std::size_t words = wordsOf(patch);
  const Real squareReach(reach * reach);
  for (std::size_t word = 0; word < words; ++word) {
    const std::size_t count = patch.haloCount - 64 * word < 64 ? patch.haloCount % 64 : 64;
    alignas(64) double axes[3][64];
    for (std::size_t at = 0; at < 64; ++at) {
      const Staged source =
          stage(sources, patch.shifts, patch.halo[64 * word + (at < count ? at : 0)]);
      axes[0][at] = source.x;
      axes[1][at] = source.y;
      axes[2][at] = source.z;
    }
    for (std::size_t vector = 0; vector < vectorsOf(patch); ++vector) {
      const Site* const own = targets + patch.begin + vector * kLanes;
      std::uint64_t bits = 0;
      for (std::size_t at = 0; at < kWordVectors; ++at) {
        Real3 lanes{load(axes[0] + at * kLanes), load(axes[1] + at * kLanes),
                    load(axes[2] + at * kLanes)};
        const auto squareTo = [&](const Site& target) {
          Real3 offset = lanes - spread(target);
          return dot(offset, offset);
        };
        Real nearest = squareTo(own[0]);
        for (std::size_t lane = 1; lane < kLanes; ++lane)
          nearest = atMost(nearest, squareTo(own[lane]));
        bits |= bitsOf(nearest <= squareReach) << at * kLanes;
      }
      patch.marks[vector * words + word] = bits & (~std::uint64_t{0} >> (64 - count));
    }
  }
}

template <class Law>
[[gnu::noinline]] void sumWith(const PairJob& job, const Patch& patch) {
  Law law(job, patch);
  walkPatch(job, patch, law);
}

void sumPatch(const PairJob& job, const Patch& patch) {
  if (job.force->kind == PairKind::Formula) return sumWith<FormulaLaw>(job, patch);
  if (job.force->kind == PairKind::Flock) return sumWith<Flock>(job, patch);
  job.wantsTotals ? sumWith<LennardJones<true>>(job, patch)
                  : sumWith<LennardJones<false>>(job, patch);
}

/// NearKernels::list, as a law for walkPatch.
struct Listing {
  struct Sums {};

  FIELDSTEP_INLINE void add(std::size_t vector, const PairLanes& pair, const Staged& source,
                            Sums& /*sums*/) const {
    const std::size_t first = patch.begin + vector * kLanes;
    const std::uint32_t row = job.sources.rows[source.place];
    // Bodies in the very same place are neighbours too.
    for (std::uint64_t bits = bitsOf(pair.square < Real(job.cutoff * job.cutoff)); bits != 0;
         bits &= bits - 1) {
      const std::size_t place = first + __builtin_ctzll(bits);
      if (place >= patch.end || place == source.place) continue;
      const std::uint64_t at = cursors[job.targets.rows[place]]++;
      if (rows != nullptr) rows[at] = row;
    }
  }
  FIELDSTEP_INLINE void settle() const {}
  FIELDSTEP_INLINE void finish(std::size_t /*vector*/, const Sums& /*sums*/) const {}

  const PairJob& job;
  const Patch& patch;
  std::uint64_t* cursors;
  std::uint32_t* rows;
};

// NOLINTNEXTLINE(readability-non-const-parameter): the listing writes to both.
void listPatch(const PairJob& job, const Patch& patch, std::uint64_t* cursors,
               std::uint32_t* rows) {
  Listing listing{job, patch, cursors, rows};
  walkPatch(job, patch, listing);
}

}  // namespace

extern constinit const NearKernels kNearKernels{kLanes, selectNear, mark, sumPatch, listPatch};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
