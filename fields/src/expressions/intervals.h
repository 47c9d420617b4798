#pragma once

// Bounds on a formula over many bodies at once. They are not rounded outward, so leave a margin.

#include <limits>

#include "fields/src/expressions/graph.h"

namespace fieldstep::detail {

/// By default, every number. NaN lies in none, and is left aside.
struct Interval {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

/// Of a node with operands, given the bounds of those, by node.
Interval boundsOfNode(const ExpressionGraph::Node& node, std::span<const Interval> known);

}  // namespace fieldstep::detail
