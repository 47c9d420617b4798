#include "fields/src/expressions/graph.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "fields/src/simd/operations.h"

namespace fieldstep::detail {
namespace {

/// Beyond it, the roundings of repeated products would add up to several units in the last place.
constexpr double kGreatestProductPower = 8;

}  // namespace

std::span<const NodeId> ExpressionGraph::Node::children() const {
  using enum Operation;
  return std::span(operands).first(operation < Negate ? 0
                                   : operation < Add  ? 1
                                   : operation < If   ? 2
                                                      : 3);
}

NodeId ExpressionGraph::intern(const Node& node) {
  const Key key{node.operation, node.operands, node.index,
                std::bit_cast<std::uint64_t>(node.number)};
  const auto [place, isNew] = known_.try_emplace(key, static_cast<NodeId>(nodes_.size()));
  if (isNew) nodes_.push_back(node);
  return place->second;
}

NodeId ExpressionGraph::number(double value) {
  // Processors differ in the NaN that they make.
  return intern({.number = std::isnan(value) ? __builtin_nan("") : value});
}

NodeId ExpressionGraph::leaf(Operation operation, std::uint32_t index) {
  return intern({.operation = operation,
                 .index = index,
                 .varies = operation > Operation::Time,
                 .readsTime = operation == Operation::Time});
}

NodeId ExpressionGraph::byProducts(NodeId base, double exponent) {
  if (exponent < 0) return divide(number(1), byProducts(base, -exponent));
  if (exponent == 0) return number(1);
  if (exponent == 1) return base;
  if (exponent != std::floor(exponent))
    return multiply(byProducts(base, exponent - 0.5), apply(Operation::Sqrt, base));
  const NodeId half = byProducts(base, std::floor(exponent / 2));
  const NodeId square = multiply(half, half);
  return std::fmod(exponent, 2) == 0 ? square : multiply(square, base);
}

std::optional<NodeId> ExpressionGraph::simplified(Operation operation, NodeId a, NodeId b,
                                                  NodeId c) {
  using enum Operation;
  const Node first = nodes_[a];
  const Node second = nodes_[b];
  if (operation == If && first.operation == Number) return first.number == 0 ? c : b;
  if (operation == Negate && first.operation == Negate) return first.operands[0];
  if ((operation == Multiply || operation == Divide) && is(b, 1)) return a;
  if (operation == Multiply && is(a, 1)) return b;
  if (operation == Power && second.operation == Number &&
      std::abs(second.number) <= kGreatestProductPower && std::fmod(second.number, 0.5) == 0)
    return byProducts(a, second.number);
  if (operation == Divide && second.operation == Number) {
    int exponent = 0;
    if (std::abs(std::frexp(second.number, &exponent)) == 0.5 && std::abs(exponent) < 1000)
      return multiply(a, number(1 / second.number));
  }

  // A sign costs nothing in a sum, or on a factor that all bodies share.
  if (operation == Add && first.operation == Negate) return subtract(b, first.operands[0]);
  if ((operation == Add || operation == Subtract) && second.operation == Negate)
    return apply(operation == Add ? Subtract : Add, a, second.operands[0]);
  if (operation == Multiply && first.operation == Negate && first.varies && !second.varies)
    return multiply(first.operands[0], apply(Negate, b));
  return {};
}

NodeId ExpressionGraph::apply(Operation operation, NodeId a, NodeId b, NodeId c) {
  if (const std::optional<NodeId> simple = simplified(operation, a, b, c)) return *simple;
  const bool commutes = operation == Operation::Add || operation == Operation::Multiply;
  if (commutes && b < a) std::swap(a, b);
  Node node{operation, {a, b, c}};
  bool isKnown = true;
  for (const NodeId child : node.children()) {
    node.varies |= nodes_[child].varies;
    node.readsTime |= nodes_[child].readsTime;
    isKnown &= nodes_[child].operation == Operation::Number;
  }
  if (!isKnown) return intern(node);
  double value = 0;
  scalar::withOperation(operation, [&](auto function) {
    value = function(nodes_[a].number, nodes_[b].number, nodes_[c].number);
  });
  return number(value);
}

bool ExpressionGraph::readsConstant(std::size_t index) const {
  return known_.contains({Operation::Constant, {}, static_cast<std::uint32_t>(index), 0});
}

std::optional<NodeId> ExpressionGraph::find(Operation operation, NodeId a) const {
  const auto found = known_.find({operation, {a, 0, 0}, 0, 0});
  return found != known_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<NodeId> ExpressionGraph::inOrderFor(std::span<const NodeId> roots) const {
  std::vector<NodeId> order;
  std::vector<bool> isListed(size());
  // A long sum is too deep for recursion.
  std::vector<NodeId> pending(roots.rbegin(), roots.rend());
  while (!pending.empty()) {
    const NodeId id = pending.back();
    const std::span<const NodeId> children = nodes_[id].children();
    const auto next =
        std::ranges::find_if(children, [&](NodeId child) { return !isListed[child]; });
    if (next != children.end()) {
      pending.push_back(*next);
      continue;
    }
    pending.pop_back();
    if (!isListed[id]) order.push_back(id);
    isListed[id] = true;
  }
  return order;
}

}  // namespace fieldstep::detail
