#pragma once

// Plain data that the per-ISA step reads.

#include "fields/src/gravity_op.h"
#include "fieldstep/world_settings.h"
#include "kernel/src/motion/pace_watch.h"
#include "kernel/src/motion/spark_job.h"
#include "kernel/src/state/clock.h"
#include "kernel/src/state/overflow.h"
#include "kernel/src/state/periodic_space.h"
#include "kernel/src/threads/abandon.h"

namespace fieldstep::detail {

/// A leapfrog substep samples halfway. It is cut there when an impure field has to be called.
/// The closing of a step gives the last of its thermal noise, and wraps bodies into periodic space.
enum class SubstepPart : std::uint8_t { Whole, BeforeSampling, AfterSampling, Closing };

/// The state of the bodies that a thread will step next, to be prefetched.
struct UpcomingRows {
  const double* positions = nullptr;
  const double* velocities = nullptr;
};

/// Takes the state of a tile's rows into lanes and back, for state that is not stride-3 binary64.
/// `positions` and `velocities` are the tile's Real3s.
struct StateTransfer {
  using Move = void(StateTransfer& self, std::size_t firstRow, std::size_t rows, double* positions,
                    double* velocities);
  Move* load;
  Move* store;

  std::size_t tileRows = kTileRows;  ///< At most.
  /// The bytes of a number if the state is six packed arrays, which may be stepped in place; or 0.
  std::size_t axisBytes = 0;
  std::byte* positionAxes[3]{};
  std::byte* velocityAxes[3]{};
  /// Is set if a stored number may not be finite, and `earliest` may not tell.
  bool mayHaveOverflowed = false;
};

struct RowRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Steps for bodies that do not affect each other.
struct StepJob {
  WorldSettings settings;
  double h = 0;  ///< Seconds per substep.
  Clock clock;
  std::uint64_t steps = 0;
  /// Only a job of one step may cover less than all of its substeps.
  int firstSubstep = 0;
  int endSubstep = 0;
  SubstepPart part = SubstepPart::Whole;

  FieldProgram program;
  const FieldProgram* linearisedDrag = nullptr;  ///< As FieldPlan has it.
  const FieldProgram* heat = nullptr;            ///< Likewise.
  std::uint64_t noiseSeed = 0;
  bool hasDrag = false;
  /// m/s through the air of quadratic drag, up to which no body's drag or damping is stiff. It is
  /// negative if even a body at rest may be.
  double mildSpeed = __builtin_inf();
  const GravityProgram* gravity = nullptr;  ///< Null if the world's vector is all.
  GravitySubjects subjects;
  const std::uint32_t* gravityGroups = nullptr;  ///< In place of `groups`, for gravity fields.

  double* positions = nullptr;
  double* velocities = nullptr;
  StateTransfer* transfer = nullptr;  ///< If given, it takes the place of those two.
  /// The step's start, for a job that begins after the one sampling whose sum it holds.
  SampledBodies held;
  const std::uint32_t* groups = nullptr;
  const std::uint64_t* ids = nullptr;         ///< Without them, an id is `rowsBefore` plus the row.
  const std::uint64_t* sampledIds = nullptr;  ///< Those that fields and noise go by.
  std::size_t rowsBefore = 0;                 ///< As in SampledBodies.
  Attribute mass;
  Attribute inverseMass;
  bool invertsMasses = false;  ///< Each tile works out `inverseMass` from `mass`.
  Attribute linearDamping;
  Attribute gravityScale;
  bool mayHaveMassless = false;  ///< A body of mass 0 takes no gravity.

  const SparkJob* sparks = nullptr;  ///< Optional.
  Attribute radius;                  ///< Only sparks need it.
  /// Rows that are born within the job's one step, and for each the share of it that they wait.
  RowRange newborn;
  const double* delays = nullptr;

  PeriodicSpace space;
  double* crossings = nullptr;  ///< Stride 3. Optional.
  bool defersClosing = false;   ///< To a job of its own, since contacts come first.
  double firstShare = 1;        ///< FieldTile::formulaShare, in the first substep.
  /// Optional, and stride 3. The part before a sampling writes there where the bodies really are,
  /// which for overdamped ones is not where leapfrog's half drift has taken them.
  double* sampledPositions = nullptr;
  PaceWatch* paceWatch = nullptr;  ///< Optional.

  UpcomingRows afterLastRow;  ///< Optional.
  AbandonFlag abandon;        ///< Once it is set, the kernel skips substeps.
};

/// The entry points of simd/step_kernels.cpp.
struct StepKernels {
  /// Returns how many of the rows it stepped in place, with no transposing into lanes and back.
  std::size_t (*advanceRows)(const StepJob& job, std::size_t begin, std::size_t end,
                             Overflow& earliest);
};

const StepKernels& activeStepKernels();

}  // namespace fieldstep::detail
