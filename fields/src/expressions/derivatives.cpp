#include "fields/src/expressions/derivatives.h"

#include <algorithm>

namespace fieldstep::detail {
namespace {

/// Arithmetic that drops the terms which are exactly 0, whatever their other factors may be.
struct SparseArithmetic {
  ExpressionGraph& graph;

  NodeId times(NodeId slope, NodeId factor) const {
    return graph.is(slope, 0) ? slope : graph.multiply(slope, factor);
  }
  NodeId plus(NodeId a, NodeId b) const {
    return graph.is(a, 0) ? b : graph.is(b, 0) ? a : graph.add(a, b);
  }
  NodeId minus(NodeId a, NodeId b) const { return plus(a, graph.apply(Operation::Negate, b)); }
};

/// `slopes` are those of its operands, and not all 0.
NodeId derivativeOf(ExpressionGraph& graph, NodeId id, const std::array<NodeId, 3>& slopes) {
  using enum Operation;
  const SparseArithmetic sparse{graph};
  const auto [a, b, c] = std::array(graph[id].operands);
  const auto [ofA, ofB, ofC] = slopes;
  const NodeId zero = graph.number(0);
  const NodeId one = graph.number(1);
  switch (graph[id].operation) {
    case Negate: return graph.apply(Negate, ofA);
    case Sqrt: return graph.divide(ofA, graph.multiply(id, graph.number(2)));
    case Abs: return graph.apply(If, graph.apply(Less, a, zero), graph.apply(Negate, ofA), ofA);
    case Sin: return graph.multiply(ofA, graph.apply(Cos, a));
    case Cos: return graph.apply(Negate, graph.multiply(ofA, graph.apply(Sin, a)));
    case Tan: return graph.multiply(ofA, graph.add(one, graph.multiply(id, id)));
    case Exp: return graph.multiply(ofA, id);
    case Log: return graph.divide(ofA, a);
    case Tanh: return graph.multiply(ofA, graph.subtract(one, graph.multiply(id, id)));
    case Add: return sparse.plus(ofA, ofB);
    case Subtract: return sparse.minus(ofA, ofB);
    case Multiply:
      if (a == b) return graph.multiply(graph.multiply(ofA, graph.number(2)), a);
      {
        const NodeId first = sparse.times(ofA, b);
        return sparse.plus(first, sparse.times(ofB, a));
      }
    case Divide: return graph.divide(sparse.minus(ofA, sparse.times(ofB, id)), b);
    case Min: return graph.apply(If, graph.apply(Less, b, a), ofB, ofA);
    case Max: return graph.apply(If, graph.apply(Less, a, b), ofB, ofA);
    case Power: {
      const NodeId byBase = sparse.times(ofA, graph.divide(b, a));
      return graph.multiply(id, sparse.plus(byBase, sparse.times(ofB, graph.apply(Log, a))));
    }
    case Atan2: {
      const NodeId along = sparse.times(ofA, b);
      const NodeId turn = sparse.minus(along, sparse.times(ofB, a));
      const NodeId square = graph.multiply(a, a);
      return graph.divide(turn, graph.add(square, graph.multiply(b, b)));
    }
    case If: return ofB == ofC ? ofB : graph.apply(If, a, ofB, ofC);
    default: return zero;
  }
}

}  // namespace

std::vector<NodeId> derivativesOf(ExpressionGraph& graph, std::span<const NodeId> order,
                                  NodeId leaf) {
  const NodeId zero = graph.number(0);
  const NodeId one = graph.number(1);
  std::vector<NodeId> derivatives(graph.size(), zero);
  derivatives[leaf] = one;
  for (const NodeId id : order) {
    std::array<NodeId, 3> slopes{zero, zero, zero};
    std::ranges::transform(graph[id].children(), slopes.begin(),
                           [&](NodeId child) { return derivatives[child]; });
    if (!std::ranges::all_of(slopes, [&](NodeId slope) { return graph.is(slope, 0); }))
      derivatives[id] = derivativeOf(graph, id, slopes);
  }
  return derivatives;
}

}  // namespace fieldstep::detail
