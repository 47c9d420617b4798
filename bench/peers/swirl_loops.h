#pragma once

// The swirl as a user would write it: bodies of mass 1 under gravity, drag and a vortex about Y.

#include <cstddef>
#include <span>

#include "bench/peers/field_loops.h"

namespace fieldstep::bench {

inline constexpr double kDt = 1.0 / 60;
inline constexpr double kGravityY = -9.81;
inline constexpr DragParameters kSwirlDrag{.coefficient = 0.2};
inline constexpr VortexParameters kSwirlVortex{.axis = {0, 1, 0}, .strength = 6};

void swirlStride3(double* positions, double* velocities, std::size_t count);

/// `positions` and `velocities` each hold three arrays, `spacing` apart: x, then y, then z.
void swirlPerAxis(double* positions, double* velocities, std::size_t spacing, std::size_t count);

void swirlByVirtualCalls(std::span<const PlainField* const> fields, double* positions,
                         double* velocities, std::size_t count);

/// The memory floor: reads and writes the same arrays as a step, with next to no arithmetic.
void touchState(double* positions, double* velocities, std::size_t count);

/// The vortex as a user's sampleAll.
void addSwirlVortex(const double* positions, const double* velocities, std::size_t count,
                    double time, double* out) noexcept;

}  // namespace fieldstep::bench
