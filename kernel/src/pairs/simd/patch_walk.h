#pragma once

// Takes each vector of a patch's targets through the sources on its list, in their order.

#include "kernel/src/pairs/simd/sites.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

inline constexpr std::size_t kPatchVectors = kPatchPoints / kLanes;
inline constexpr std::size_t kOnList = kLanes > kFewestOnList ? kLanes : kFewestOnList;

FIELDSTEP_INLINE std::size_t vectorsOf(const Patch& patch) {
  return (patch.end - patch.begin + kLanes - 1) / kLanes;
}
FIELDSTEP_INLINE std::size_t stagedFrom(const Patch& patch, std::size_t first) {
  return patch.haloCount - first < kStagedSources ? patch.haloCount - first : kStagedSources;
}

/// Copies that many sources to where their images lie.
FIELDSTEP_INLINE void stage(const Site* sources, const Site* shifts, const Image* images,
                            std::size_t count, Site* staged) {
  using Four = double __attribute__((vector_size(32), may_alias));
  const auto fourOf = [](const Site& site) -> const Four& {
    return reinterpret_cast<const Four&>(site);
  };
  for (std::size_t at = 0; at < count; ++at) {
    reinterpret_cast<Four&>(staged[at]) =
        fourOf(sources[images[at] >> kImageBits]) + fourOf(shifts[images[at] & kImageMask]);
  }
}

/// A vector of targets, and the sources that may be near it.
struct NearList {
  FIELDSTEP_INLINE const Site& operator[](std::size_t at) const {
    return *reinterpret_cast<const Site*>(reinterpret_cast<const char*>(staged) + offsets[at]);
  }
  FIELDSTEP_INLINE std::uint32_t placeAt(std::size_t at) const {
    return images[offsets[at] / sizeof(Site)] >> kImageBits;
  }
  FIELDSTEP_INLINE Real3 offsetAt(std::size_t at) const { return targets - spread((*this)[at]); }
  FIELDSTEP_INLINE Real squareAt(std::size_t at) const {
    Real3 offset = offsetAt(at);
    return dot(offset, offset);
  }
  /// A source acts neither on itself, nor on a body in the very same place.
  FIELDSTEP_INLINE Mask acts(Real square) const {
    return both(square<squareCutoff, square> Real(0.0));
  }

  /// Calls `start(at)` for some sources, and then `finish(at, what that gave)` for them. One loop
  /// would make a chain so long that the processor could not overlap enough of them.
  template <class Start, class Finish>
  FIELDSTEP_INLINE void inTwoLoops(Start start, Finish finish) const {
    constexpr std::size_t kAtOnce = 128;
    decltype(start(0)) started[kAtOnce];
    for (std::size_t first = 0; first < count; first += kAtOnce) {
      const std::size_t end = count - first < kAtOnce ? count : first + kAtOnce;
      for (std::size_t at = first; at < end; ++at) started[at - first] = start(at);
      for (std::size_t at = first; at < end; ++at) finish(at, started[at - first]);
    }
  }

  Real3 targets;
  Real squareCutoff;
  std::size_t vector;  ///< Within the patch.
  const Site* staged;
  const Image* images;
  const std::uint16_t* offsets;
  std::size_t count;
};

/// Calls `law.add(list)` for each list, `law.settle()` before the staged sources go, and at last
/// `law.finish(vector)` for each vector.
template <class Law>
FIELDSTEP_FLATTEN void walkPatch(const PairJob& job, const Patch& patch, Law& law) {
  const std::size_t vectors = vectorsOf(patch);
  const std::uint16_t* next = patch.lists;
  Site staged[kStagedSources];
  for (std::size_t first = 0; first < patch.haloCount; first += kStagedSources) {
    stage(job.sources.sites, patch.shifts, patch.halo + first, stagedFrom(patch, first), staged);
    for (std::size_t vector = 0; vector < vectors; ++vector) {
      law.add(NearList{loadSites(job.targets.sites + patch.begin + vector * kLanes).xyz,
                       Real(job.cutoff * job.cutoff), vector, staged, patch.halo + first, next + 1,
                       *next});
      if ((vector + 1) * kLanes % kOnList == 0 || vector + 1 == vectors) next += 1 + *next;
    }
    law.settle();
  }
  for (std::size_t vector = 0; vector < vectors; ++vector) law.finish(vector);
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
