#pragma once

#include <cstdint>
#include <mutex>

#include "fields/src/pace_bounds.h"

namespace fieldstep::detail {

struct QuickestBody {
  double pace = 0;  ///< 1/s
  std::uint64_t id = 0;
};

/// Finds the body on which a pace program acts most quickly, at any sampling of a job.
struct PaceWatch {
  /// From any thread. Of equal ones it keeps that of the lowest id.
  void include(const QuickestBody& body, double paceAtStart);

  const FieldProgram* program = nullptr;
  /// Optional, and stride 3: what pair forces add to the program's x and y, with their own
  /// strictness, and the square of the rate at which a body passes others.
  const double* pairPaces = nullptr;
  Strictness strictness;
  double floor = 0;  ///< 1/s. No lower pace matters.
  bool hasSafeBox = false;
  MotionBox safeBox;  ///< No pace within it is above the floor.
  QuickestBody quickest;
  double firstPace = 0;  ///< The quickest at the job's first sampling.
  std::mutex mutex;
};

}  // namespace fieldstep::detail
