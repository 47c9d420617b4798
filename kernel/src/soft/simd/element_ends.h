#pragma once

// How a vector of elements reads and adds to the nodes at its ends, in each layout.

#include <type_traits>

#include "kernel/src/soft/pack_job.h"
#include "layouts/src/simd/real3.h"
#include "layouts/src/simd/scattered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// A job's pointers, in a copy that no store can alias.
struct PackPlaces {
  FIELDSTEP_INLINE explicit PackPlaces(const PackJob& job)
      : constants(job.constants), scatteredEnds(job.scatteredEnds) {
    for (std::size_t plane = 0; plane < kNodePlanes; ++plane) planes[plane] = job.planes[plane];
  }

  double* planes[kNodePlanes];
  const double* constants;
  const std::uint32_t* scatteredEnds;
};

/// Elements whose ends are whole vectors in the planes: a row of one body's, or one of each body.
template <class Listed, std::size_t kEnds>
struct WholeEnds {
  static constexpr bool kSideBySide = std::is_same_v<Listed, SingleElement>;

  FIELDSTEP_INLINE WholeEnds(const PackPlaces& own, const Listed& listed, std::size_t lane)
      : places(own), constants(own.constants + listed.constants + (kSideBySide ? 0 : lane)) {
    for (std::size_t end = 0; end < kEnds; ++end) ends[end] = listed.ends[end] + lane;
  }

  FIELDSTEP_INLINE Real constant(std::size_t which) const {
    return kSideBySide ? Real(constants[which * kSoftLanes]) : load(constants + which * kSoftLanes);
  }
  FIELDSTEP_INLINE Real number(std::size_t plane, std::size_t end) const {
    return load(places.planes[plane] + ends[end]);
  }
  FIELDSTEP_INLINE Real3 vector(std::size_t plane, std::size_t end) const {
    return {number(plane, end), number(plane + 1, end), number(plane + 2, end)};
  }
  /// `values` has, for each end, what goes to the planes from that one on.
  template <std::size_t kPlanes>
  FIELDSTEP_INLINE void add(std::size_t plane, const Real (&values)[kEnds][kPlanes]) const {
    for (std::size_t end = 0; end < kEnds; ++end) {
      Real sums[kPlanes];
      for (std::size_t part = 0; part < kPlanes; ++part)
        sums[part] = number(plane + part, end) + values[end][part];
      for (std::size_t part = 0; part < kPlanes; ++part)
        store(places.planes[plane + part] + ends[end], sums[part]);
    }
  }

  const PackPlaces& places;
  const double* constants;
  std::size_t ends[kEnds];
};

template <std::size_t kEnds>
struct ScatteredEnds {
  FIELDSTEP_INLINE ScatteredEnds(const PackPlaces& own, const ElementBatch& batch, std::size_t lane)
      : places(own),
        constants(own.constants + batch.constants + lane),
        ends(own.scatteredEnds + batch.ends[0] + lane) {}

  FIELDSTEP_INLINE Real constant(std::size_t which) const {
    return load(constants + which * kSoftLanes);
  }
  FIELDSTEP_INLINE Real number(std::size_t plane, std::size_t end) const {
    return gather(places.planes[plane], ends + end * kSoftLanes);
  }
  FIELDSTEP_INLINE Real3 vector(std::size_t plane, std::size_t end) const {
    return {number(plane, end), number(plane + 1, end), number(plane + 2, end)};
  }
  template <std::size_t kPlanes>
  FIELDSTEP_INLINE void add(std::size_t plane, const Real (&values)[kEnds][kPlanes]) const {
    double numbers[kEnds][kPlanes][kLanes];
    for (std::size_t end = 0; end < kEnds; ++end) {
      for (std::size_t part = 0; part < kPlanes; ++part)
        store(numbers[end][part], values[end][part]);
    }
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      for (std::size_t end = 0; end < kEnds; ++end) {
        const std::size_t node = ends[end * kSoftLanes + lane];
        for (std::size_t part = 0; part < kPlanes; ++part)
          places.planes[plane + part][node] += numbers[end][part][lane];
      }
    }
  }

  const PackPlaces& places;
  const double* constants;
  const std::uint32_t* ends;
};

/// Calls `visit(ends, slot, lane)` for each vector of a run's elements. The slot is 0 for one body.
template <bool kSideBySide, std::size_t kEnds, class Visit>
FIELDSTEP_INLINE void forEachVector(const PackJob& job, const ElementRun run, Visit visit) {
  const PackPlaces places(job);
  if constexpr (kSideBySide) {
    const SingleElement* const last = job.singles + run.endOfSingles;
    for (const SingleElement* one = job.singles + run.firstSingle; one != last; ++one) {
      for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes)
        visit(WholeEnds<SingleElement, kEnds>(places, *one, lane), one->constants % kSoftLanes,
              lane);
    }
  } else {
    const ElementBatch* const batches = job.batches;
    for (const ElementBatch* row = batches + run.begin; row != batches + run.firstScattered;
         ++row) {
      for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes)
        visit(WholeEnds<ElementBatch, kEnds>(places, *row, lane), 0, lane);
    }
    for (std::size_t batch = run.firstScattered; batch != run.end; ++batch) {
      for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes)
        visit(ScatteredEnds<kEnds>(places, batches[batch], lane), 0, lane);
    }
  }
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
