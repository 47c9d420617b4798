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
    Moves = 1,  // It is no prop.
    Confined = 2,
    // These hold for one step, in a Mover.
    Roams = 4,          // It may leave its reach without being pushed.
    HasMoved = 8,       // Its bounds are those after its turn.
    NearTiles = 16,     // Its reach has flags that it cares for.
    NearConfines = 32,  // Its move ends outside them.
  };

  std::uint8_t traits;
  Flags worn;
  Flags mask;  ///< Heeded or solid. None for a prop.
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

/// A half-open rectangle by its edges. They fit, given kPixelLimit and kMaxExtent.
struct Rect {
  std::int32_t left;
  std::int32_t top;
  std::int32_t right;
  std::int32_t bottom;
};

/// Overlaps nothing, and is inside everything.
inline constexpr Rect kNowhere{INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};

}  // namespace fieldstep::arcade
