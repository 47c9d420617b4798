#pragma once

#include <array>
#include <string_view>

namespace fieldstep::detail {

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
  Wx,
  Wy,
  Wz,
};

struct ColumnTraits {
  std::string_view name;  ///< A string literal.
  std::string_view unit{};
};

/// In the enum's order.
inline constexpr ColumnTraits kColumns[] = {{"x", "m"},
                                            {"y", "m"},
                                            {"z", "m"},
                                            {"vx", "m/s"},
                                            {"vy", "m/s"},
                                            {"vz", "m/s"},
                                            {"mass", "kg"},
                                            {"linear_damping", "1/s"},
                                            {"gravity_scale"},
                                            {"groups"},
                                            {"radius", "m"},
                                            {"friction"},
                                            {"restitution"},
                                            {"qx"},
                                            {"qy"},
                                            {"qz"},
                                            {"qw"},
                                            {"wx", "rad/s"},
                                            {"wy", "rad/s"},
                                            {"wz", "rad/s"}};
inline constexpr std::size_t kColumnCount = std::size(kColumns);

constexpr std::string_view unitOf(TableColumn column) {
  return kColumns[static_cast<std::size_t>(column)].unit;
}

constexpr std::string_view nameOf(TableColumn column) {
  return kColumns[static_cast<std::size_t>(column)].name;
}

}  // namespace fieldstep::detail
