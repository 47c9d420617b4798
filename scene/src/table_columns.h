#pragma once

#include <array>
#include <string_view>

namespace fieldstep::detail {

/// The columns of a table of bodies, and then those that only a table of poses has.
enum class TableColumn {
  X,
  Y,
  Z,
  Vx,
  Vy,
  Vz,
  Mass,
  LinearDamping,
  GravityScale,
  Groups,
  Radius,
  Friction,
  Restitution,
  Qx,
  Qy,
  Qz,
  Qw,
};

inline constexpr std::size_t kBodyColumnCount = static_cast<std::size_t>(TableColumn::Qx);

/// In the enum's order. Each is a string literal.
inline constexpr std::array<std::string_view, 17> kColumnNames{"x",
                                                               "y",
                                                               "z",
                                                               "vx",
                                                               "vy",
                                                               "vz",
                                                               "mass",
                                                               "linear_damping",
                                                               "gravity_scale",
                                                               "groups",
                                                               "radius",
                                                               "friction",
                                                               "restitution",
                                                               "qx",
                                                               "qy",
                                                               "qz",
                                                               "qw"};

constexpr std::string_view nameOf(TableColumn column) {
  return kColumnNames[static_cast<std::size_t>(column)];
}

}  // namespace fieldstep::detail
