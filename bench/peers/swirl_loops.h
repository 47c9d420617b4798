#pragma once

// The swirl as a user would write it: bodies of mass 1 under gravity, drag and a vortex about Y.

#include <cstddef>
#include <cstdint>
#include <span>

#include "bench/peers/field_loops.h"

namespace fieldstep::bench {

inline constexpr double kDt = 1.0 / 60;
inline constexpr double kGravityY = -9.81;
inline constexpr DragParameters kSwirlDrag{.coefficient = 0.2};
inline constexpr VortexParameters kSwirlVortex{.axis = {0, 1, 0}, .strength = 6};

/// An item of a host's array of structs: 64 bytes in binary64, and 32 in binary32.
template <class Number>
struct HostParticle {
  Number position[3];
  Number radius;
  Number velocity[3];
  Number age;
};

/// What a renderer draws, in 32 bytes.
struct HostVertex {
  float position[3];
  float rest[5];
};

void swirlStride3(double* positions, double* velocities, std::size_t count);
void swirlStride3(float* positions, float* velocities, std::size_t count);

template <class Number>
void swirlStructs(std::span<HostParticle<Number>> particles);

void swirlIndexed(double* positions, double* velocities, std::span<const std::uint32_t> rows);

/// Turns the fields into a force on each body, and that back into an acceleration.
void swirlWithMasses(double* positions, double* velocities, std::span<const double> masses);

/// `positions` and `velocities` each hold three arrays, `spacing` apart: x, then y, then z.
void swirlPerAxis(double* positions, double* velocities, std::size_t spacing, std::size_t count);
void swirlPerAxis(float* positions, float* velocities, std::size_t spacing, std::size_t count);
void swirlIndexedAxes(float* positions, float* velocities, std::size_t spacing,
                      std::span<const std::uint32_t> rows);

/// Also writes each new position to its vertex.
void swirlIntoVertices(double* positions, double* velocities, std::span<HostVertex> vertices);

void swirlByVirtualCalls(std::span<const PlainField* const> fields, double* positions,
                         double* velocities, std::size_t count);

/// The memory floor: reads and writes the same arrays as a step, with next to no arithmetic.
void touchState(double* positions, double* velocities, std::size_t count);

/// The vortex as a user's sampleAll.
void addSwirlVortex(const double* positions, const double* velocities, std::size_t count,
                    double time, double* out) noexcept;

}  // namespace fieldstep::bench
