#pragma once

// What the solvers of joints and manifolds do with their bodies. A lane is a constraint.

#include "kernel/src/contacts/solid_lines.h"
#include "layouts/src/simd/scattered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// As many constraints of one batch as there are lanes.
struct BatchLanes {
  std::size_t lane;

  FIELDSTEP_INLINE Real operator()(const BatchNumbers& numbers) const {
    return load(numbers + lane);
  }
  FIELDSTEP_INLINE Real3 operator()(const BatchVectors& v) const {
    return {load(v[0] + lane), load(v[1] + lane), load(v[2] + lane)};
  }
  FIELDSTEP_INLINE void set(BatchNumbers& numbers, Real value) const {
    store(numbers + lane, value);
  }
  FIELDSTEP_INLINE void set(BatchVectors& v, const Real3& value) const {
    set(v[0], value.x);
    set(v[1], value.y);
    set(v[2], value.z);
  }
  /// A batch's lanes come in order, so the first ones start the bits afresh.
  FIELDSTEP_INLINE void set(std::uint8_t& bits, Mask mask) const {
    bits = static_cast<std::uint8_t>((lane == 0 ? 0 : bits) | bitsOf(mask) << lane);
  }
};

/// One side's velocities, or its pushes, with the inverse masses that go with them.
class MovingSide {
 public:
  FIELDSTEP_INLINE static MovingSide ofMotions(const SolidLines& lines, const std::uint32_t* side) {
    return {&lines.motions->velocity.x, &lines.motions->rimVelocity.x, side};
  }
  FIELDSTEP_INLINE static MovingSide ofPushes(const SolidLines& lines, const std::uint32_t* side) {
    return {&lines.places->push.x, &lines.turnings->push.x, side};
  }

  FIELDSTEP_INLINE void strike(const Real3& direction, Real impulse) {
    linear.xyz += direction * (impulse * linear.w);
  }
  FIELDSTEP_INLINE void turn(const Real3& lever, Real impulse) {
    rim.xyz += lever * (impulse * rim.w);
  }
  FIELDSTEP_INLINE void store() const {
    store4(linearFirst_, side_, linear);
    store4(rimFirst_, side_, rim);
  }

  Real4 linear;
  Real4 rim;

 private:
  FIELDSTEP_INLINE MovingSide(double* linearFirst, double* rimFirst, const std::uint32_t* side)
      : linear(load4(linearFirst, side)),
        rim(load4(rimFirst, side)),
        linearFirst_(linearFirst),
        rimFirst_(rimFirst),
        side_(side) {}

  double* linearFirst_;
  double* rimFirst_;
  const std::uint32_t* side_;
};

/// Between the world's axes and one side's Rim.
class RimAxes {
 public:
  FIELDSTEP_INLINE RimAxes(const SolidLines& lines, const std::uint32_t* side) {
    const Real4 q = load4(&lines.rims->axes.x, side);
    const Real4 scaleAndSag = load4(&lines.rims->scale.x, side);
    const Real3& scale = scaleAndSag.xyz;
    sag = scaleAndSag.w;
    const Real3 d = q.xyz + q.xyz;
    const auto& [x, y, z] = q.xyz;
    const Real one(1.0);
    assign(x_,
           Real3{one - (y * d.y + z * d.z), x * d.y + q.w * d.z, x * d.z - q.w * d.y} * scale.x);
    assign(y_,
           Real3{x * d.y - q.w * d.z, one - (x * d.x + z * d.z), y * d.z + q.w * d.x} * scale.y);
    assign(z_,
           Real3{x * d.z + q.w * d.y, y * d.z - q.w * d.x, one - (x * d.x + y * d.y)} * scale.z);
  }

  /// An angular impulse in the rim's terms. Its dot product with the rim velocity is that of
  /// `torque` with the spin.
  FIELDSTEP_INLINE Real3 leverOf(const Real3& torque) const {
    return {dot(x_, torque), dot(y_, torque), dot(z_, torque)};
  }
  FIELDSTEP_INLINE Real3 spinOf(const Real3& rim) const {
    return (x_ * rim.x + y_ * rim.y) + z_ * rim.z;
  }

  Real sag;

 private:
  Real3 x_;
  Real3 y_;
  Real3 z_;
};

/// m, by a GiveLimit. Without forces the size alone decides.
FIELDSTEP_INLINE Real mostGiveOf(Real ofSize, Real inSags, const RimAxes& a, const RimAxes& b) {
  const Real sag = atLeast(a.sag, b.sag);
  return choose(sag > Real(0.0), atMost(ofSize, inSags * sag), ofSize);
}

/// m beyond that, for sides that have just hit something with no more than their own momentum.
FIELDSTEP_INLINE Real giveOfHit(const SolidLines& lines, const MovingSide& a, const MovingSide& b) {
  const Real3 relative = a.linear.xyz - b.linear.xyz;
  return length(relative) * Real(2 * lines.h);
}

FIELDSTEP_INLINE void fetch(const void* first, const void* end) {
  for (const auto* line = static_cast<const Motion*>(first); line < end; ++line)
    __builtin_prefetch(line, 0, 2);
}

/// Runs `kUpdate(job, index of a batch, lanes)` over a range of a job's `order`. A large pile's
/// batches lie beyond the nearer caches, so `kFetch` may ask for each while the one before runs.
template <class Job, void (*kUpdate)(const Job&, std::size_t, BatchLanes),
          void (*kFetch)(const Job&, std::size_t) = nullptr>
FIELDSTEP_FLATTEN void overBatches(const void* untyped, std::size_t begin, std::size_t end) {
  const Job job = *static_cast<const Job*>(untyped);  // No store can alias a copy.
  for (std::size_t rank = begin; rank < end; ++rank) {
    if constexpr (kFetch != nullptr) {
      if (rank + 1 < end) kFetch(job, job.order[rank + 1]);
    }
    for (std::size_t lane = 0; lane < kBatchSize; lane += kLanes)
      kUpdate(job, job.order[rank], {lane});
  }
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
