#include "fields/src/expressions/stiff_wind.h"

#include "fields/src/expressions/derivatives.h"
#include "fields/src/stiffness.h"

namespace fieldstep::detail {
namespace {

/// The vector, at the place that the body reaches in so many seconds.
std::array<NodeId, 3> ahead(ExpressionGraph& graph, std::array<NodeId, 3> vector, NodeId seconds) {
  std::vector<NodeId> moved(graph.size());
  for (const NodeId id : graph.inOrderFor(vector)) {
    const ExpressionGraph::Node node = graph[id];
    std::array<NodeId, 3> operands{};
    std::ranges::transform(node.children(), operands.begin(),
                           [&](NodeId child) { return moved[child]; });
    moved[id] = node.children().empty()
                    ? id
                    : graph.apply(node.operation, operands[0], operands[1], operands[2]);
    if (node.operation == Operation::Position)
      moved[id] = graph.apply(Operation::Add, id,
                              graph.multiply(graph.leaf(Operation::Velocity, node.index), seconds));
  }
  for (NodeId& part : vector) part = moved[part];
  return vector;
}

}  // namespace

RoutineOutputs steppedWind(ExpressionGraph& graph, std::array<NodeId, 3> wind, NodeId coefficient,
                           NodeId kt) {
  using enum Operation;
  const NodeId zero = graph.number(0);
  const NodeId one = graph.number(1);
  const NodeId length = graph.leaf(Time, LengthUniform);
  const NodeId samplesAtStart = graph.apply(Equal, graph.leaf(Time, LeadUniform), zero);
  const NodeId inertia = graph.leaf(Inertia);
  const NodeId grip = graph.multiply(coefficient, length);

  // A stiff body moves at the wind's velocity. Taken at the start of a substep, that would throw it
  // out of every eddy.
  const NodeId isStiff = graph.apply(Less, graph.multiply(inertia, graph.number(kMildDrag)), grip);
  const NodeId half = graph.multiply(graph.multiply(length, graph.number(0.5)), samplesAtStart);
  wind = ahead(graph, wind, graph.multiply(isStiff, half));

  RoutineOutputs outputs{{}, coefficient};
  const std::vector<NodeId> order = graph.inOrderFor({&coefficient, 1});
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    NodeId& part = outputs.vector[axis] =
        graph.multiply(graph.subtract(wind[axis], graph.leaf(Velocity, axis)), coefficient);
    const NodeId slope = derivativesOf(graph, order, graph.leaf(Position, axis))[coefficient];
    if (graph.is(kt, 0) || graph.is(slope, 0)) continue;

    // Heated bodies would gather where the drag is high, but for a force of -kT * slope /
    // coefficient that comes from their inertia. If drag takes a share A of a velocity in a
    // substep, backward Euler loses A / (2 + A) of that force. Leapfrog loses A / (1 + A) of this,
    // once it is stiff.
    const NodeId share = graph.divide(grip, inertia);
    const NodeId ofLeapfrog = graph.multiply(graph.apply(Less, one, share),
                                             graph.divide(share, graph.apply(Add, one, share)));
    const NodeId lost =
        graph.divide(graph.multiply(length, graph.apply(If, samplesAtStart, one, ofLeapfrog)),
                     graph.multiply(graph.apply(Add, graph.number(2), share), graph.leaf(Mass)));
    part = graph.subtract(part, graph.multiply(graph.multiply(kt, slope), lost));
  }
  return outputs;
}

}  // namespace fieldstep::detail
