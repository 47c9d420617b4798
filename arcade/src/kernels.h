#pragma once

// The parts of a step that are built once for each instruction set.

#include "arcade/src/seat_block.h"

namespace fieldstep::arcade {

/// A built-in force, reduced to numbers.
struct ForceTerm {
  enum class Kind { Gravity, Atmosphere, Wind };

  Kind kind;
  double rate;   ///< The strength, density or exposure.
  double speed;  ///< The terminal speed, or the wind's.
  double ux;     ///< The unit vector along which it acts.
  double uy;
};

/// A member during one step, in one cache line.
struct alignas(64) Mover {
  static constexpr std::uint32_t kMostNear = 9;

  Rect bounds;  ///< The rectangle that other members collide with now.
  Role role;
  std::uint32_t lastQuery;  ///< The last query that found this member, to skip repeats.
  std::uint32_t nearCount;  ///< If it exceeds kMostNear, `near` is incomplete.
  /// The seats that it may meet within its reach, in any order, and some perhaps twice.
  std::uint32_t near[kMostNear];
};

/// In a world with more seats than this, each pass prefetches kBlocksAhead blocks ahead.
inline constexpr std::uint32_t kMostSeatsInCache = 16384;
inline constexpr std::size_t kBlocksAhead = 8;

/// What `plan` writes, for whole blocks.
struct Plan {
  Mover* movers;
  /// Each member's reach: a rectangle around its bounds, probes and destination, unless it roams or
  /// is pushed. kNowhere for an empty seat or rectangle.
  Rect* reaches;
  std::uint64_t* busy;  ///< A bit for each seat that needs collision tests. Starts as zeros.
};

/// Rectangles as one array per edge. Each array may be read kEdgePadding items past its end.
struct EdgeColumns {
  std::int32_t* left;
  std::int32_t* top;
  std::int32_t* right;
  std::int32_t* bottom;
};
inline constexpr std::size_t kEdgePadding = 8;

/// Asks which of the rectangles from `first` on overlap the one at `query`.
struct Scan {
  static constexpr std::uint32_t kMost = 64;

  std::uint32_t query;
  std::uint32_t first;
  std::uint64_t bits;  ///< How many to test, up to kMost; afterwards a bit for each that overlaps.
};

}  // namespace fieldstep::arcade

namespace fieldstep::detail {

struct ArcadeKernels {
  void (*applyForce)(const arcade::ForceTerm& force, arcade::SeatBlock* blocks, std::size_t count);
  /// Fills in the plan, clears the contacts, and marks roaming members as busy.
  void (*plan)(arcade::SeatBlock* blocks, std::size_t count, const arcade::Plan& plan);
  /// Moves the scans that found something to the front, and returns how many they are.
  std::size_t (*scan)(const arcade::EdgeColumns& edges, arcade::Scan* scans, std::size_t count);
  /// The bounds that `move` will give a member.
  arcade::Rect (*destination)(const arcade::SeatBlock& block, std::size_t lane);
  /// Adds velocities to positions, updates pixels, and holds members in their confines.
  void (*move)(arcade::SeatBlock* blocks, std::size_t count);
};

const ArcadeKernels& activeArcadeKernels();

}  // namespace fieldstep::detail
