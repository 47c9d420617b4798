// Passes over runs of soft bodies' particles. The parentheses fix the rounding: keep them.

#include "kernel/src/contacts/solver_job.h"
#include "kernel/src/soft/particle_job.h"
#include "kernel/src/soft/simd/plane_stop.h"
#include "layouts/src/simd/overflow_watch.h"
#include "layouts/src/simd/scattered.h"
#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// Maps an index into a stride-3 array of positions to its offset among interleaved nodes.
FIELDSTEP_INLINE std::size_t placeOfNumber(std::size_t number) {
  return number / 3 * kWideNodeDoubles + number % 3 * kSoftLanes;
}

FIELDSTEP_FLATTEN void readNodes(const NodeCopyJob& shared) {
  const NodeCopyJob job = shared;  // No store can alias a copy.
  for (std::size_t lane = 0; lane < kSoftLanes; lane += kLanes) {
    for (std::size_t first = 0; first < job.count; first += 4) {
      double* nodes = job.nodes + first * kWideNodeDoubles + lane;
      const auto put = [&](std::size_t number, Real value) {
        store(nodes + placeOfNumber(number), value - load(job.origins[number % 3] + lane));
      };
      for (std::size_t number = 0; number < 12; number += 4) {
        const Real4 four = load4(job.positions + 3 * first + number, job.offsets + lane);
        put(number, four.xyz.x);
        put(number + 1, four.xyz.y);
        put(number + 2, four.xyz.z);
        put(number + 3, four.w);
      }
      const Real4 inverses = load4(job.inverseMasses + first, job.massOffsets + lane);
      nodes += 3 * kSoftLanes;
      store(nodes, inverses.xyz.x);
      store(nodes + kWideNodeDoubles, inverses.xyz.y);
      store(nodes + 2 * kWideNodeDoubles, inverses.xyz.z);
      store(nodes + 3 * kWideNodeDoubles, inverses.w);
    }
  }
}

FIELDSTEP_FLATTEN bool writeNodes(const NodeCopyJob& shared, double inverseH) {
  const NodeCopyJob job = shared;
  constexpr std::uint32_t kRun = 3 * kRunParticles;
  constexpr std::uint32_t kRuns[kSoftLanes] = {0,        kRun,     2 * kRun, 3 * kRun,
                                               4 * kRun, 5 * kRun, 6 * kRun, 7 * kRun};
  alignas(64) double solved[kSoftLanes * kRun];
  for (std::size_t lane = 0; lane < job.runs; lane += kLanes) {
    for (std::size_t first = 0; first < job.count; first += 4) {
      const double* nodes = job.nodes + first * kWideNodeDoubles + lane;
      const auto get = [&](std::size_t number) { return load(nodes + placeOfNumber(number)); };
      for (std::size_t number = 0; number < 12; number += 4) {
        store4(solved + 3 * first + number, kRuns + lane,
               {{get(number), get(number + 1), get(number + 2)}, get(number + 3)});
      }
    }
  }

  OverflowWatch watch;
  for (std::size_t run = 0; run < job.runs; ++run) {
    const Real3 origin = interleave(
        {Real(job.origins[0][run]), Real(job.origins[1][run]), Real(job.origins[2][run])});
    double* positions = job.positions + job.offsets[run];
    double* velocities = job.velocities + job.offsets[run];
    for (std::size_t at = 0; at < 3 * job.count; at += 3 * kLanes) {
      const Real3 position = loadInterleaved(positions + at);
      const Real3 correction = loadInterleaved(solved + kRuns[run] + at) - (position - origin);
      const Real3 velocity = loadInterleaved(velocities + at) + correction * Real(inverseH);
      storeInterleaved(positions + at, position + correction);
      storeInterleaved(velocities + at, velocity);
      watch.see(velocity);
    }
  }
  return !watch.alarmed();
}

/// One register of a run's vectors. Lanes past its end repeat the last.
FIELDSTEP_INLINE Real3 loadFromRun(const double* vectors, std::size_t first, std::size_t count) {
  if (first + kLanes <= count) return load3(vectors + 3 * first);
  Real3 rest;
  loadRows(vectors + 3 * first, count - first, &rest);
  return rest;
}

