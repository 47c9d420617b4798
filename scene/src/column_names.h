#pragma once

// What a column's name means, in our words or another program's.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scene/src/table_columns.h"

namespace fieldstep::detail {

struct Meaning {
  TableColumn column = TableColumn::X;
  double scale = 1;  ///< A diameter's is a half.
  /// 0 for our own name. Where two columns mean the same, the lower is taken.
  std::size_t rank = 0;
  bool hasOtherUnit = false;  ///< As in "x (mm)".
};

/// Of a name by itself. "Linear Damping" is linear_damping, and "X (m)" and "P.x" are x.
std::optional<Meaning> meaningOf(std::string_view name);

/// Of each name in a header, where some depend on the others: "r" is no radius beside "g" or
/// "theta".
std::vector<std::optional<Meaning>> meaningsOf(std::span<const std::string_view> names);

/// Whether `name`, which has no meaning, may be a slip for that column's.
bool isNearMiss(std::string_view name, TableColumn column, std::span<const std::string_view> names);

}  // namespace fieldstep::detail
