#pragma once

#include <cstddef>
#include <cstdint>

#include "fieldstep/arcade/values.h"

namespace fieldstep::arcade {

inline constexpr int kX = 0;
inline constexpr int kY = 1;

/// What a step needs to know of a member's flags, in one word. An empty seat's is 0.
struct Role {
  enum Trait : std::uint8_t {
    Moves = 1,  // The member is not a prop.
    Confined = 2,
    // The traits below are set only in a Mover, and last for one step.
    Roams = 4,          // The member may leave its reach without being pushed.
    HasMoved = 8,       // Mover::bounds already holds the destination.
    NearTiles = 16,     // The reach covers a tile with a flag in `mask`.
    NearConfines = 32,  // The unobstructed move ends outside the confines.
  };

  std::uint8_t traits;
  Flags worn;
  Flags mask;  ///< The flags that the member heeds or is stopped by. None for a prop.
  Flags solid;
};

inline constexpr std::size_t kBlockSeats = 8;

/// All that a step reads and writes of eight seats, by axis and then by seat. An empty seat is all
/// zero. A world is one run of these, so a small one takes few cache lines.
struct alignas(64) SeatBlock {
  double pos[2][kBlockSeats];
  double velocity[2][kBlockSeats];
  double mass[kBlockSeats];
  std::int32_t pixel[2][kBlockSeats];
  std::int32_t offset[2][kBlockSeats];
  std::int32_t size[2][kBlockSeats];
  std::int32_t confinesStart[2][kBlockSeats];
  std::int32_t confinesSize[2][kBlockSeats];
  Role role[kBlockSeats];
  Contacts contacts[kBlockSeats];
};

/// A half-open rectangle by its edges. kPixelLimit and kMaxExtent keep them within 32 bits.
struct Rect {
  std::int32_t left;
  std::int32_t top;
  std::int32_t right;
  std::int32_t bottom;
};

/// Overlaps nothing, and is inside everything.
inline constexpr Rect kNowhere{INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};

}  // namespace fieldstep::arcade
