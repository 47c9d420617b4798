#include "fields/src/expressions/pace.h"

#include "fields/src/expressions/derivatives.h"

namespace fieldstep::detail {
namespace {

/// The sum or the greatest of terms that are no less than 0.
NodeId gathered(ExpressionGraph& graph, Operation operation, NodeId known, NodeId term) {
  return graph.is(known, 0)  ? term
         : graph.is(term, 0) ? known
                             : graph.apply(operation, known, term);
}

NodeId steepnessOf(ExpressionGraph& graph, std::span<const NodeId> outputs, Operation vector,
                   Steepness kind) {
  using enum Operation;
  const bool isAlong = kind == Steepness::AlongItself;
  const std::vector<NodeId> order = graph.inOrderFor(outputs);
  std::vector<NodeId> sums(outputs.size(), graph.number(0));
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    const std::vector<NodeId> slopes = derivativesOf(graph, order, graph.leaf(vector, axis));
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      const NodeId slope = slopes[outputs[at]];
      if (graph.is(slope, 0)) continue;
      sums[at] = gathered(graph, Add, sums[at],
                          isAlong ? graph.multiply(slope, outputs[axis]) : graph.apply(Abs, slope));
    }
  }
  const auto greatestOf = [&](std::span<const NodeId> terms, double least) {
    NodeId greatest = graph.number(least);
    for (const NodeId term : terms)
      greatest = gathered(graph, Max, greatest, isAlong ? graph.apply(Abs, term) : term);
    return greatest;
  };
  const NodeId greatest = greatestOf(sums, 0);
  constexpr double kLeastSize = 1e-150;
  return isAlong && !graph.is(greatest, 0)
             ? graph.apply(Divide, greatest, greatestOf(outputs, kLeastSize))
             : greatest;
}

/// rad/s, of its quickest wave, or the like of a pulse, at a point that stands still.
NodeId frequencyOf(ExpressionGraph& graph, std::span<const NodeId> outputs) {
  const std::vector<NodeId> order = graph.inOrderFor(outputs);
  const std::vector<NodeId> rates = derivativesOf(graph, order, graph.leaf(Operation::Time));
  NodeId greatest = graph.number(0);
  for (const NodeId id : order) {
    using enum Operation;
    const ExpressionGraph::Node node = graph[id];
    const bool isWave = node.operation == Sin || node.operation == Cos;
    if (!isWave && node.operation != Exp && node.operation != Tanh) continue;
    const NodeId argument = node.operands[0];
    if (graph.is(rates[argument], 0)) continue;
    NodeId rate = graph.apply(Abs, rates[argument]);
    if (!isWave) {
      // Further out, a pulse or a ramp is over.
      constexpr double kTail = 12;
      const NodeId reach = node.operation == Exp
                               ? graph.apply(Negate, argument)
                               : graph.multiply(graph.apply(Abs, argument), graph.number(2));
      rate = graph.apply(If, graph.apply(Less, reach, graph.number(kTail)),
                         graph.multiply(rate, graph.number(4)), graph.number(0));
    }
    greatest = gathered(graph, Max, greatest, rate);
  }
  return greatest;
}

NodeId lengthOfVector(ExpressionGraph& graph, const std::array<NodeId, 3>& vector) {
  NodeId sum = graph.number(0);
  for (const NodeId part : vector)
    sum = gathered(graph, Operation::Add, sum, graph.multiply(part, part));
  return graph.apply(Operation::Sqrt, sum);
}

}  // namespace

RoutineOutputs findPace(ExpressionGraph& graph, ActsAs actsAs, const RoutineOutputs& field,
                        const std::array<NodeId, 3>& value, Steepness kind) {
  const NodeId zero = graph.number(0);
  const NodeId half = graph.number(0.5);
  const auto times = [&](NodeId term, NodeId factor) {
    return graph.is(term, 0) ? zero : graph.multiply(term, factor);
  };
  RoutineOutputs outputs{{zero, zero, zero}, field.rate};
  auto& [ofPlace, ofSpeed, ofTime] = outputs.vector;
  if (actsAs == ActsAs::Magnetic) {
    ofSpeed = lengthOfVector(graph, value);
  } else if (field.rate) {
    const NodeId coefficient = graph.apply(Operation::Abs, *field.rate);
    // A body that a wind carries round drifts outward by half the angle of each substep, which must
    // therefore be less than a swing's.
    const NodeId strictness = graph.multiply(coefficient, graph.number(4));
    ofPlace = times(steepnessOf(graph, value, Operation::Position, kind), strictness);
    // A coefficient that grows with the speed is taken as it was at the start of a substep. That
    // rings only if it grows about as fast as quadratic drag does.
    const NodeId growth =
        steepnessOf(graph, std::span(&*field.rate, 1), Operation::Velocity, Steepness::Bound);
    std::array<NodeId, 3> lag{};
    for (std::uint32_t axis = 0; axis < 3; ++axis)
      lag[axis] = graph.subtract(value[axis], graph.leaf(Operation::Velocity, axis));
    const NodeId excess = times(growth, lengthOfVector(graph, lag));
    if (!graph.is(excess, 0))
      ofSpeed =
          times(graph.apply(Operation::Max, graph.subtract(excess, times(coefficient, half)), zero),
                half);
    ofSpeed = gathered(graph, Operation::Add, ofSpeed,
                       times(steepnessOf(graph, value, Operation::Velocity, kind), coefficient));
  } else {
    ofPlace = steepnessOf(graph, value, Operation::Position, kind);
    ofSpeed = steepnessOf(graph, value, Operation::Velocity, kind);
  }
  // A drive may take twice as much of its cycle in a substep as a swing may.
  const NodeId frequency = times(frequencyOf(graph, field.roots()), half);
  ofTime = times(frequency, graph.leaf(Operation::Inertia));
  return outputs;
}

}  // namespace fieldstep::detail
