#pragma once

// What keeps every page small. The sizes are of text as it stands in the page.

#include <cstddef>

namespace fieldstep::cli {

inline constexpr std::size_t kPageBytes = 20'000'000;
inline constexpr std::size_t kFrameBytes = 16'000'000;
inline constexpr std::size_t kColliderBytes = 2'200'000;
inline constexpr std::size_t kSoftShapeBytes = 1'000'000;
inline constexpr std::size_t kFieldBytes = 400'000;
// The rest is for the page's code, the radii and the notes.
static_assert(kFrameBytes + kColliderBytes + kSoftShapeBytes + kFieldBytes + 400'000 <= kPageBytes);
/// What these take comes out of the frames' bytes.
inline constexpr std::size_t kSolidShapeBytes = 2'000'000;

inline constexpr std::size_t kMostFrames = 2001;
/// A point is a body, a soft body's vertex or a place on a joint. Frames give way before points
/// fall below the first.
inline constexpr std::size_t kFewestPoints = 10'000;
inline constexpr std::size_t kMostPoints = 40'000;
inline constexpr std::size_t kMostMeshVertices = 30'000;  ///< Of all colliders together.
inline constexpr std::size_t kMostMovers = 1000;
inline constexpr std::size_t kMostHullVertices = 1000;  ///< Of each hull that a body has.

}  // namespace fieldstep::cli