FIELDSTEP_INLINE void storeToRun(double* vectors, std::size_t first, std::size_t count,
                                 const Real3& value) {
  if (first + kLanes <= count) return store3(vectors + 3 * first, value);
  const Real3 rest = value;
  storeRows(&rest, count - first, vectors + 3 * first);
}

/// The range of some numbers in each lane.
struct Range {
  Real least = Real(__builtin_inf());
  Real most = Real(-__builtin_inf());

  FIELDSTEP_INLINE void include(Real value) {
    least = atMost(least, value);
    most = atLeast(most, value);
  }

  FIELDSTEP_INLINE void overAllLanes(double& min, double& max) const {
    double lows[kLanes];
    double highs[kLanes];
    store(lows, least);
    store(highs, most);
    for (std::size_t half = kLanes / 2; half != 0; half /= 2) {
      for (std::size_t i = 0; i < half; ++i) {
        lows[i] = lows[i + half] < lows[i] ? lows[i + half] : lows[i];
        highs[i] = highs[i + half] > highs[i] ? highs[i + half] : highs[i];
      }
    }
    min = lows[0] + 0.0;  // Turns -0 into +0: which comes first depends on the lane count.
    max = highs[0] + 0.0;
  }
};

FIELDSTEP_FLATTEN RunExtent measure(const ParticleRun& run, double seconds) {
  Range x;
  Range y;
  Range z;
  Range squaredSpeeds{.most = Real(0.0)};
  const auto include = [&](const Real3& point) {
    x.include(point.x);
    y.include(point.y);
    z.include(point.z);
  };
  for (std::size_t first = 0; first < run.count; first += kLanes) {
    const Real3 position = loadFromRun(run.positions, first, run.count);
    const Real3 velocity = loadFromRun(run.velocities, first, run.count);
    include(position);
    if (seconds != 0) include(position + velocity * Real(seconds));
    squaredSpeeds.include(dot(velocity, velocity));
  }
  RunExtent extent{};
  double slowest = 0;
  x.overAllLanes(extent.min.x, extent.max.x);
  y.overAllLanes(extent.min.y, extent.max.y);
  z.overAllLanes(extent.min.z, extent.max.z);
  squaredSpeeds.overAllLanes(slowest, extent.squaredSpeed);
  return extent;
}

FIELDSTEP_FLATTEN void stopAtFloor(const ParticleRun& run, const FloorJob& job,
                                   FloorContacts& contacts) {
  const Real3 normal = spread(job.normal);
  const Real slop(job.radius * kSlop);
  const Real inverseH(1 / job.h);
  std::uint64_t touching = 0;
  for (std::size_t first = 0; first < run.count; first += kLanes) {
    const Real3 position = loadFromRun(run.positions, first, run.count);
    const Real height = dot(position - spread(job.origin), normal);
    const Mask isNear = height <= Real(job.reach);
    if (!anyLane(isNear)) continue;

    const Real3 velocity = loadFromRun(run.velocities, first, run.count);
    const Real3 wanted = velocity * Real(job.h);
    const Real gap = (height - dot(wanted, normal)) - Real(job.radius);
    const PlaneStop stop =
        stopAtPlane(wanted, normal, gap, Real(job.friction), Real(job.staticFriction));
    const Real3 push = normal * atMost(atLeast(negated(slop) - gap, Real(0.0)), Real(job.mostPush));
    storeToRun(run.positions, first, run.count,
               choose(isNear, position + (stop.change + push), position));
    storeToRun(run.velocities, first, run.count,
               choose(isNear, velocity + stop.change * inverseH, velocity));

    touching |= bitsOf(both(isNear, either(stop.stopped > Real(0.0), gap <= slop))) << first;
    const Real3 point = position - normal * height;
    store(contacts.stopped + first, stop.stopped);
    store(contacts.points[0] + first, point.x);
    store(contacts.points[1] + first, point.y);
    store(contacts.points[2] + first, point.z);
  }
  contacts.touching = touching & (~std::uint64_t{0} >> (kRunParticles - run.count));
}

}  // namespace

extern constinit const ParticleKernels kParticleKernels{readNodes, writeNodes, measure,
                                                        stopAtFloor};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
