#pragma once

#include "fields/src/simd/field_tile.h"
#include "layouts/src/simd/axes.h"
#include "layouts/src/simd/overflow_watch.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// The layout of passes that work on a host's arrays where they lie, with one for each axis.
template <class Number>
struct InAxes : InLanes {
  using Axes = PackedAxes<Number>;

  /// As StateRows.
  struct State {
    Axes positions;
    Axes velocities;

    FIELDSTEP_INLINE static Real3 vectorAt(const Axes& axes, std::size_t i) {
      return axes.load(i * kLanes);
    }
    FIELDSTEP_INLINE static Axes over(double* bytes) {
      auto* const first = reinterpret_cast<std::byte*>(bytes);
      return {first, first, first};
    }

    FIELDSTEP_INLINE Real3 position(std::size_t i) const { return vectorAt(positions, i); }
    FIELDSTEP_INLINE Real3 velocity(std::size_t i) const { return vectorAt(velocities, i); }
    FIELDSTEP_INLINE void set(std::size_t i, const Real3& position, const Real3& velocity) const {
      positions.store(i * kLanes, position);
      velocities.store(i * kLanes, velocity);
    }
  };

  FIELDSTEP_INLINE static Axes axesFrom(std::byte* const (&first)[3], std::size_t row) {
    const std::size_t at = row * sizeof(Number);
    return {first[0] + at, first[1] + at, first[2] + at};
  }

  FIELDSTEP_INLINE static Real3 lanesOf(const Axes& axes, std::size_t i) {
    return State::vectorAt(axes, i);
  }

  /// Shows the watch a state as it will be stored. In binary32 a velocity may overflow alone.
  FIELDSTEP_INLINE static void show(OverflowWatch& watch, const Real3& position,
                                    const Real3& velocity) {
    if constexpr (kIsBinary32<Number>) {
      watch.sum = watch.sum + widened<float>(sumInBinary32(position) + sumInBinary32(velocity));
    } else {
      watch.see(position);
    }
  }
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
