#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "fieldstep/contact_properties.h"
#include "fieldstep/handle.h"
#include "fieldstep/vec3.h"

namespace fieldstep {

using BodyHandle = Handle<struct BodyTag>;

/// A new body. Every number must be finite.
struct BodyDef {
  Vec3 position{};                    ///< m
  Vec3 velocity{};                    ///< m/s
  double mass = 1;                    ///< kg, > 0
  double linearDamping = 0;           ///< 1/s, >= 0
  double gravityScale = 1;            ///< Multiplies gravity, but not force fields.
  std::uint32_t groups = kAllGroups;  ///< A field acts on it if the field's groups match.
  double radius = 0;                  ///< m, >= 0. With 0 it meets nothing, and never sleeps.
  ContactProperties contact{};
  Ccd ccd{};
};

/// A number of your own for each body, which formulas read by its name.
struct AttributeArray {
  std::string_view name;
  std::span<const double> values;  ///< Finite.
};

/// Borrowed per-body arrays. `positions` gives the count; each other array is as long, or empty.
struct BodyArrays {
  Vec3View positions{};
  Vec3View velocities{};
  std::span<const double> masses{};
  std::span<const double> linearDampings{};
  std::span<const double> gravityScales{};
  std::span<const std::uint32_t> groups{};
  std::span<const double> radii{};
  std::span<const AttributeArray> attributes{};
};

}  // namespace fieldstep
