#include "fields/src/pace_bounds.h"

#include <algorithm>
#include <cmath>

#include "fields/src/expressions/compiled_formula.h"
#include "geometry/src/bounds.h"

namespace fieldstep::detail {

Interval rangeOf(const Attribute& column, std::size_t count) {
  if (column.perRow == nullptr) return {column.shared, column.shared};
  Bounds bounds;
  activeFieldKernels().findBounds(column.perRow, count / 3, bounds.min, bounds.max);
  for (const double last : std::span(column.perRow, count).last(count % 3))
    bounds.include(Vec3{last, last, last});
  const auto& [min, max] = bounds;
  return {std::min({min.x, min.y, min.z}), std::max({max.x, max.y, max.z})};
}

void PaceBounds::forget(Interval masses) {
  box_ = {};
  masses_ = masses;
  inputs_.clear();
}

void PaceBounds::measure(const FieldProgram& program, const SampledBodies& bodies) {
  for (const FieldOp& op : std::span(program.begin, program.end)) {
    if (op.formula.kind != kRoutineKind) continue;
    const CompiledFormula& formula = *op.call.source;
    const std::size_t first = inputs_.size();
    inputs_.resize(first + formula.names.inputs.size());
    for (const NodeId id : formula.paceOrder) {
      const ExpressionGraph::Node& node = formula.graph[id];
      if (node.operation == Operation::Position) box_.isBounded[0][node.index] = true;
      if (node.operation == Operation::Velocity) box_.isBounded[1][node.index] = true;
      if (node.operation == Operation::Input)
        inputs_[first + node.index] = rangeOf(op.call.inputs[node.index], bodies.count);
    }
  }
  const double* const vectors[] = {bodies.positions, bodies.velocities};
  for (std::size_t which = 0; which < 2; ++which) {
    if (std::ranges::count(box_.isBounded[which], true) == 0) continue;
    std::swap(box_.least[which], box_.greatest[which]);
    activeFieldKernels().findBounds(vectors[which], bodies.count, box_.least[which],
                                    box_.greatest[which]);
  }
}

std::array<Interval, 4> PaceBounds::boundsOf(const FieldOp& op, const MotionBox& box,
                                             Interval times, const Interval* inputs) {
  const CompiledFormula& formula = *op.call.source;
  nodes_.resize(std::max(nodes_.size(), formula.graph.size()));
  const auto boundsOfOne = [&](const ExpressionGraph::Node& node) -> Interval {
    using enum Operation;
    switch (node.operation) {
      case Number: return {node.number, node.number};
      case Constant: return {op.call.constants[node.index], op.call.constants[node.index]};
      case Time: return {times.low + op.call.clockOffset, times.high + op.call.clockOffset};
      case Position:
      case Velocity: {
        const std::size_t which = node.operation == Position ? 0 : 1;
        return {box.least[which].*kAxes[node.index], box.greatest[which].*kAxes[node.index]};
      }
      case Mass: return masses_;
      case Inertia: return {1, 1};  // The caller does not divide by it.
      case Input: return inputs != nullptr ? inputs[node.index] : Interval{};
      default: return boundsOfNode(node, nodes_);
    }
  };
  for (const NodeId id : formula.paceOrder) nodes_[id] = boundsOfOne(formula.graph[id]);
  const auto& [vector, rate] = formula.paceOutputs;
  return {nodes_[vector[0]], nodes_[vector[1]], nodes_[vector[2]],
          rate ? nodes_[*rate] : Interval{0, 0}};
}

bool PaceBounds::isBelow(const FieldProgram& program, const MotionBox& box, Interval times,
                         Strictness strictness, double limit) {
  // The first two are by units: accelerations, and forces.
  double spring[2]{};
  double friction[2]{};
  double rate = 0;
  double frequency = 0;
  bool frictionHelps = true;
  const Interval* inputs = inputs_.empty() ? nullptr : inputs_.data();
  const auto perMass = [&](double amount, bool isForce) {
    return isForce && amount != 0 ? amount / masses_.low : amount;
  };
  for (const FieldOp& op : std::span(program.begin, program.end)) {
    const double ownSpring = op.formula.linear.target.x;
    std::array<Interval, 4> own{
        {{ownSpring, ownSpring}, {0, 0}, {0, 0}, {op.formula.drag, op.formula.drag}}};
    if (op.formula.kind == kRoutineKind) {
      own = boundsOf(op, box, times, inputs);
      if (inputs != nullptr) inputs += op.call.source->names.inputs.size();
    }
    spring[op.call.isForce] += own[0].high;
    rate += perMass(own[1].high, op.call.isForce);
    frequency += own[2].high;
    frictionHelps &= own[3].low >= 0;
    if (!op.isLimited) friction[op.call.isForce] += own[3].low;
  }

  constexpr double kRoundingRoom = 1.001;
  const auto creepOf = [&](bool isForce) {
    return spring[isForce] == 0 ? 0 : spring[isForce] / friction[isForce];
  };
  const double swing = std::sqrt(spring[0] + perMass(spring[1], true));
  const auto fits = [&](double pace) { return pace * kRoundingRoom < limit; };
  return fits(rate) && fits(frequency) &&
         (fits(strictness.swing * swing) ||
          (frictionHelps && fits(strictness.creep * (creepOf(false) + creepOf(true)))));
}

}  // namespace fieldstep::detail
