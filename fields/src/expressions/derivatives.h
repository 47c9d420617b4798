#pragma once

#include "fields/src/expressions/graph.h"

namespace fieldstep::detail {

/// The derivative of each of the nodes in `order`, by node, with respect to a leaf. Steps count as
/// flat. `order` has each node's operands before it.
std::vector<NodeId> derivativesOf(ExpressionGraph& graph, std::span<const NodeId> order,
                                  NodeId leaf);

}  // namespace fieldstep::detail
