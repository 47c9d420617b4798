#pragma once

#include <array>
#include <string_view>

#include "layouts/src/body_attributes.h"

namespace fieldstep::detail {

/// Its place among a table's attributes.
template <class A>
inline constexpr int kAttributeIndex = [] {
  int index = 0;
  int count = 0;
  forEachAttribute([&]<class Other>(Other) {
    if (std::is_same_v<A, Other>) index = count;
    ++count;
  });
  return index;
}();

enum class TableColumn {
  X,
  Y,
  Z,
  Vx,
  Vy,
  Vz,
  Mass,  // The attributes start here.
  Groups = Mass + kAttributeIndex<attribute::Groups>,
  Radius = Mass + kAttributeIndex<attribute::Radius>,
  Qx = Mass + std::tuple_size_v<attribute::All>,
  Qy,
  Qz,
  Qw,
  Wx,
  Wy,
  Wz,
};

template <class A>
inline constexpr auto kColumnOf = TableColumn(int(TableColumn::Mass) + kAttributeIndex<A>);

struct ColumnTraits {
  std::string_view name;  ///< A string literal.
  std::string_view unit{};
};

/// In the enum's order.
inline constexpr auto kColumns = std::apply(
    [](auto... each) {
      return std::to_array<ColumnTraits>({{"x", "m"},
                                          {"y", "m"},
                                          {"z", "m"},
                                          {"vx", "m/s"},
                                          {"vy", "m/s"},
                                          {"vz", "m/s"},
                                          {each.kKey, each.kUnit}...,
                                          {"qx"},
                                          {"qy"},
                                          {"qz"},
                                          {"qw"},
                                          {"wx", "rad/s"},
                                          {"wy", "rad/s"},
                                          {"wz", "rad/s"}});
    },
    attribute::All{});
inline constexpr std::size_t kColumnCount = kColumns.size();

constexpr std::string_view unitOf(TableColumn column) {
  return kColumns[static_cast<std::size_t>(column)].unit;
}

constexpr std::string_view nameOf(TableColumn column) {
  return kColumns[static_cast<std::size_t>(column)].name;
}

}  // namespace fieldstep::detail
