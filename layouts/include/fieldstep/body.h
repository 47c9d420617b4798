#pragma once

#include <cstdint>
#include <span>

#include "fieldstep/handle.h"
#include "fieldstep/vec3.h"

namespace fieldstep {

using BodyHandle = Handle<struct BodyTag>;

/// A field acts on a body when their group masks share a bit.
inline constexpr std::uint32_t kAllGroups = 0xFFFFFFFF;

/// A new body. Every number must be finite.
struct BodyDef {
  Vec3 position{};           ///< m
  Vec3 velocity{};           ///< m/s
  double mass = 1;           ///< kg, > 0
  double linearDamping = 0;  ///< 1/s, >= 0
  double gravityScale = 1;   ///< Multiplies the world's gravity, not its fields.
  std::uint32_t groups = kAllGroups;
};

/// Borrowed per-body arrays. `positions` gives the count; each other array is as long, or empty.
struct BodyArrays {
  Vec3View positions{};
  Vec3View velocities{};
  std::span<const double> masses{};
  std::span<const double> linearDampings{};
  std::span<const double> gravityScales{};
  std::span<const std::uint32_t> groups{};
};

}  // namespace fieldstep
