#pragma once

// Takes each vector of a patch's targets through its marked sources, in their order.

#include "kernel/src/pairs/simd/sites.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

inline constexpr std::size_t kPatchVectors = kPatchPoints / kLanes;
/// So many words' sources are copied into L1 at a time.
inline constexpr std::size_t kStagedWords = 16;

/// A source where its image lies.
struct alignas(32) Staged {
  double x, y, z;
  std::uint64_t place;
};

FIELDSTEP_INLINE std::size_t vectorsOf(const Patch& patch) {
  return (patch.end - patch.begin + kLanes - 1) / kLanes;
}
FIELDSTEP_INLINE std::size_t wordsOf(const Patch& patch) { return (patch.haloCount + 63) / 64; }

FIELDSTEP_INLINE Staged stage(const Site* sources, const Site* shifts, Image image) {
  const Site& site = sources[image >> kImageBits];
  const Site& shift = shifts[image & kImageMask];
  return {site.x + shift.x, site.y + shift.y, site.z + shift.z, image >> kImageBits};
}

/// A vector of targets, and one source.
struct PairLanes {
  FIELDSTEP_INLINE PairLanes(const Real3& targets, const Staged& source, Real squareCutoff)
      : offset(targets - Real3{Real(source.x), Real(source.y), Real(source.z)}),
        square(dot(offset, offset)),
        acts(both(square<squareCutoff, square> Real(0.0))) {}

  Real3 offset;
  Real square;
  Mask acts;  ///< Not on the source itself, nor on a body in the very same place.
};

/// A `Law` has Sums, which start at zero, and these calls, where `vector` counts within the patch:
///
///   add(vector, pair, source, sums)
///   settle(), before the staged sources go
///   finish(vector, sums)
template <class Law>
FIELDSTEP_FLATTEN void walkPatch(const PairJob& job, const Patch& patch, Law& law) {
  const std::size_t vectors = vectorsOf(patch);
  const std::size_t words = wordsOf(patch);
  const Real squareCutoff(job.cutoff * job.cutoff);
  typename Law::Sums allSums[kPatchVectors];

  Staged staged[64 * kStagedWords];
  for (std::size_t first = 0; first < words; first += kStagedWords) {
    const std::size_t count = words - first < kStagedWords ? words - first : kStagedWords;
    const std::size_t left = patch.haloCount - 64 * first;
    const Image* const images = patch.halo + 64 * first;
    for (std::size_t at = 0; at < (left < 64 * count ? left : 64 * count); ++at)
      staged[at] = stage(job.sources.sites, patch.shifts, images[at]);

    for (std::size_t vector = 0; vector < vectors; ++vector) {
      Real3 targets = loadSites(job.targets.sites + patch.begin + vector * kLanes).xyz;
      typename Law::Sums sums = allSums[vector];
      const std::uint64_t* const marks = patch.marks + vector * words + first;
      for (std::size_t word = 0; word < count; ++word) {
        for (std::uint64_t bits = marks[word]; bits != 0; bits &= bits - 1) {
          const Staged& source = staged[64 * word + __builtin_ctzll(bits)];
          law.add(vector, PairLanes(targets, source, squareCutoff), source, sums);
        }
      }
      allSums[vector] = sums;
    }
    law.settle();
  }
  for (std::size_t vector = 0; vector < vectors; ++vector) law.finish(vector, allSums[vector]);
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
