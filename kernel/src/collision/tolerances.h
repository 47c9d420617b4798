#pragma once

namespace fieldstep::detail {

// These are shares of a ball's radius, or of the smaller one's.

/// An overlap that is left alone, and a gap that counts as a contact.
inline constexpr double kSlop = 0.001;
/// Over a shorter move, a surface is as good as flat.
inline constexpr double kShortMove = 0.005;
/// A deeper overlap is more than a load leaves in a pile, and is reported to the OverlapWatch.
inline constexpr double kNotableOverlap = 0.03;
/// A ball that goes further along a surface in a substep may then face another part of it.
inline constexpr double kGlancingMove = 0.2;

}  // namespace fieldstep::detail
