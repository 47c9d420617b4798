// Short-range pair forces, and the search for their pairs. Built once per instruction set.

#include "kernel/src/pairs/simd/formula_law.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// The square of each lane's distance from a box.
FIELDSTEP_INLINE Real squareGap(const Real3& least, const Real3& own, const Real3& greatest) {
  const auto gap = [](Real low, Real place, Real high) {
    return place - atMost(atLeast(place, low), high);
  };
  Real3 gaps{gap(least.x, own.x, greatest.x), gap(least.y, own.y, greatest.y),
             gap(least.z, own.z, greatest.z)};
  return dot(gaps, gaps);
}

std::size_t selectNear(const MemberColumns& sources, const Site* shifts, const Image* leaves,
                       std::size_t count, const Bounds& box, double reach, Image* near) {
  Real3 least = spread(box.min);
  Real3 greatest = spread(box.max);
  std::size_t found = 0;
  for (const Image* leaf = leaves; leaf != leaves + count; ++leaf) {
    const std::size_t first = *leaf >> kImageBits;
    std::uint64_t bits = 0;
    for (std::size_t at = 0; at < kLeafPoints; at += kLanes) {
      Real3 own = loadSites(sources.sites + first + at).xyz + spread(shifts[*leaf & kImageMask]);
      bits |= bitsOf(squareGap(least, own, greatest) <= Real(reach * reach)) << at;
    }
    if (sources.count - first < kLeafPoints) bits &= (1U << (sources.count - first)) - 1;
    for (Image at = 0; at < kLeafPoints; ++at) {
      near[found] = *leaf + (at << kImageBits);
      found += bits >> at & 1;
    }
  }
  return found;
}

/// The lanes first hold sources, against the box of a list's targets, and then those targets.
FIELDSTEP_FLATTEN std::size_t listStage(const Site* targets, const Site* sources, double reach,
                                        const Patch& patch, std::size_t first,
                                        std::uint16_t* lists) {
  const std::size_t count = stagedFrom(patch, first);
  const std::size_t vectors = (count + kLanes - 1) / kLanes;
  Site staged[kStagedSources];
  stage(sources, patch.shifts, patch.halo + first, count, staged);
  for (std::size_t at = count; at < vectors * kLanes; ++at) staged[at] = {__builtin_inf(), 0, 0, 0};
  Real3 inLanes[kStagedSources / kLanes];
  for (std::size_t at = 0; at < vectors; ++at)
    assign(inLanes[at], loadSites(staged + at * kLanes).xyz);

  const Real squareReach(reach * reach);
  std::uint16_t* next = lists;
  for (const Site* own = targets + patch.begin; own < targets + patch.end; own += kOnList) {
    Real3 least = spread(*own);
    Real3 greatest = spread(*own);
    for (std::size_t at = 1; at < kOnList; ++at) {
      Real3 one = spread(own[at]);
      assign(least, {atMost(least.x, one.x), atMost(least.y, one.y), atMost(least.z, one.z)});
      assign(greatest,
             {atLeast(greatest.x, one.x), atLeast(greatest.y, one.y), atLeast(greatest.z, one.z)});
    }
    std::uint16_t nearBox[kStagedSources + kLanes];
    std::size_t nearCount = 0;
    for (std::size_t at = 0; at < vectors; ++at) {
      const Mask isNear = squareGap(least, inLanes[at], greatest) <= squareReach;
      nearCount += packOffsets<sizeof(Site)>(isNear, at * kLanes, nearBox + nearCount);
    }

    NearList parts[kOnList / kLanes];
    for (std::size_t part = 0; part < kOnList / kLanes; ++part)
      parts[part] = {
          .targets = loadSites(own + part * kLanes).xyz, .staged = staged, .offsets = nearBox};
    std::uint16_t* const length = next++;
    for (std::size_t at = 0; at < nearCount; ++at) {
      std::uint64_t lanes = 0;
      for (const NearList& part : parts) lanes |= bitsOf(part.squareAt(at) <= squareReach);
      *next = nearBox[at];
      next += lanes != 0 ? 1 : 0;
    }
    *length = static_cast<std::uint16_t>(next - length - 1);
  }
  return next - lists;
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

/// NearKernels::neighbours, as a law for walkPatch.
struct Listing {
  FIELDSTEP_INLINE void add(const NearList& list) const {
    const std::size_t first = patch.begin + list.vector * kLanes;
    for (std::size_t at = 0; at < list.count; ++at) {
      const std::size_t source = list.placeAt(at);
      // Bodies in the very same place are neighbours too.
      for (std::uint64_t bits = bitsOf(list.squareAt(at) < list.squareCutoff); bits != 0;
           bits &= bits - 1) {
        const std::size_t place = first + __builtin_ctzll(bits);
        if (place >= patch.end || place == source) continue;
        const std::uint64_t cursor = cursors[job.targets.rows[place]]++;
        if (rows != nullptr) rows[cursor] = job.sources.rows[source];
      }
    }
  }
  FIELDSTEP_INLINE void settle() const {}
  FIELDSTEP_INLINE void finish(std::size_t /*vector*/) const {}

  const PairJob& job;
  const Patch& patch;
  std::uint64_t* cursors;
  std::uint32_t* rows;
};

// NOLINTNEXTLINE(readability-non-const-parameter): the listing writes to both.
void findNeighbours(const PairJob& job, const Patch& patch, std::uint64_t* cursors,
                    std::uint32_t* rows) {
  Listing listing{job, patch, cursors, rows};
  walkPatch(job, patch, listing);
}

}  // namespace

extern constinit const NearKernels kNearKernels{kLanes, selectNear, listStage, sumPatch,
                                                findNeighbours};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
