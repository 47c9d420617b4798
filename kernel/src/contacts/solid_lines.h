#pragma once

// Plain data that the per-ISA solvers of joints and manifolds share.
//
// They hold a spin as `rimVelocity` too, but along the body's principal axes, and divided by the
// root of the inverse moment about each. An angular impulse in those terms adds to it as it is.

#include "fieldstep/rotation.h"
#include "kernel/src/contacts/solver_job.h"

namespace fieldstep::detail {

/// The spin is `axes` applied to `scale` times the rim velocity, axis by axis.
struct alignas(64) Rim {
  Quat axes;
  Vec3 scale{1, 1, 1};
  double sag = 0;  ///< m that this substep's forces would move the body from rest
};

struct alignas(64) Turning {
  Quat rotation;  ///< At the start of the substep.
  Vec3 push;      ///< A turn besides the spin's, in the rim's terms.
  double rimInverseMass = 0;
};

/// How far a body has come since the manifolds were laid out.
struct alignas(64) Travel {
  Vec3 shift;
  double unused = 0;
  Vec3 turn;  ///< rad about each axis, summed over the substeps
  double unusedToo = 0;
};

/// What torques and soft bodies add to a spin within a substep, a joint may yet undo.
struct alignas(64) StartSpin {
  Vec3 spin;          ///< rad/s
  double thrown = 0;  ///< m/s: the most that a bounce adds to its speed in this substep
};

static_assert(sizeof(Rim) == sizeof(Motion) && sizeof(Turning) == sizeof(Motion) &&
                  sizeof(Travel) == sizeof(Motion) && sizeof(StartSpin) == sizeof(Motion),
              "The kernels find all of a body's lines by one offset.");

/// The iterations pass a load on slowly, and meanwhile its bearer gives way by about as far as the
/// load would move it in a substep. Past either limit, its island is solved directly.
struct GiveLimit {
  double ofSize;  ///< A share of the smaller side's size.
  double inSags;  ///< So in times its own weight.
  /// As a share of the limit: an iteration that moves a side by less has nothing left to do.
  double settled;
};
inline constexpr GiveLimit kMostGive{0.25, 100, 2e-4};

/// A solid's corner may sink this many times as deep as a ball, for their sizes, before a step
/// takes more substeps. It is a far smaller part of the body.
inline constexpr double kSolidLeeway = 6;

/// N or N m. Only a body of unknown mass gives a greater load, which is not kept: it would throw
/// whatever had a mass by the time that it was used.
inline constexpr double kMostKeptLoad = 1e36;

struct SolidLines {
  double h = 0;
  double mostPush = 0;  ///< As in a SolverJob, and so are the next five.
  double kickedAt = 0;
  const PeriodicSpace* space = nullptr;
  Motion* motions = nullptr;
  Place* places = nullptr;
  const Kick* kicks = nullptr;
  const Rim* rims = nullptr;
  Turning* turnings = nullptr;
  const Travel* travels = nullptr;
  StartSpin* startSpins = nullptr;
};

using BatchNumbers = double[kBatchSize];
using BatchVectors = double[3][kBatchSize];

/// The lines of each constraint's two sides, as in a ContactBatch.
struct alignas(64) BatchSides {
  std::uint32_t a[kBatchSize];
  std::uint32_t b[kBatchSize];
};

}  // namespace fieldstep::detail
