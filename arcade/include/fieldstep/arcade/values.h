#pragma once

// Lengths are in pixels, and time is in updates. y grows downward.

#include <cstdint>

namespace fieldstep::arcade {

/// A set of eight flags, whose meanings are the game's. Two sets *share* if a flag is in both.
using Flags = std::uint8_t;
inline constexpr Flags kAllFlags = 0xFF;

/// Cells are numbered from 0, row by row, on a sprite sheet of 16 by 16.
inline constexpr int kSheetColumns = 16;
inline constexpr int kCellCount = 256;

/// Pixels saturate this far from the origin. A member that is there, or at NaN, meets nothing.
inline constexpr std::int32_t kPixelLimit = 1 << 30;
/// The largest size or offset of a member.
inline constexpr std::int32_t kMaxExtent = 1 << 28;

struct Position {
  double x = 0;
  double y = 0;

  friend constexpr bool operator==(const Position&, const Position&) = default;
};

/// Pixels per update.
struct Velocity {
  double dx = 0;
  double dy = 0;

  friend constexpr bool operator==(const Velocity&, const Velocity&) = default;
};

struct Pixel {
  std::int32_t x = 0;
  std::int32_t y = 0;

  friend constexpr bool operator==(const Pixel&, const Pixel&) = default;
};

struct Size {
  std::int32_t width = 0;
  std::int32_t height = 0;

  friend constexpr bool operator==(const Size&, const Size&) = default;
};

/// A half-open rectangle: a shared edge is no overlap, and an empty one overlaps nothing.
struct Bounds {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t width = 0;
  std::int32_t height = 0;

  /// The default screen. `World::screen` gives a world's own.
  static constexpr Bounds screen() { return {0, 0, 128, 128}; }

  constexpr std::int64_t right() const { return std::int64_t{x} + width; }
  constexpr std::int64_t bottom() const { return std::int64_t{y} + height; }
  constexpr bool empty() const { return width <= 0 || height <= 0; }

  constexpr bool overlaps(const Bounds& other) const {
    return !empty() && !other.empty() && x < other.right() && other.x < right() &&
           y < other.bottom() && other.y < bottom();
  }
  constexpr bool onScreen(const Bounds& shown = screen()) const { return overlaps(shown); }

  friend constexpr bool operator==(const Bounds&, const Bounds&) = default;
};

enum class Direction { Up, UpRight, Right, DownRight, Down, DownLeft, Left, UpLeft };

/// A side of a member, at which something stopped, pushed or held it.
enum class Contact : std::uint8_t { Below = 1, Above = 2, Left = 4, Right = 8 };

/// What a member ran into during the last step.
struct Contacts {
  std::uint8_t sides = 0;  ///< A sum of Contact values.
  Flags touched = 0;       ///< The flags that it met, of those that it heeds or calls solid.

  constexpr bool has(Contact side) const { return (sides & static_cast<int>(side)) != 0; }
  constexpr bool below() const { return has(Contact::Below); }
  constexpr bool above() const { return has(Contact::Above); }
  constexpr bool left() const { return has(Contact::Left); }
  constexpr bool right() const { return has(Contact::Right); }
  /// Whether the member met any of `flags`.
  constexpr bool touches(Flags flags) const { return (touched & flags) != 0; }

  friend constexpr bool operator==(const Contacts&, const Contacts&) = default;
};

/// Names one member of the world that issued it, and of that world's copies. It goes stale when
/// the member retires, and only restoring or assigning the world can revive it.
struct MemberId {
  std::uint32_t seat = 0;
  std::uint64_t generation = 0;

  constexpr explicit operator bool() const { return generation != 0; }
  friend constexpr bool operator==(const MemberId&, const MemberId&) = default;
};

/// The null id, which is stale in every world.
inline constexpr MemberId kNobody{};

/// What a step changes, for one seat. All zero for an empty seat.
struct MemberState {
  Position pos{};
  Velocity velocity{};
  Pixel drawPos{};
  Contacts contacts{};
  bool seated = false;

  friend constexpr bool operator==(const MemberState&, const MemberState&) = default;
};

/// A block of the sprite sheet, to be copied to the screen.
struct DrawItem {
  int cell = 0;  ///< The block's top left cell.
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t width = 0;  ///< The span times the tile size.
  std::int32_t height = 0;
  bool flipX = false;  ///< Mirrors the whole block in place.
  bool flipY = false;
  MemberId member{};

  friend constexpr bool operator==(const DrawItem&, const DrawItem&) = default;
};

}  // namespace fieldstep::arcade
