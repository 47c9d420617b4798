// One step of rotation. Built once per instruction set.
//
// It skips torques, damping and principal axes that no body has. That can change only the sign of a
// zero, which it takes away as it stores.

#include "kernel/src/motion/rotation_job.h"
#include "kernel/src/motion/simd/damping.h"
#include "kernel/src/motion/simd/rotors.h"
#include "layouts/src/simd/overflow_watch.h"
#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// Enough independent chains to fill the pipeline, in under half of L1.
constexpr std::size_t kGroupVectors = 8;
constexpr std::size_t kGroupRows = kGroupVectors * kLanes;
constexpr std::size_t kPrefetchRows = 2 * kGroupRows;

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

/// Takes one group of vectors at a time through the step.
class GroupRotator {
 public:
  explicit GroupRotator(const RotationJob& job)
      : job_(job),
        leapfrog_(job.integrator == Integrator::Leapfrog),
        damps_(job.damping.perRow != nullptr || job.damping.shared != 0),
        hasOwnAxes_(job.axesXyz.perRow != nullptr || job.axesW.perRow != nullptr ||
                    job.axesXyz.shared.x != 0 || job.axesXyz.shared.y != 0 ||
                    job.axesXyz.shared.z != 0) {}

  FIELDSTEP_FLATTEN void rotateRows(std::size_t begin, std::size_t end) {
    begin_ = begin;
    end_ = end;
    vectors_ = (end - begin + kLanes - 1) / kLanes;
    bool anyRound = false;
    bool allRound = true;
    for (std::size_t i = 0; i < vectors_; ++i) {
      const VectorRows rows = rowsOf(i);
      assign(state_[i].rotation, {rows.read(job_.rotationXyz), rows.read(job_.rotationW)});
      assign(state_[i].spin, rows.read(job_.spins));
      assign(moments_[i], rows.read(job_.moments));
      anyRound |= anyLane(isRound(i));
      allRound &= allLanes(isRound(i));
      if (damps_) setDamping(i, rows.read(job_.damping));
    }

    RoundRotor round[kGroupVectors];
    if (anyRound) rotateRound(round);
    if (!allRound) rotateGeneral();
    for (std::size_t i = 0; i < vectors_; ++i) {
      Attitude& result = state_[i];
      if (anyRound) {
        const Real4 rotation = renormalized(round[i].state.rotation);
        assign(result.rotation.xyz, choose(isRound(i), rotation.xyz, result.rotation.xyz));
        result.rotation.w = choose(isRound(i), rotation.w, result.rotation.w);
        assign(result.spin, choose(isRound(i), round[i].state.spin, result.spin));
      }
      const VectorRows rows = rowsOf(i);
      rows.write(job_.rotationXyz, result.rotation.xyz + zero3());
      rows.write(job_.rotationW, result.rotation.w + Real(0.0));
      rows.write(job_.spins, result.spin + zero3());
      watch.see(result.rotation.xyz);  // A non-finite spin spoils the rotation in the same substep.
    }
  }

  OverflowWatch watch;

 private:
  VectorRows rowsOf(std::size_t i) const {
    const std::size_t first = begin_ + i * kLanes;
    return {first, end_ - first < kLanes ? end_ - first : kLanes};
  }

  Mask isRound(std::size_t i) const {
    return both(moments_[i].x == moments_[i].y, moments_[i].y == moments_[i].z);
  }

  void setDamping(std::size_t i, Real damping) {
    const Real h(job_.h);
    retained_[0][i] = retainedByEuler(h, damping);
    if (!leapfrog_) return;
    const Mask isStiff = h * damping > Real(kMildDamping);
    const Real half = retainedByLeapfrog(h * Real(0.5), damping);
    retained_[1][i] = choose(isStiff, retained_[0][i], half);
    retained_[0][i] = choose(isStiff, Real(1.0), half);
  }

  Real3 kickOf(std::size_t i) const { return rowsOf(i).read(job_.torques) * Real(job_.h); }

  void rotateRound(RoundRotor* rotors) const {
    for (std::size_t i = 0; i < vectors_; ++i) {
      assign(rotors[i].state.rotation, state_[i].rotation);
      assign(rotors[i].state.spin, state_[i].spin);
      if (job_.torques == nullptr) continue;
      assign(rotors[i].gain, kickOf(i) * rowsOf(i).read(job_.inverseMoments).x);
    }
    takeSubsteps(rotors);
  }

  void rotateGeneral() {
    GeneralRotor rotors[kGroupVectors];
    for (std::size_t i = 0; i < vectors_; ++i) {
      const VectorRows rows = rowsOf(i);
      rotors[i].frame.hasOwnAxes = hasOwnAxes_;
      if (hasOwnAxes_)
        assign(rotors[i].frame.axes, {rows.read(job_.axesXyz), rows.read(job_.axesW)});
      rotors[i].start(state_[i], moments_[i], rows.read(job_.inverseMoments));
      if (job_.torques != nullptr) rotors[i].setKick(state_[i], kickOf(i));
    }
    takeSubsteps(rotors);
    for (std::size_t i = 0; i < vectors_; ++i)
      assign(state_[i].rotation, rotors[i].rotationFrom(state_[i]));
    for (std::size_t i = 0; i < vectors_; ++i)
      assign(state_[i].spin, rotors[i].spinAt(state_[i].rotation));
  }

  /// In the order in which the integrator moves positions.
  template <class Rotor>
  void takeSubsteps(Rotor* rotors) const {
    const std::size_t vectors = vectors_;
    const auto each = [&](auto stage) {
      for (std::size_t i = 0; i < vectors; ++i) stage(rotors[i]);
    };
    const auto kick = [&] {
      if (job_.torques != nullptr) each([](Rotor& rotor) { rotor.kick(); });
    };
    const auto damp = [&](const Real* retained) {
      for (std::size_t i = 0; damps_ && i < vectors; ++i) rotors[i].damp(retained[i]);
    };
    const Real seconds(leapfrog_ ? job_.h * 0.5 : job_.h);
    for (int substep = 0; substep < job_.substeps && !job_.abandon.isSet(); ++substep) {
      if (!leapfrog_) kick();
      damp(retained_[0]);
      Rotor::coast(seconds, each);
      if (!leapfrog_) continue;
      kick();
      Rotor::coast(seconds, each);
      damp(retained_[1]);
    }
  }

  Attitude state_[kGroupVectors];
  Real3 moments_[kGroupVectors];
  Real retained_[2][kGroupVectors];  // Before the coast, and at the end of a leapfrog substep.
  const RotationJob job_;            // A copy, which no store can alias.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t vectors_ = 0;
  const bool leapfrog_;
  const bool damps_;
  const bool hasOwnAxes_;
};

bool rotateRows(const RotationJob& job, std::size_t begin, std::size_t end) {
  GroupRotator rotator(job);
  for (std::size_t first = begin; first < end; first += kGroupRows) {
    rotator.rotateRows(first, end - first < kGroupRows ? end : first + kGroupRows);
  }
  return rotator.watch.alarmed();
}

}  // namespace

extern constinit const RotationKernels kRotationKernels{rotateRows};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
