// One step of rotation. Built once per instruction set.

#include "kernel/src/rotation_job.h"
#include "kernel/src/simd/damping.h"
#include "kernel/src/simd/overflow_watch.h"
#include "kernel/src/simd/rotors.h"
#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

constexpr std::size_t kPrefetchRows = 64;

/// The rows of one vector. In a ragged one, spare lanes mirror the last body.
struct VectorRows {
  std::size_t first;
  std::size_t count;

  FIELDSTEP_INLINE Real read(const double* column) const {
    if (count == kLanes) {
      prefetch(column + first, kPrefetchRows, kLanes);
      return load(column + first);
    }
    double padded[kLanes];
    copyPadded<1>(column + first, count, padded, kLanes);
    return load(padded);
  }

  FIELDSTEP_INLINE Real3 read(const Vec3* column) const {
    const double* source = &column[first].x;
    if (count == kLanes) {
      prefetch(source, 3 * kPrefetchRows, 3 * kLanes);
      return load3(source);
    }
    double padded[3 * kLanes];
    copyPadded<3>(source, count, padded, kLanes);
    return load3(padded);
  }

  FIELDSTEP_INLINE Real read(const Attribute& attribute) const {
    return attribute.perRow == nullptr ? Real(attribute.shared) : read(attribute.perRow);
  }
  FIELDSTEP_INLINE Real3 read(const Vec3Attribute& attribute) const {
    return attribute.perRow == nullptr ? spread(attribute.shared) : read(attribute.perRow);
  }

  FIELDSTEP_INLINE void write(double* column, Real value) const {
    if (count == kLanes) return store(column + first, value);
    double padded[kLanes];
    store(padded, value);
    copyPadded<1>(padded, count, column + first, count);
  }
  FIELDSTEP_INLINE void write(Vec3* column, const Real3& value) const {
    storeRows(&value, count, &column[first].x);
  }
};

FIELDSTEP_INLINE Real retainedOf(const RotationJob& job, Real damping) {
  return job.integrator == Integrator::Leapfrog ? retainedByLeapfrog(Real(job.h * 0.5), damping)
                                                : retainedByEuler(Real(job.h), damping);
}

/// In the order in which the integrator moves positions.
template <class Rotor>
FIELDSTEP_INLINE void takeSubsteps(const RotationJob& job, Real retained, Rotor& rotor) {
  const bool leapfrog = job.integrator == Integrator::Leapfrog;
  const Real seconds(leapfrog ? job.h * 0.5 : job.h);
  for (int substep = 0; substep < job.substeps; ++substep) {
    if (!leapfrog) rotor.kick();
    rotor.damp(retained);
    rotor.coast(seconds);
    if (!leapfrog) continue;
    rotor.kick();
    rotor.coast(seconds);
    rotor.damp(retained);
  }
}

FIELDSTEP_INLINE void rotateVector(const RotationJob& job, const VectorRows& rows, Real retained,
                                   OverflowWatch& watch) {
  const Attitude start{{rows.read(job.rotationXyz), rows.read(job.rotationW)},
                       rows.read(job.spins)};
  const Real3 moments = rows.read(job.moments);
  const Real3 inverse = rows.read(job.inverseMoments);
  const Real3 impulse = job.torques == nullptr ? zero3() : rows.read(job.torques) * Real(job.h);
  const Mask round = both(moments.x == moments.y, moments.y == moments.z);

  Attitude end = start;
  if (anyLane(round)) {
    RoundRotor rotor{start, impulse * inverse.x};
    takeSubsteps(job, retained, rotor);
    assign(end.rotation, renormalized(rotor.state.rotation));
    assign(end.spin, rotor.state.spin);
  }
  if (!allLanes(round)) {
    GeneralRotor rotor(start, {rows.read(job.axesXyz), rows.read(job.axesW)}, moments, inverse);
    if (job.torques != nullptr) rotor.setKick(impulse);
    takeSubsteps(job, retained, rotor);
    const Attitude general = rotor.finish();
    assign(end.rotation.xyz, choose(round, end.rotation.xyz, general.rotation.xyz));
    end.rotation.w = choose(round, end.rotation.w, general.rotation.w);
    assign(end.spin, choose(round, end.spin, general.spin));
  }

  // Skipping a zero torque can change only the sign of a zero, and adding +0 takes that away.
  rows.write(job.rotationXyz, end.rotation.xyz + zero3());
  rows.write(job.rotationW, end.rotation.w + Real(0.0));
  rows.write(job.spins, end.spin + zero3());
  watch.see(end.rotation.xyz);  // A non-finite spin spoils the rotation in the same substep.
}

bool rotateRows(const RotationJob& shared, std::size_t begin, std::size_t end) {
  const RotationJob job = shared;  // A local, which no store can alias.
  OverflowWatch watch;
  Real retained = retainedOf(job, Real(job.damping.shared));
  for (std::size_t first = begin; first < end; first += kLanes) {
    const VectorRows rows{first, end - first < kLanes ? end - first : kLanes};
    if (job.damping.perRow != nullptr) retained = retainedOf(job, rows.read(job.damping));
    rotateVector(job, rows, retained, watch);
  }
  return watch.alarmed();
}

}  // namespace

extern constinit const RotationKernels kRotationKernels{rotateRows};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
